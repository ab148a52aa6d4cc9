"""Sentences, in scripts whose stops differ from English."""

import pytest

from domainvec.read.text.sentences import sentences

WRITTEN = {
    "Chinese": (["今天的天气真是太好了。", "他问我“你明天还会来吗\uff1f”", "我说我也不知道呢\uff01\uff01"], ""),
    "Chinese with Latin stops": (["这台机器的价格是3.5万元.", "我们觉得实在太贵了!"], ""),
    "Japanese": (["「明日また来ます。」", "彼は静かに帰りました。"], ""),
    "Thai": (["วันนี้ฝนตกหนักมากจนถนนหน้าบ้านท่วม", "เด็ก ๆ จึงไม่ได้ไปโรงเรียนตามปกติเลยสักคน"], " "),
    "Khmer": (["ខ្ញុំស្រលាញ់ភាសាខ្មែរណាស់។", "ថ្ងៃនេះអាកាសធាតុល្អណាស់។"], " "),
}


@pytest.mark.parametrize("name", WRITTEN)
def test_a_long_text_is_cut_where_its_sentences_end(name):
    written, gap = WRITTEN[name]
    assert sentences(gap.join(written * 8)) == written * 8


def test_chinese_without_stops_is_cut_to_what_a_teacher_reads_at_once():
    found = sentences("天气" * 300)
    assert "".join(found) == "天气" * 300 and max(map(len, found)) < 140


def test_the_teacher_reads_no_colour_codes():
    assert sentences("The job \x1b[31mfailed\x1b[0m.") == ["The job failed."]
