"""The marks around a label that are no part of its name."""

import re

# Marks count only in pairs and around something else, so A* is not A, and three stars are not one.
_MARKS = zip("\"'*`“\u2018„«「", "\"'*`”\u2019“»」", strict=True)
_WRAPPED = re.compile("|".join(rf"[{left}]+([^{left}{right}]+)[{right}]+[.。]?" for left, right in _MARKS))
_FULL_STOP = re.compile(r"(?<=[^.\s])[.。।]$")


def unwrapped(label: str) -> str:
    """Without the quotes, asterisks or backticks around it."""
    while (found := _WRAPPED.fullmatch(label)) and (inner := "".join(found.groups("")).strip()):
        label = inner
    return label


def bare(label: str) -> str:
    """Without what a language model puts around its answer: quotes, Markdown and a full stop."""
    return _FULL_STOP.sub("", unwrapped(label.strip()))
