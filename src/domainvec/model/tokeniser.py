"""The one tokeniser, for corpora, the task and `predict`."""

import html
import html.entities
import unicodedata

import regex

MAX_TOKENS = 100_000  # of a labelled or predicted text

# A word may hold inner dots and hyphens (cmd.exe, cve-2012-0158), or end as C++ and C# do. Any other visible mark is
# a token. Unlike `re`, `regex` counts combining marks as word characters, which Devanagari and Tamil need.
_TOKEN = regex.compile(
    r"[a-z]#(?![^\W\d]|#)|\w+(?:[.\-]\w+)*(?:(?<=[a-z])\+\+(?![^\W\d]|\+))?|[^\s\p{Cc}\p{Cf}\p{Cs}\p{Co}]"
)
_WORD = regex.compile(r"\w")

# NFKC would join these to their neighbours as letters or digits: 10⁶ to 106, and ™ to the name before it.
_APART = regex.compile(r"[[\p{dt=Super}\p{dt=Fraction}\p{dt=Circle}\p{dt=Square}]--\p{L}]+", regex.V1)
_APOSTROPHE = regex.compile("[\u2018\u2019\u02bc\xb4]")
_UNSEEN = regex.compile("[\xad\ufe0e\ufe0f]|(?<=i)\u0307")  # a soft hyphen, an emoji's style, the dot of a lowercased İ

_INLINE = {"a", "abbr", "b", "big", "code", "del", "em", "font", "i", "ins", "kbd", "mark", "s", "small", "span"}
_INLINE |= {"strike", "strong", "sub", "tt", "u", "wbr"}
_BLOCK = {"article", "blockquote", "body", "br", "caption", "center", "dd", "div", "dl", "dt", "figcaption", "figure"}
_BLOCK |= {"footer", "h1", "h2", "h3", "h4", "h5", "h6", "head", "header", "hr", "html", "iframe", "img", "li", "link"}
_BLOCK |= {"meta", "nav", "o:p", "ol", "p", "pre", "section", "sup", "table", "tbody", "td", "tfoot", "th", "thead"}
_BLOCK |= {"title", "tr", "ul"}
_NEVER_CLOSED = {"br", "BR", "Br", "hr", "HR", "wbr", "p", "li"}
_TAG = regex.compile(
    r"<(?P<end>/)?(?P<name>[a-z][a-z\d:]{0,9})"
    r"""(?P<more>(?:\s++[\w:-]++\s*+=\s*+(?:"[^"<]*+"|'[^'<]*+'|[^\s<>]++))*+\s*+/?)>""",
    regex.IGNORECASE,
)
_NO_TEXT = regex.compile(r"<(style|script)\b[^<>]*+>[^<]*+</\1>|<!doctype html[^<>]*+>", regex.IGNORECASE)
_ENTITY = regex.compile(r"&(?:amp;)*(#\d{1,7};|#[xX][\da-fA-F]{1,6};|[a-zA-Z]\w{1,31};)")


def _without_tags(text: str) -> str:
    closed = {match["name"].lower() for match in _TAG.finditer(text) if match["end"]}

    def replacement(tag: regex.Match[str]) -> str:
        """A lone <b> that nothing closes may be a type's parameter, or the subject of the sentence."""
        name = tag["name"].lower()
        if not (name in closed or tag["more"].strip() or tag["name"] in _NEVER_CLOSED):
            return tag[0]
        return "" if name in _INLINE else " " if name in _BLOCK else tag[0]

    return _TAG.sub(replacement, _NO_TEXT.sub(" ", text))


def _character(entity: regex.Match[str]) -> str:
    known = entity[1].startswith("#") or entity[1] in html.entities.html5
    return html.unescape(f"&{entity[1]}") if known else f"&{entity[1]}"


def without_markup(text: str) -> str:
    """Drop HTML's tags and spell out its entities. What only looks like them stays: a < b, List<String>, AT&T."""
    text = _without_tags(text) if "<" in text else text
    return _ENTITY.sub(_character, text) if "&" in text else text


def fold(text: str) -> str:
    """Lowercase, with one spelling for ligatures, accents, apostrophes and hyphens."""
    if text.isascii():
        return text.lower()
    text = unicodedata.normalize("NFKC", _APART.sub(r" \g<0> ", _APOSTROPHE.sub("'", text)))
    return _UNSEEN.sub("", text.lower()).replace("\u2010", "-")


def tokenise(text: str) -> list[str]:
    return tokenise_plain(without_markup(text))


def tokenise_plain(text: str) -> list[str]:
    """For text that is known to hold no markup."""
    tokens = []
    for chunk in text.split():
        if not chunk.isascii():
            tokens += _TOKEN.findall(fold(chunk))
        elif chunk.isalnum():  # most are, and the pattern is four times slower
            tokens.append(chunk.lower())
        else:
            tokens += _TOKEN.findall(chunk.lower())
    return tokens


def is_word(token: str) -> bool:
    """Punctuation is a token, but not a word."""
    return _WORD.match(token) is not None
