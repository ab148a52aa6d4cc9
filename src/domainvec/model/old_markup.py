"""Exports of format 2 were trained on text without HTML's tags and entities. This never changes, nor do they."""

import html
import html.entities

import regex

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
