"""Tell what the sender of a mail wrote from the thread that the mail quotes.

The libraries for this take Outlook's replies for forwards, or drop an answer that stands below the quoted lines.
"""

import re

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
