"""Which spellings are one token, in every script, and the tokens that old exports keep."""

import pytest

from domainvec.core.pieces import parse_tokeniser
from domainvec.core.texts import Texts, fingerprints
from domainvec.core.tokeniser import fold, tokenise
from domainvec.encode.fitted import word_encoder
from domainvec.serve.old_formats import TOKENISERS
from domainvec.serve.terms import Terms
from support import world

TOKENS = {
    "names": ("Run CMD.exe (CVE-2012-0158).", "run cmd.exe ( cve-2012-0158 ) ."),
    "combining marks": ("हिन्दी भाषा, Ελλάδα", "हिन्दी भाषा , ελλάδα"),
    "accents and ligatures": ("cafe\u0301 \ufb01le co\xadop X\u2011ray", "caf\xe9 file coop x-ray"),
    "apostrophes": ("it’s it\xb4s it's", "it ' s it ' s it ' s"),
    "capitals": ("İzmir IZMIR ΟΔΟΣ", "izmir izmir οδος"),
    "superscripts": ("Velcro™ 2³ 1½ CO₂", "velcro tm 2 3 1 1 \u2044 2 co2"),
    "programming languages": ("F#, g++ and C++17; a#b 1++ x+y #tag", "f# , g++ and c++ 17 ; a # b 1 + + x + y # tag"),
    "markup": ("a<br/>b &amp;", "a < br / > b & amp ;"),
    "colour codes": ("\x1b[1;31mFailed\x1b[0m\x1b[K \x1b[32mo\x1b(B\x1b[mk [31m", "failed ok [ 31m"),
    "a terminal's link": ("see \x1b]8;;file:///a\x1b\\this\x1b]8;;\x07", "see this"),
    "Arabic": ("قلم قل\u0640\u0640م ق\u064eل\u064eم\u064c \u0640", "قلم قلم قلم"),
    "Hebrew": ("מ\u05b6ל\u05b6ך\u05b0", "מלך"),
    "Persian": ("می\u200cروم", "می\u200cروم"),
    "Korean": ("펌프가 고장", "펌프가 고장"),
    "Chinese": ("今天下雨。", "今 天 下 雨 。"),
    "Chinese beside Latin": ("用C++和C#写cmd.exe花了3.5天", "用 c++ 和 c# 写 cmd.exe 花 了 3.5 天"),
    "Japanese": ("新しいｺﾝﾋﾟｭｰﾀｰ・モーターを葛\U000e0100飾で", "新 し い コンピューター ・ モーター を 葛 飾 で"),
    "Thai": ("วันนี้ฝนตกหนักมากเลยไม่ได้ไปโรงเรียน", "วัน นี้ ฝน ตก หนัก มาก เลย ไม่ ได้ ไป โรง เรียน"),
    "Thai beside others": ("ซื้อiPhoneของเพื่อน๒๕ครั้งๆ", "ซื้อ iphone ของ เพื่อน ๒๕ ครั้ง ๆ"),
    "Lao": ("ພາສາລາວເປັນ", "ພາ ສາ ລາວ ເປັນ"),
    "Khmer": ("ខ្ញុំស្រលាញ់ភាសា។", "ខ្ញុំ ស្រ លាញ់ ភា សា ។"),
    "Burmese": ("မြန်မာဘာသာ", "မြန် မာ ဘာ သာ"),
}


@pytest.mark.parametrize("name", TOKENS)
def test_text_gives_these_tokens(name):
    text, tokens = TOKENS[name]
    assert tokenise(text) == tokens.split()


@pytest.fixture(scope="module")
def shipped():
    return parse_tokeniser(word_encoder(world.space(0), {}).tokeniser)


@pytest.mark.parametrize("name", TOKENS)
def test_the_tokeniser_that_other_libraries_get_gives_them_too(shipped, name):
    text, tokens = TOKENS[name]
    found = shipped.pre_tokenizer.pre_tokenize_str(shipped.normalizer.normalize_str(text))
    assert [token for token, _ in found] == tokens.split()


@pytest.mark.parametrize("block", [0x0E00, 0x0E80, 0x1000, 0x1780, 0x3040, 0x30A0])
def test_no_letter_of_a_script_without_spaces_is_lost_in_any_order(block):
    letters = [letter for letter in map(chr, range(block, block + 0x60)) if tokenise(letter) == [letter]]
    text = "!".join(first + second for first in letters for second in letters)
    assert len(letters) > 40 and "".join(tokenise(text)) == fold(text)


@pytest.mark.parametrize(
    ("text", "same"), [("RT bad film", True), ("RT @ann: Re: Bad film!", True), ("Rebad film", False)]
)
def test_a_forwarded_text_has_the_fingerprint_of_its_original(text, same):
    assert (len(set(fingerprints(["Bad film", text]))) == 1) == same


def test_tfidf_has_the_ngrams_across_characters_and_none_across_words():
    grams = Terms.fit(Texts.of(["很好吃 so good"]), 2).grams
    assert {"很好吃", "好吃 ", " so "} <= set(grams) and "o g" not in grams


@pytest.mark.parametrize(
    ("text", "tokens"),
    [
        ("fish &amp; chips&#33; &#x263A; &amp;gt; &eacute;t&eacute;", "fish & chips ! ☺ > été"),
        ("AT&T; ?a=1&copy=2 &unknown;", "at & t ; ? a = 1 & copy = 2 & unknown ;"),
        ('one<br/>two<BR>three <a href="x>y" rel=me>a <b>b</b>ig</a><p>end', "one two three a big end"),
        ("<style>p {color: red}</style>10<sup>3</sup>", "10 3"),
        ("a <b and c> d", "a < b and c > d"),
        ("Map<K, V> Box<B> List<Object>", "map < k , v > box < b > list < object >"),
        ("<< p >> binds [[ b ]]", "< < p > > binds [ [ b ] ]"),
        ("use a <div> or &lt;br&gt;", "use a < div > or < br >"),
        ("It’s C++ 2³ İz", "it ' s c++ 2 3 iz"),
        ("今天下雨。ฝนตก قل\u0640م \x1b[31mfailed", "今天下雨 。 ฝนตก قل\u0640م [ 31mfailed"),
    ],
)
def test_an_export_of_format_2_keeps_these_tokens(text, tokens):
    assert TOKENISERS[2](text) == tokens.split()
