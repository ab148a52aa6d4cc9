"""Mail, a message to a file or in an mbox: the text is subject and body, and each header is a column."""

import email
import email.policy
import re
from collections.abc import Iterator
from email.message import EmailMessage

from domainvec.data.files.columns import Columns, Record, each
from domainvec.data.files.file import MAX_DOCUMENT_BYTES, File

_ENVELOPE = re.compile(rb"From (\S* .*\d:\d\d:\d\d.*\d{4}|\s*$)")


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


def _body(file: File, message: EmailMessage) -> str:
    if not (part := message.get_body(("plain", "html"))) or not isinstance(raw := part.get_payload(decode=True), bytes):
        return ""
    try:
        text = raw.decode(file.source.encoding or part.get_content_charset("utf-8"))
    except (LookupError, UnicodeError):  # the sender's program named the wrong one
        text = raw.decode(File.of(file.name, raw, file.source).detected or "utf-8", "replace")
    if part.get_content_subtype() == "html":
        import html_text

        text = html_text.extract_text(text)
    return text.replace("\r\n", "\n").strip()


def _header(message: EmailMessage, name: str) -> str:
    """Read as free text, which never fails, where a faulty address or date would."""
    value = next((value for other, value in message.raw_items() if other.casefold() == name.casefold()), "")
    return str(email.policy.default.header_fetch_parse("subject", value))


def messages(file: File, columns: Columns) -> Iterator[Record]:
    names = tuple(dict.fromkeys(column.name.casefold() for column in each(columns) if column.required))
    found = (content.removeprefix(b"\xef\xbb\xbf").lstrip() for content in _split(file))
    for number, content in enumerate(filter(None, found), 1):
        message = email.message_from_bytes(content, policy=email.policy.default)
        body = _body(file, message)
        own = {"text": f"{_header(message, 'subject')}\n{body}", "body": body}
        cells = [own[name] if name in own else _header(message, name) for name in names]
        yield Record(f"{file.name}, message {number}", names, cells)
