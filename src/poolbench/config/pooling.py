"""An entry of an experiment's `pooling` list: a method, with options typed by its own source."""

import typing
from functools import cache
from typing import Any, ClassVar

import pydantic
from pydantic import PositiveInt, ValidationInfo

from poolbench.config.fields import Name, Section, lower, named
from poolbench.config.models import MODELS
from poolbench.errors import InputError, unknown
from poolbench.pooling.registry import Method, methods

# An option's annotation may use Python's built-in types, and those of typing and pydantic.
_TYPES = (
    {name: getattr(pydantic, name) for name in pydantic.types.__all__ if name in pydantic.__all__}
    | {name: getattr(typing, name) for name in typing.__all__}
    | {"typing": typing, "pydantic": pydantic, "Field": pydantic.Field}
)


class PoolingEntry(Section):
    method: ClassVar[Method]
    name: str
    label: Name | None = None
    window: PositiveInt | None = None

    @property
    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude={"name", "label"}, exclude_unset=True)

    def options(self, model: str) -> dict[str, Any]:
        published = MODELS[model]
        defaults = self.model_dump(exclude={"name", "label"}) | {"window": published.window}
        # A plug-in that extends a built-in method is compared with it on equal terms.
        built_in = self.method.extends or self.method
        for key, value in published.pooling_options.get(built_in.name, {}).items():
            if key in defaults and defaults[key] == built_in.options[key][1]:
                defaults[key] = value
        return defaults | self.given


def pooling_entry(given: Any, info: ValidationInfo) -> PoolingEntry:
    """The context of the validation, if any, is the methods to choose from."""
    entry, known = named(given, "{name: expectation, m: 0.5}"), info.context or methods()
    name = lower(str(entry["name"]))
    if name not in known:
        raise unknown("pooling method", entry["name"], known)
    return _entry_class(known[name]).model_validate(entry | {"name": name})


@cache
def _entry_class(method: Method) -> type[PoolingEntry]:
    fields: dict[str, Any] = method.options
    for option in fields:
        if option in {"label", "method"} or option[0] == "_" or hasattr(PoolingEntry, option):
            raise InputError(f"{method.plugin}: the name {option!r} is taken. Rename that option.")
    try:
        entry = pydantic.create_model(method.name, __base__=PoolingEntry, **fields)
        entry.model_rebuild(_types_namespace=_TYPES)
    except (NameError, SyntaxError, TypeError, RuntimeError) as error:
        raise InputError(
            f"{method.plugin}: annotate options with built-in types, or those of typing or "
            f"pydantic ({str(error).splitlines()[0]})."
        ) from None
    entry.method = method
    return entry
