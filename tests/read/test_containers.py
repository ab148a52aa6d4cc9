"""Mail, the folders of `datasets` and Spark, a file for each class, and text in several columns."""

import gzip
import io
import json
from email.message import EmailMessage

import pandas as pd
import pyarrow.ipc
import pytest

from domainvec.errors import InputError
from domainvec.read.files.documents import documents
from domainvec.read.files.given_texts import read_texts
from domainvec.read.labels.labelled import read_sentences
from domainvec.read.labels.prepare import prepare_task
from domainvec.read.spreadsheets import as_text, write_table
from domainvec.settings import Source
from support import world
from support.files import arrow, web_archive, write

ROWS = [(f"The ferry of day {n} was {('on time', 'held up')[n % 2]}", ("fine", "late")[n % 2]) for n in range(24)]


def examples(path, **keys):
    return sorted((one.text, *one.labels) for one in read_sentences([Source(path=str(path), **keys)]).examples)


def texts(path, **keys):
    return [document.plain() for document in documents(Source(path=str(path), **keys))]


def held_out(path, **keys):
    task = prepare_task([Source(path=str(path), **keys)], "given", None, 0)
    return sorted((task.texts[at], task.classes[task.labels[at]]) for at in task.split(0).test)


def mail(subject, body, **how):
    message = EmailMessage()
    message["From"], message["Subject"], message["Message-ID"] = "a@example.org", subject, "<1@example.org>"
    message.set_content(body, **how)
    return message


def mbox(messages):
    envelope = b"From a@example.org Fri May  1 08:00:00 2020\n"
    return b"".join(envelope + bytes(message).replace(b"\nFrom ", b"\n>From ") + b"\n" for message in messages)


def inbox():
    attached = mail("Plan", "See the plan.\nFrom here on it rains.")
    attached.add_attachment("Words of an attachment", filename="plan.txt")
    both = mail("Both", "Plain words")
    both.add_alternative("<p>Other words</p>", subtype="html")
    return [
        mail("Fähre", "Die Fähre fährt.", charset="latin-1", cte="base64"),
        mail("Page", "<style>p {}</style><p>Crème brûlée</p>", subtype="html", cte="quoted-printable"),
        attached,
        both,
    ]


INBOX = [
    "Fähre\nDie Fähre fährt.",
    "Page\nCrème brûlée",
    "Plan\nSee the plan.\nFrom here on it rains.",
    "Both\nPlain words",
]


@pytest.mark.parametrize("name", ["{}.eml", "cur/{}.host:2,S"])
def test_a_mail_is_its_subject_and_body(tmp_path, name):
    write(tmp_path, {name.format(n): bytes(message).replace(b"\n", b"\r\n") for n, message in enumerate(inbox())})
    assert texts(tmp_path) == INBOX


@pytest.mark.parametrize(("name", "save"), [("a.mbox", bytes), ("Inbox", bytes), ("a.mbox.gz", gzip.compress)])
def test_an_mbox_has_a_document_for_each_mail(tmp_path, name, save):
    assert texts(write(tmp_path, {name: save(mbox(inbox()))})) == INBOX


def test_a_mail_keeps_what_follows_a_picture_or_an_empty_part_or_is_forwarded(tmp_path):
    pictured = mail("Deck", "Look:")
    pictured.add_attachment(b"GIF89a", "image", "gif", disposition="inline")
    pictured.add_attachment("It is wet.", disposition="inline")
    styled = mail("Styled", " ")
    styled.add_alternative("<p>Ropes are coiled.</p>", subtype="html")
    forwarding = mail("Fwd", "See below.")
    forwarding.add_attachment(mail("Tides", "High at noon."))
    assert texts(write(tmp_path, {"a.mbox": mbox([pictured, styled, forwarding]).replace(b"08:00:00", b"08:00")})) == [
        "Deck\nLook:\nIt is wet.",
        "Styled\nRopes are coiled.",
        "Fwd\nSee below.\nTides\nHigh at noon.",
    ]


@pytest.mark.parametrize(
    ("named", "content", "text"),
    [
        ("iso-8859-1", "€5 – paid".encode("cp1252"), "€5 – paid"),
        ("iso-2022-jp", b'\x1b$B-"A%\x1b(B', "②船"),
        ("gb2312", "堃船".encode("gbk"), "堃船"),
    ],
)
def test_a_mail_may_use_more_characters_than_its_charset_has(tmp_path, named, content, text):
    head = f"From: a@example.org\nContent-Type: text/plain; charset={named}\n\n"
    assert texts(write(tmp_path, {"a.eml": head.encode() + content})) == [text]


def test_a_mail_with_faulty_headers_is_read(tmp_path):
    content = 'From: <@\nSubject: Größe\nContent-Type: text/plain; charset="none"\n\nZu groß'
    path = write(tmp_path, {"a.eml": content})
    assert list(read_texts(str(path), keep=["From", "cc"])) == [("Größe\nZu groß", ["<@", ""])]


WROTE = "On Fri, 1 May 2020 at 08:00, Ann <ann@example.org> wrote:"
OLD_HEADERS = "From: Ann\nSent: Friday, May 1, 2020 8:00 AM\nTo: Desk\nSubject: Fares"
GERMAN_HEADERS = "Von: Ann\nGesendet: Freitag, 1. Mai 2020 08:00\nAn: Kai\nBetreff: Preise"
REPLIES = {
    "above": f"My bag is lost.\nIt is red.\n\n{WROTE}\n> Fares rose.\n>\n>> Did they?",
    "below": f"{WROTE}\n\n> Fares rose.\n\nMy bag is lost.\nIt is red.",
    "between": f"{WROTE}\n> Fares rose.\nMy bag is lost.\n\n> Did they?\n\nIt is red.",
    "unnamed": "My bag is lost.\nIt is red.\n>Fares rose.",
    "wrapped": "My bag is lost.\nIt is red.\n\n" + WROTE.replace("<", "<\n") + "\n\n> Fares rose.",
    "french": "My bag is lost.\nIt is red.\n\nLe 1 mai 2020 à 08:00, Ann a écrit :\n> Fares rose.",
    "to a forward": f"My bag is lost.\nIt is red.\n{WROTE}\n> ----- Forwarded message -----\n> Fares rose.",
    "outlook": f"My bag is lost.\nIt is red.\n\n-----Original Message-----\n{OLD_HEADERS}\n\nFares rose.",
    "german outlook": f"My bag is lost.\nIt is red.\n{'_' * 32}\n{GERMAN_HEADERS}\n\nFares rose.",
    "yahoo": f"My bag is lost.\nIt is red.\n   {WROTE}  \n\n Fares rose.",
    "gmail html": f"<div>My bag is lost.</div><div>{WROTE.replace('<', '&lt;')}</div>"
    "<blockquote>Fares rose.<blockquote>Did they?</blockquote></blockquote>It is red.",
    "indented html": '<p>My bag is lost.</p><blockquote style="border:none">It is red.</blockquote>'
    '<blockquote type="cite">Fares rose.</blockquote>',
    "control code html": "My bag is lost.<br>It is red.<blockquote>Fares\x01 rose.</blockquote>",
    "spaced outlook": "My bag is lost.\nIt is red.\n\n" + OLD_HEADERS.replace("\n", "\n\n") + "\n\nFares rose.",
    "outlook html": "<p>My bag is lost.<br>It is red.</p><hr><b>From:</b> Ann<br><b>Sent:</b> 1 May 2020 08:00<br>"
    "<b>To:</b> Desk<br><b>Subject:</b> Fares<p>Fares rose.</p>",
}


@pytest.mark.parametrize("kind", REPLIES)
def test_a_reply_is_what_its_sender_newly_wrote(tmp_path, kind):
    reply = mail("Re: Trip", REPLIES[kind], subtype="html" if "html" in kind else "plain")
    (text,) = texts(write(tmp_path, {"a.eml": bytes(reply)}))
    assert text.replace("\n\n", "\n") == "Re: Trip\nMy bag is lost.\nIt is red."


@pytest.mark.parametrize("end", [b"\r", b"\r\n", b" \n"])
def test_the_ends_of_its_lines_do_not_change_a_reply(tmp_path, end):
    words = "My crème brûlée is cold. " * 9
    head, body = bytes(mail("Re: Trip", f"{words}\n{WROTE}\n> Fares rose.", cte="quoted-printable")).split(b"\n\n", 1)
    content = (head + b"\n").replace(b"\n", end) + end.lstrip(b" ") + body.replace(b"\n", end)
    assert texts(write(tmp_path, {"a.eml": content})) == [f"Re: Trip\n{words.strip()}"]


def test_a_reply_with_a_new_subject_is_told_by_its_headers_or_by_who_wrote(tmp_path):
    linked = mail("Bag", REPLIES["outlook"])
    linked["In-Reply-To"] = "<0@example.org>"
    path = write(tmp_path, {"a.mbox": mbox([linked, mail("Bag", REPLIES["above"])])})
    assert texts(path) == ["Bag\nMy bag is lost.\nIt is red."] * 2


@pytest.mark.parametrize(
    ("subject", "body"),
    [
        ("FW: Fares", f"See this.\n\n-----Original Message-----\n{OLD_HEADERS}\n\nFares rose."),
        ("Fwd: Re: Fares", f"See this.\n\n{WROTE}\n> Fares rose."),
        ("Re: Trip", f"See this.\n\n---------- Forwarded message ---------\n{OLD_HEADERS}\n\nFares rose."),
        ("Re: Trip", "See this.\n\nBegin forwarded message:\n\n> From: Ann\n> Fares rose."),
        ("Re: Trip", f"{WROTE}\n> Fares rose."),
        ("Re: Trip", "Book this:\nFrom: Dover\nTo: Calais\nAt: 10:00\n>5 adults"),
        ("Fault", "I typed:\n>>> book(ferry)\nand it failed."),
    ],
)
def test_a_forward_and_what_only_looks_quoted_stay_whole(tmp_path, subject, body):
    message = mail(subject, body)
    if ":" in subject:
        message["References"] = "<0@example.org>"
    assert texts(write(tmp_path, {"a.eml": bytes(message)})) == [f"{subject}\n{body}"]


def test_mail_takes_its_class_from_its_folder_or_its_mbox(tmp_path):
    write(tmp_path / "folders", {f"{label}/{n}.eml": bytes(mail("", text)) for n, (text, label) in enumerate(ROWS)})
    for name in ("fine", "late"):
        write(tmp_path / "boxes", {f"{name}.mbox": mbox(mail("", text) for text, label in ROWS if label == name)})
    assert examples(tmp_path / "folders") == examples(tmp_path / "boxes") == sorted(ROWS)


@pytest.mark.parametrize("name", ["{part}/{label}.txt", "{part}_{label}.txt", "ferries-{part}.{label}"])
def test_a_file_for_each_class_has_an_example_on_each_line(tmp_path, name):
    files = {"README.md": "Notes on the ferries"}
    for n, (text, label) in enumerate(ROWS):
        file = name.format(part="train" if n < 12 else "test", label=label)
        files[file] = files.get(file, "") + text + "\n\n"
    write(tmp_path, files)
    assert examples(tmp_path) == sorted(ROWS) and held_out(tmp_path) == sorted(ROWS[12:])


@pytest.mark.parametrize("names", [("day1", "day2"), ("train", "test"), ("a_1", "a_2", "b_1"), ("texts", "labels")])
def test_other_files_of_lines_are_no_classes(tmp_path, names):
    write(tmp_path, {f"{name}.txt": "\n".join(row[name == "labels"] for row in ROWS) for name in names})
    with pytest.raises(InputError, match="no header row"):
        examples(tmp_path)


def numbered(rows):
    facts = {"info": {"features": {"label": {"_type": "ClassLabel", "names": ["late", "fine"]}}}}
    columns = {"text": [text for text, _ in rows], "label": [int(label == "fine") for _, label in rows]}
    return pyarrow.table(columns, metadata={"huggingface": json.dumps(facts)})


def test_a_folder_saved_by_datasets_gives_its_rows_and_class_names(tmp_path):
    files = {"dataset_dict.json": '{"splits": ["train", "test"]}'}
    for part, rows in (("train", ROWS[:12]), ("test", ROWS[12:])):
        files |= {f"{part}/state.json": '{"_data_files": []}', f"{part}/dataset_info.json": "{}"}
        for name in ("data-00000-of-00001", "cache-0123456789abcdef"):
            files[f"{part}/{name}.arrow"] = arrow(numbered(rows), pyarrow.ipc.new_stream)
    write(tmp_path, files)
    assert held_out(tmp_path) == sorted(ROWS[12:]) and len(texts(tmp_path)) == len(ROWS)


@pytest.mark.parametrize("positive", ["late", "0"])
def test_the_positive_class_may_be_given_by_its_name_or_its_number(tmp_path, positive):
    path = write(tmp_path, {"a.arrow": arrow(numbered(ROWS), pyarrow.ipc.new_stream)})
    assert prepare_task([Source(path=str(path))], None, positive, 0).card["positive"] == "late"


def test_parquet_may_be_partitioned_by_label(tmp_path):
    rows = [*ROWS, ("Half way", "on/off course")]
    pd.DataFrame([*rows, ("Unknown", None)], columns=["text", "label"]).to_parquet(tmp_path, partition_cols=["label"])
    write(tmp_path, {"_SUCCESS": ""})
    assert examples(tmp_path) == sorted(rows)


def test_json_may_have_a_list_for_each_part(tmp_path):
    path = write(tmp_path, {"a.json": json.dumps({"labels": ["fine", "late"], "train": ROWS[:12], "test": ROWS[12:]})})
    assert held_out(path) == sorted(ROWS[12:])


def test_a_table_with_colour_codes_is_text(tmp_path):
    rows = [(f"\x1b[31m{text}\x1b[0m", label) for text, label in ROWS]
    assert examples(world.write_csv(tmp_path / "a.csv", rows)) == sorted(rows)


def test_a_whole_number_in_a_sheet_has_no_point(tmp_path):
    pd.DataFrame({"id": [7, 7.5], "text": ["a", "b"]}).to_excel(tmp_path / "a.xlsx")
    assert list(read_texts(str(tmp_path / "a.xlsx"), keep=["id"])) == [("a", ["7"]), ("b", ["7.5"])]


TABLE = "<table>\n<tr><th>text<th>label\n" + "".join(f"<tr><td>{text}<td>{label}\n" for text, label in ROWS)


@pytest.mark.parametrize("read", [examples, texts, lambda path: list(read_texts(str(path)))])
@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.xls", TABLE, "HTML"),
        ("a.xls", f"\r\n<HTML><body>{TABLE}".encode("utf-16"), "HTML"),
        ("a.xlsx", TABLE, "HTML"),
        ("a.xls", '<?xml version="1.0"?>\n<Workbook><Table><Row><Cell>text</Cell></Row></Table></Workbook>', "XML"),
        ("a.xls", web_archive(TABLE), "a web archive"),
    ],
    ids=["bare", "page", "xlsx", "xml", "archive"],
)
def test_markup_under_the_suffix_of_a_workbook_is_refused_as_such(tmp_path, read, name, content, kind):
    with pytest.raises(InputError, match=f"{name} is {kind}.*save it as xlsx or CSV"):
        read(write(tmp_path, {name: content}))


TITLED = [("Storm", "No ferry sails."), ("Fog", ""), ("", "All is well."), ("Ice", "Ice blocks the port.")]
JOINED = ["Storm\nNo ferry sails.", "Fog", "All is well.", "Ice blocks the port."]


def test_a_title_is_read_before_the_text_and_that_is_said_once(tmp_path, caplog):
    for name in "ab":
        world.write_csv(tmp_path / f"{name}.csv", TITLED, ("Title", "text"))
    assert texts(tmp_path) == JOINED * 2
    assert caplog.text.count('"Title", which is read before the text') == 1
    assert texts(tmp_path / "a.csv", text=["text"]) == [text for _, text in TITLED if text]


def test_a_title_that_is_the_label_stays_out_of_the_text(tmp_path):
    assert examples(world.write_csv(tmp_path / "a.csv", ROWS, ("text", "title")), label="title") == sorted(ROWS)


def test_a_subject_is_named_and_read_only_if_text_lists_it(tmp_path, caplog):
    path = world.write_csv(tmp_path / "a.csv", TITLED[:3], ("subject", "body"))
    assert texts(path, text="body") == ["No ferry sails.", "All is well."]
    assert "which is not read. To add it, give text both: [subject, body]" in caplog.text
    assert texts(path, text=["subject", "body"]) == texts(path, text=[1, 2], header=True) == JOINED[:3]


def test_a_table_of_suggestions_gives_its_texts_back(tmp_path):
    rows = [("@desk is the ferry late?", "+"), ("'=quoted", "-"), ("-5 degrees", "-"), ("'Tis late", "-")]
    write_table([["text", "label"], *([as_text(text), label] for text, label in rows)], stream := io.StringIO())
    assert examples(write(tmp_path, {"a.csv": stream.getvalue()})) == sorted(rows)
