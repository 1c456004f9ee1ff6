"""The building blocks of the config's definition."""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable, Sized
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, get_args

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from poolbench.errors import InputError, unknown


class Section(BaseModel):
    """A mapping in the config. Unknown keys are errors; a key left empty takes its default."""

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _check_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        for key in given:
            if key in cls.model_fields:
                continue
            for parent, field in cls.model_fields.items():
                if key in getattr(field.annotation, "model_fields", ()):
                    raise InputError(f"the key {key!r} belongs under {parent!r}.")
            raise unknown("key", key, cls.model_fields)
        return cls.stated(given)

    @classmethod
    def stated(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Without the keys that were left empty, unless null has a meaning for them."""
        fields = cls.model_fields
        never_null = {key for key in fields if type(None) not in get_args(fields[key].annotation)}
        return {k: v for k, v in given.items() if v is not None or k not in never_null}


def lower(value: Any) -> Any:
    return value.strip().lower() if isinstance(value, str) else value


def listed(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [value]


def named(given: Any, example: str) -> dict[str, Any]:
    """A choice may be written as a bare name, or as a mapping with `name` and options."""
    entry = given if isinstance(given, dict) else {"name": given}
    if "name" not in entry:
        raise InputError(f"the key 'name' is missing, as in {example}.")
    return entry


def require_several_classes(classes: Sized) -> None:
    if len(classes) == 1:
        raise InputError("`classes` takes two or more; of two, the last is the positive one.")


def require_distinct(values: Iterable[Hashable]) -> None:
    """Letter case does not tell names apart: they become folders, on any file system."""
    for value, count in Counter(map(lower, values)).items():
        if count > 1:
            raise InputError(f"{value!r} appears {count} times.")


def _distinct(values: list[Any]) -> list[Any]:
    require_distinct(values)
    return values


def checked_name(text: str) -> str:
    text = unicodedata.normalize("NFC", text)  # macOS spells accents as two characters
    if not re.fullmatch(r"\w[\w .,=+()-]{0,119}", text):
        raise InputError(
            f"{text!r} cannot name a folder. Start with a letter or digit, and use at most "
            "120 letters, digits, spaces and _ . , = + ( ) -"
        )
    return text


def spelt(value: Any) -> str:
    """An option's value as the config would have it, in a form that can be part of a name."""
    if isinstance(value, list | tuple):
        return f"({','.join(map(spelt, value))})"
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def as_name(text: str) -> str:
    """A name made from a file's."""
    text = re.sub(r"[^\w .,=+()-]|^\W", "_", unicodedata.normalize("NFC", text))
    return checked_name(text)


def checked_file(path: Path) -> Path:
    if {"{", "}"} & set(str(path)):
        raise InputError(f"Snakemake cannot take a path with braces. Rename {str(path)!r}.")
    return path.expanduser()


T = TypeVar("T")
Choice = Annotated[T, BeforeValidator(lower)]
_LISTED = BeforeValidator(listed)
AnyNumber = Annotated[list[T], _LISTED]
OneOrMore = Annotated[list[T], Field(min_length=1), _LISTED]
Distinct = AfterValidator(_distinct)
Name = Annotated[str, AfterValidator(checked_name)]
Metric = Literal[
    "auc", "auc_pr", "accuracy", "precision", "recall", "specificity", "f1", "mcc", "loss"
]
Label = Annotated[str, BeforeValidator(lambda x: str(x).lower() if isinstance(x, bool) else x)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
File = Annotated[Path, AfterValidator(checked_file)]
