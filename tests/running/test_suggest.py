"""What `domainvec suggest` chooses from, and the table that it writes."""

import csv
import io

import pytest

from domainvec import DomainVectors, InputError, TextClassifier
from domainvec.read.labels.prepare import prepare_task
from domainvec.running.suggest import write_suggestions
from domainvec.settings import Source
from support import world
from support.files import write

pytestmark = pytest.mark.slow
TEXTS = [text.capitalize() for text in world.documents(0, ["zoo", "net"], 120, words=8)]
LABELS = ["zoo", "net"] * 60
LABELLED = list(zip(TEXTS[:12], LABELS, strict=False))
MIXED = [f"{zoo} {net}" for zoo, net in zip(*(world.documents(1, [t], 20, words=4) for t in LABELS[:2]), strict=True)]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("results")
    DomainVectors(dim=8).fit(world.documents(2, ["zoo", "net"], 600)).save_pretrained(folder / "encoder")
    return folder


def written(results, pool, count, **options):
    write_suggestions(results, Source(path=str(pool)), count, stream := io.StringIO(), **options)
    return stream.getvalue().encode()


def suggested(results, pool, count, **options):
    return list(csv.DictReader(io.StringIO(written(results, pool, count, **options).decode("utf-8-sig"))))


def texts(results, pool, count, **options):
    return sorted(row["text"] for row in suggested(results, pool, count, **options))


def lines(folder, found):
    (folder / "pool.txt").write_text("\n".join(found), encoding="utf-8")
    return folder / "pool.txt"


def test_a_web_page_gives_its_sentences(results, tmp_path):
    (tmp_path / "page.html").write_text(f"<html><body><p>{' '.join(TEXTS[:10])}</p></body></html>")
    assert texts(results, tmp_path, 10) == sorted(TEXTS[:10])


def test_a_row_that_has_a_label_in_the_file_is_not_suggested(results, tmp_path):
    table = world.write_csv(tmp_path / "pool.csv", zip(TEXTS, ["zoo", "", "NA", "net"], strict=False))
    found = {row["text"]: row["place"] for row in suggested(results, table, 2)}
    assert found == {TEXTS[1]: f"{table}, line 3", TEXTS[2]: f"{table}, line 4"}


def test_the_table_has_the_mark_by_which_excel_knows_utf_8(results, tmp_path):
    pool = lines(tmp_path, ["", "电梯 zooba"])
    assert written(results, pool, 1) == b"\xef\xbb\xbf" + f'text,label,place\n电梯 zooba,,"{pool}, line 2"\n'.encode()


def test_whole_documents_are_offered_as_far_as_a_cell_holds_them(results, tmp_path):
    write(tmp_path, {"a.txt": "zooba\nzoobe\n", "b.html": "<p>netba.</p> <p>netbe.</p>", "c.txt": "skyba " * 9000})
    found = {row["place"]: row["text"] for row in suggested(results, tmp_path, 3, whole=True)}
    assert (found[f"{tmp_path}/a.txt"], found[f"{tmp_path}/b.html"]) == ("zooba zoobe", "netba. netbe.")
    assert 25_000 < len(found[f"{tmp_path}/c.txt"]) < 2**15


@pytest.mark.parametrize(("files", "split"), [(1, "random"), (15, "grouped")])
def test_the_filled_table_is_a_task_that_keeps_each_document_in_one_fold(results, tmp_path, files, split):
    write(tmp_path, {f"notes/{n}.txt": "\n".join(TEXTS[n::files]) for n in range(files)})
    rows = suggested(results, tmp_path / "notes", 60)
    filled = [(row | {"label": LABELS[TEXTS.index(row["text"])]}).values() for row in rows]
    task = prepare_task([Source(path=str(world.write_csv(tmp_path / "a.csv", filled, rows[0])))], None, None, 0)
    assert (task.texts, task.card["split"]) == ([row["text"] for row in rows], split)
    if split == "grouped":
        documents = [TEXTS.index(text) % files for text in task.texts]
        assert len(set(zip(documents, task.folds, strict=True))) == len(set(documents))


def test_labels_lead_to_the_texts_that_a_quick_model_is_unsure_of(results, tmp_path):
    world.write_csv(tmp_path / "labels-1.csv", LABELLED[:6])
    world.write_csv(tmp_path / "labels-2.csv", LABELLED[6:])
    (tmp_path / "labels-3.csv").touch()  # as the shell makes it for the output
    found = texts(results, lines(tmp_path, TEXTS + MIXED), 2, labels=[f"{tmp_path}/labels-*.csv"])
    assert set(found) <= set(MIXED)


@pytest.mark.parametrize("labels", [["zoo", "net"] * 2, ["zoo"] * 4, ["zoo", "net", "zoo|net", "net"]], ids=str)
def test_no_text_is_offered_twice(results, tmp_path, labels):
    table = world.write_csv(tmp_path / "labels.csv", zip(TEXTS, [*labels, ""], strict=False))
    assert texts(results, lines(tmp_path, TEXTS[:9]), 4, labels=[str(table)]) == sorted(TEXTS[5:9])


def test_a_round_weighs_only_a_sample_of_many_texts(results, tmp_path, monkeypatch):
    weighed = []
    monkeypatch.setattr(TextClassifier, "suggest", lambda _, pool, count: weighed.append(set(pool)) or [0])
    pool = lines(tmp_path, [f"zooba {number}" for number in range(30_000)])
    for labelled in (LABELLED[:2], LABELLED[:4]):
        written(results, pool, 1, labels=[str(world.write_csv(tmp_path / "labels.csv", labelled))])
    assert list(map(len, weighed)) == [10_000, 10_000] and weighed[0] != weighed[1]


def test_an_encoding_lets_the_loop_go_on_with_texts_that_were_garbled_before(results, tmp_path):
    garbled = [f"{text} cafÃ©" for text in TEXTS[:4]]
    labels = [str(world.write_csv(tmp_path / "labels.csv", zip(garbled, LABELS[:3], strict=False)))]
    source = Source(path=str(lines(tmp_path, garbled)), encoding="utf-8")
    write_suggestions(results, source, 1, stream := io.StringIO(), labels)
    assert garbled[3] in stream.getvalue()


def test_the_labels_may_stand_in_the_table_of_all_texts(results, tmp_path):
    table = world.write_csv(tmp_path / "all.csv", zip(TEXTS, [*LABELS[:6], "", ""], strict=False))
    assert texts(results, table, 2, labels=[str(table)]) == sorted(TEXTS[6:8])


def test_the_first_round_may_name_only_its_own_output(results, tmp_path):
    (tmp_path / "labels-1.csv").touch()
    assert len(texts(results, lines(tmp_path, TEXTS), 3, labels=[f"{tmp_path}/labels-*.csv"])) == 3
    with pytest.raises(InputError, match="lables"):
        written(results, tmp_path / "pool.txt", 3, labels=[f"{tmp_path}/lables-*.csv"])


def test_a_study_that_has_not_run_is_named(tmp_path):
    with pytest.raises(InputError, match="has no folder encoder"):
        written(tmp_path, "pool.csv", 2)


IDS = ["007", "1e5", "12345678901234567890", "=1+1", "NA", "a,b"]


def test_kept_ids_come_as_typed_and_no_formula_among_them(results, tmp_path):
    table = world.write_csv(tmp_path / "pool.csv", zip(TEXTS, IDS, strict=False), ["text", "ID"])
    rows = suggested(results, table, 6, keep=["ID"])
    assert list(rows[0]) == ["ID", "text", "label", "place"]
    assert {row["text"]: row["ID"] for row in rows} == dict(zip(TEXTS, [*IDS[:3], "'=1+1", *IDS[4:]], strict=False))


def test_a_table_with_kept_columns_goes_back_in_as_labels(results, tmp_path):
    keep = ["id", "title", "label", "place"]
    cells = [(text, f"{at:03}", "skyba skybe", "", "Oslo") for at, text in enumerate(TEXTS[:12])]
    source = Source(path=str(world.write_csv(tmp_path / "pool.csv", cells, ["body", *keep])), text=["body"])

    def asked(**options):
        write_suggestions(results, source, 6, stream := io.StringIO(), keep=keep, **options)
        return list(csv.DictReader(io.StringIO(stream.getvalue().removeprefix("\ufeff"))))

    first = asked()
    assert list(first[0]) == ["id", "input_title", "input_label", "input_place", "text", "label", "place"]
    filled = [(row | {"label": LABELS[int(row["id"])]}).values() for row in first]
    labels = str(world.write_csv(tmp_path / "labels.csv", filled, first[0]))
    assert prepare_task([Source(path=labels)], None, None, 0).texts == [TEXTS[int(row["id"])] for row in first]
    assert sorted(row["id"] for row in first + asked(labels=[labels])) == [f"{at:03}" for at in range(12)]


def test_a_column_to_keep_is_found_in_a_text_file_and_beside_files_that_are_no_tables(results, tmp_path, caplog):
    write(tmp_path, {"a.txt": f"id\ttext\n01\t{TEXTS[0]}\n", "b.txt": TEXTS[1]})
    assert [row["id"] for row in suggested(results, tmp_path, 1, keep=["id"])] == ["01"]
    assert f"no columns to keep, such as {tmp_path}/b.txt" in caplog.text


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        (
            "a.csv",
            "key,text\n1,zooba",
            r'a.csv has no column "id" \(it has: key, text\). Correct the name after --keep',
        ),
        ("a.txt", "zooba, zoobe\nnetba", 'a.txt is no table with a column "id". Leave out --keep'),
        ("a.html", "<p>zooba.</p>", "a.html is no table"),
    ],
)
def test_a_column_that_cannot_be_kept_is_named(results, tmp_path, name, content, words):
    write(tmp_path, {name: content})
    with pytest.raises(InputError, match=words):
        written(results, tmp_path / name, 1, keep=["id"])
