"""Read mail, without the thread that a reply quotes.

The libraries for this take Outlook's replies for forwards, or drop an answer that stands below the quoted lines.
"""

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

_TAGS = r"(\[[^]]*\]\s*)*"  # a mailing list puts its tag before a subject
REPLY_SUBJECT = re.compile(_TAGS + r"(re|aw|sv|antw|odp|res|r|回复|答复|回覆)\s?[:\uff1a]", re.IGNORECASE)
FORWARD_SUBJECT = re.compile(_TAGS + r"(fwd?|wg|tr|rv|enc|i|vb|pd|doorst|转发|轉寄|転送)\s?[:\uff1a]", re.IGNORECASE)
_FORWARD_LINE = re.compile(
    r"(> ?)?\s*(-{2,}|begin|anfang|début|inicio|inizio).{0,25}"
    r"(forwarded|weitergeleitet|transféré|réexpédié|reenviado|inoltrato|encaminhad|doorgestuurd)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r">(?!From |=|\d)")  # an mbox escapes "From", and a sender may write ">5 days"
_WROTE = re.compile(r"\b(wrote|writes|schrieb|écrit|escribió|scritto|escreveu|schreef|skrev|napisał|писал)|写道")
_DATE_FIRST = re.compile(r"\s*(On|Am|Le|El|Il|Em|Op|Den) .{0,40}\d{4}")
_BLANK = re.compile(r"\s*")
_RULE = re.compile(r"\s*(_{8,}\s*|--.{0,100}--\s*)?")  # "-----Original Message-----" in any language, or blank
# Outlook marks no line. It puts the old mail below a copy of its headers.
_OLD_HEADERS = re.compile(
    r"\s*\*?(from|von|de|da|van|från|fra|od|от|发件人|差出人) ?[:\uff1a].*\n"
    r"(?=(.*\n){0,12}?.*\d[:.]\d\d)"
    r"(.*\n){1,12}?\s*\*?"
    r"(subject|betreff|objet|asunto|assunto|oggetto|onderwerp|ämne|emne|temat|тема|主题|件名) ?[:\uff1a]",
    re.IGNORECASE,
)

_ENVELOPE = re.compile(rb"From (\S* .*\d:\d\d.*\d{4}|\s*$)")
# Mail programs name a charset, and write a wider one.
WIDER = {"ascii": "utf-8", "iso8859-1": "cp1252", "gb2312": "gb18030", "euc_kr": "cp949", "shift_jis": "cp932"}


def with_quotes_marked(page: str) -> str:
    """The text of an HTML mail, with ">" before each quoted line."""
    import html_text

    tree = html_text.parse_html(page)
    for quote in list(tree.iter("blockquote")):
        is_indent = "type" not in quote.attrib and re.search("border: ?none", quote.get("style", ""))
        if not is_indent:
            lines = html_text.extract_text(quote).splitlines()
            quote.clear(keep_tail=True)
            for line in lines:
                quote.append(quote.makeelement("div"))
                quote[-1].text = "> " + "".join(filter(str.isprintable, line))  # lxml refuses control codes
    return html_text.extract_text(tree)


def _attribution(lines: list[str]) -> int:
    """How many of the last lines say who wrote a quotation, as in "On 3 May 2024, Ann wrote:"."""
    if not lines or not lines[-1].rstrip().endswith((":", "\uff1a")):
        return 0
    last = lines[-1]
    if not (_WROTE.search(last) or re.search(r"@[\w.-]+ ?>", last)):
        return 0
    is_wrapped = len(lines) > 1 and _DATE_FIRST.match(lines[-2]) and not re.search(r"\d{4}", last)
    return 2 if is_wrapped else 1


def _trim(lines: list[str], pattern: re.Pattern[str]) -> None:
    while lines and pattern.fullmatch(lines[-1]):
        lines.pop()


def _above_unmarked_thread(lines: list[str]) -> list[str]:
    """Yahoo marks no quoted line either. It names the date, the writer and the address above them."""
    last_quoted = max((at for at, line in enumerate(lines) if _QUOTED.match(line)), default=-1)
    for at, line in enumerate(lines):
        if _FORWARD_LINE.match(line) and not line.startswith(">"):
            break
        is_attribution = at > last_quoted and _DATE_FIRST.match(line) and "@" in line and _attribution([line])
        if is_attribution or _OLD_HEADERS.match("\n".join(lines[at : at + 14])):
            above = lines[:at]
            _trim(above, _RULE)
            return above
    return lines


def own_words(text: str, replying: bool) -> str:
    """Leave out the quoted thread. Answers within or below its marked lines stay, and so does a forwarded message.

    Unless the mail is `replying`, lines with ">" may be a pasted prompt, so they need a line that says who wrote them.
    """
    lines = text.split("\n")
    if replying:
        lines = _above_unmarked_thread(lines)
    own: list[str] = []
    in_quote = False
    for at, line in enumerate(lines):
        if _QUOTED.match(line) and not in_quote:
            _trim(own, _BLANK)
            if count := _attribution(own):
                del own[-count:]
                _trim(own, _BLANK)
                replying = in_quote = True
        if _FORWARD_LINE.match(line) and not (in_quote and _QUOTED.match(line)):
            own += lines[at:]
            break
        if replying and _QUOTED.match(line):
            in_quote = True
        elif line.strip() or not in_quote:
            own.append(line)
            in_quote = False
    return "\n".join(own).strip()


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
