"""The kinds of value that a study holds."""

import difflib
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator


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
