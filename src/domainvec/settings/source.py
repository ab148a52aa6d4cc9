"""The parts that a study's keys are made of: checked fields, and a source of files."""

import codecs
import difflib
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    field_validator,
    model_validator,
)

from domainvec.errors import without_secrets

Format = Literal[
    "text", "lines", "html", "wikiextractor", "mediawiki", "xml", "pdf", "office", "docx", "notebook", "trec", "smart",
    "csv", "tsv", "jsonl", "parquet", "arrow", "xlsx", "bio", "mail",
    "vectors", "kv",
]  # fmt: skip


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [] if value is None else [value]


def _not_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


T = TypeVar("T")
Several = Annotated[list[T], BeforeValidator(_listed)]
Values = Annotated[list[T], BeforeValidator(_listed), AfterValidator(lambda values: sorted(set(values)))]
Whole = Annotated[int, BeforeValidator(_not_boolean)]
Positive = Annotated[Whole, Field(ge=1)]
Share = Annotated[float, BeforeValidator(_not_boolean), Field(ge=0, le=1)]
Url = Annotated[str, PlainSerializer(without_secrets)]  # what is dumped reaches files that users share


class Section(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, Mapping) else ():
            if key not in cls.model_fields:
                nearest = difflib.get_close_matches(str(key).lower(), cls.model_fields, n=1, cutoff=0)
                raise ValueError(f'has an unknown key "{key}"; did you mean "{nearest[0]}"?')
        return {} if given is None else given


class Source(Section):
    path: str | None = Field(default=None, min_length=1)
    url: Url | None = None
    sha256: str | None = None
    members: str | list[str] | None = None
    format: Format | None = None
    encoding: str | None = None
    header: bool | None = None
    separator: str | None = Field(default=None, min_length=1)
    id: str | None = Field(default=None, min_length=1)
    text: str | list[str] = Field(default="text", min_length=1)
    label: str | list[str] = Field(default="label", min_length=1)
    label_key: str | None = Field(default=None, min_length=1)
    labels: str | None = Field(default=None, min_length=1)
    multilabel: bool | None = None
    group: str | None = None
    split: str | None = None
    sites: str | None = None

    @property
    def patterns(self) -> list[str]:
        return _listed(self.members or None)

    @property
    def text_columns(self) -> list[str]:
        return _listed(self.text)

    @property
    def label_columns(self) -> list[str]:
        return _listed(self.label)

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
        if self.header is False and "0" in (self.id, *self.text_columns, *self.label_columns, self.group, self.split):
            raise ValueError("names column 0, but columns are counted from 1")
        try:
            codecs.lookup(self.encoding or "utf-8")
        except LookupError:
            raise ValueError(f'has an unknown encoding "{self.encoding}"; try utf-8 or cp1252') from None
        return self
