"""The keys of a source: where a file lies, and how to read it."""

import codecs
import re
from typing import Any, Literal, Self

from pydantic import (
    Field,
    field_validator,
    model_validator,
)

from domainvec.study.fields import Section

Format = Literal[
    "text", "lines", "html", "wikiextractor", "mediawiki", "xml", "pdf", "office", "docx", "notebook", "trec", "smart",
    "csv", "tsv", "jsonl", "parquet", "arrow", "xlsx", "bio", "mail",
    "vectors", "kv",
]  # fmt: skip


def _as_list(names: str | list[str]) -> list[str]:
    return [names] if isinstance(names, str) else names


class Source(Section):
    path: str | None = Field(default=None, min_length=1)
    url: str | None = None
    sha256: str | None = None
    members: str | list[str] | None = None
    format: Format | None = None
    encoding: str | None = None
    header: bool | None = None
    separator: str | None = Field(default=None, min_length=1)
    id: str | None = Field(default=None, min_length=1)
    text: str | list[str] = Field(default="text", min_length=1)
    label: str | list[str] = Field(default="label", min_length=1)
    labels: str | None = Field(default=None, min_length=1)
    multilabel: bool | None = None
    group: str | None = None
    split: str | None = None
    sites: str | None = None

    @property
    def patterns(self) -> list[str]:
        return _as_list(self.members or [])

    @property
    def text_columns(self) -> list[str]:
        return _as_list(self.text)

    @field_validator("separator")
    @classmethod
    def _spelled_out(cls, separator: str | None) -> str | None:
        """YAML reads \\t as a tab only between double quotes."""
        return {"\\t": "\t", "tab": "\t", "space": " "}.get(str(separator).lower(), separator)

    @model_validator(mode="before")
    @classmethod
    def _shorthand(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"url" if re.match("https?://", given) else "path": given}
        return given

    @model_validator(mode="after")
    def _usable(self) -> Self:
        if bool(self.sites) == bool(self.path or self.url):
            raise ValueError("needs either a path or url, or sites")
        if self.url and not re.match("https?://[^/]", self.url):
            raise ValueError("needs a url that starts with http:// or https://")
        if self.sha256 and not re.fullmatch("[0-9a-fA-F]{64}", self.sha256):
            raise ValueError("needs a sha256 of 64 hexadecimal digits")
        if self.header is False and "0" in (self.id, *self.text_columns, *_as_list(self.label), self.group, self.split):
            raise ValueError("names column 0, but columns are counted from 1")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(f'has an unknown encoding "{self.encoding}"; try utf-8 or cp1252') from None
        return self
