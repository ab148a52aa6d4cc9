"""Mail, a message to a file or in an mbox: the text is subject and body, and each header is a column."""

import codecs
import email
import email.policy
import re
from collections.abc import Callable, Iterator
from email.message import EmailMessage
from functools import partial
from typing import Any

from domainvec.read.files.columns import Columns, RawRow, each
from domainvec.read.files.file import MAX_DOCUMENT_BYTES, File, Unreadable
from domainvec.read.files.replies import FORWARD_SUBJECT, REPLY_SUBJECT, own_words, with_quotes_marked

_ENVELOPE = re.compile(rb"From (\S* .*\d:\d\d.*\d{4}|\s*$)")
# Mail programs name a charset, and write a wider one.
WIDER = {"ascii": "utf-8", "iso8859-1": "cp1252", "gb2312": "gb18030", "euc_kr": "cp949", "shift_jis": "cp932"}


def _split(file: File) -> Iterator[bytes]:
    """`mailbox` opens only a path, and so nothing that is compressed or in an archive."""
    message, is_mbox = bytearray(), file.head.lstrip().startswith(b"From ")
    for line in iter(lambda: file.stream.readline(MAX_DOCUMENT_BYTES + 1), b""):
        if is_mbox and _ENVELOPE.match(line):
            yield bytes(message)
            message.clear()
        else:
            message += line[1:] if is_mbox and line.startswith(b">From ") else line
            file.check_size(len(message))
    yield bytes(message)


def _parsed(content: bytes) -> EmailMessage:
    """`email` fails to decode quoted-printable whose lines end in a space, or in a carriage return alone."""
    if b"\n" not in content:
        content = content.replace(b"\r", b"\n")
    return email.message_from_bytes(re.sub(rb"(?<=\S)[ \t]+(?=\r?\n)", b"", content), policy=email.policy.default)


def _decoded(file: File, part: EmailMessage) -> str:
    raw: Any = part.get_payload(decode=True)
    try:
        charset = codecs.lookup(part.get_content_charset("utf-8")).name
        if charset == "iso2022_jp":  # Windows adds signs such as ①, which only the later set of characters has
            return raw.replace(b"\x1b$B", b"\x1b$(Q").decode("iso2022_jp_2004", "replace")
        return raw.decode(file.source.encoding or WIDER.get(charset, charset))
    except (LookupError, UnicodeError):  # the sender's program named the wrong one
        return raw.decode(file.source.encoding or File.of(file.name, raw, file.source).detected or "utf-8", "replace")


def _shown(file: File, part: EmailMessage) -> str:
    text = _decoded(file, part)
    if part.get_content_subtype() == "html":
        import html_text

        text = html_text.extract_text(text)
    return text.replace("\r\n", "\n").strip()


def _newly_written(file: File, part: EmailMessage, replying: bool) -> str:
    is_html = part.get_content_subtype() == "html"
    text = with_quotes_marked(_decoded(file, part)) if is_html else _shown(file, part)
    own = own_words(text, replying)
    return _shown(file, part) if own.split() == text.split() else own


def _body(file: File, part: Any, read: Callable[[File, EmailMessage], str] = _shown) -> str:
    """Apply `read` to each part that a mail program shows. A forwarded message is read whole."""
    if part.get_content_type() == "message/rfc822":
        return "\n".join(f"{_header(inner, 'subject')}\n{_body(file, inner)}" for inner in part.get_payload()).strip()
    if part.is_multipart():
        texts = filter(None, (_body(file, inner, read) for inner in part.get_payload()))
        return next(texts, "") if part.get_content_subtype() == "alternative" else "\n".join(texts)
    if part.is_attachment() or part.get_content_type() not in ("text/plain", "text/html"):
        if part.get_content_maintype() != "image" and part.get_filename():
            file.remark = "has an attachment. None is read, in this or any other mail, unless it is saved as a file."
        return ""
    return read(file, part)


def _own_body(file: File, message: EmailMessage) -> str:
    """A mail that adds nothing to what it quotes passes that on, as a forward does."""
    subject = _header(message, "subject").strip()
    if FORWARD_SUBJECT.match(subject):
        return _body(file, message)
    replying = bool(REPLY_SUBJECT.match(subject)) or "in-reply-to" in message or "references" in message
    return _body(file, message, partial(_newly_written, replying=replying)) or _body(file, message)


def _header(message: EmailMessage, name: str) -> str:
    """Every header is parsed as a subject is, since a faulty address or date would fail otherwise."""
    value = next((value for other, value in message.raw_items() if other.casefold() == name.casefold()), "")
    return str(email.policy.default.header_fetch_parse("subject", value))


def messages(file: File, columns: Columns) -> Iterator[RawRow]:
    names = tuple(dict.fromkeys(column.name.casefold() for column in each(columns) if column.required))
    found = (content.removeprefix(b"\xef\xbb\xbf").lstrip() for content in _split(file))
    for number, content in enumerate(filter(None, found), 1):
        message = _parsed(content)
        body = _own_body(file, message)
        own = {"text": f"{_header(message, 'subject')}\n{body}", "body": body}
        cells = [own[name] if name in own else _header(message, name) for name in names]
        yield RawRow(f"{file.name}, message {number}", names, cells)


def archived_page(file: File) -> str:
    """The text of a web archive, which packs a page, its frames and its pictures as the parts of a mail."""
    content = file.stream.read(MAX_DOCUMENT_BYTES + 1)
    file.check_size(len(content))
    archive = _parsed(content.removeprefix(codecs.BOM_UTF8).lstrip())
    pages = [_shown(file, part) for part in archive.walk() if part.get_content_type() == "text/html"]
    if not any(pages):
        raise Unreadable(f"{file.name} is a web archive without a page of text. Save it as docx or PDF.")
    return "\n".join(pages)
