"""An entry of an experiment's `pooling` list: a method, with options typed by its own source."""

import math
import re
import typing
from functools import cache
from itertools import product
from typing import Any, ClassVar

import pydantic
from pydantic import PositiveInt, ValidationInfo

from poolbench.config.fields import Name, Section, lower, named
from poolbench.config.models import Recipe
from poolbench.errors import InputError, unknown
from poolbench.pooling.registry import Method, methods

MOST_SWEPT = 1000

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
    _swept: tuple[str, ...] = ()

    @property
    def swept(self) -> dict[str, Any]:
        """This entry's values of the options that the config lists several values for."""
        return {option: getattr(self, option) for option in self._swept}

    @property
    def given(self) -> dict[str, Any]:
        return self.model_dump(exclude={"name", "label"}, exclude_unset=True)

    def options(self, recipe: Recipe) -> dict[str, Any]:
        defaults = self.model_dump(exclude={"name", "label"}) | {"window": recipe.window}
        # A plug-in that extends a built-in method is compared with it on equal terms.
        built_in = self.method.extends or self.method
        for key, value in recipe.pooling_options.get(built_in.name, {}).items():
            if key in defaults and defaults[key] == built_in.options[key][1]:
                defaults[key] = value
        return defaults | self.given | ({"window": None} if built_in.name == "capsule" else {})


def pooling_entries(given: Any, info: ValidationInfo) -> list[PoolingEntry]:
    """An entry for each combination of the values of its swept options.

    The context of the validation, if any, is the methods to choose from.
    """
    entry, known = named(given, "{name: expectation, m: 0.5}"), info.context or methods()
    name = lower(str(entry["name"]))
    if name not in known:
        raise unknown("pooling method", entry["name"], known)
    if (known[name].extends or known[name]).name == "capsule" and entry.get("window"):
        raise InputError("capsule takes no window. Its `stride` sets the positions of a capsule.")
    sweeps = {key: value for key, value in entry.items() if _is_sweep(known[name], key, value)}
    if not all(sweeps.values()) or math.prod(map(len, sweeps.values())) > MOST_SWEPT:
        raise InputError(f"a sweep takes from 1 to {MOST_SWEPT:,} combinations of values.")
    entries = []
    for values in product(*sweeps.values()):
        chosen = entry | dict(zip(sweeps, values, strict=True)) | {"name": name}
        entries.append(_entry_class(known[name]).model_validate(chosen))
        entries[-1]._swept = tuple(sweeps)
    return entries


def _is_sweep(method: Method, key: str, value: Any) -> bool:
    """An option that takes a list is swept by a list of lists."""
    if not isinstance(value, list) or key not in {*method.options, "window"}:
        return False
    if key in method.options and re.search(
        r"(?i)(^|[ .\[])(list|tuple|sequence)\b", method.options[key][0]
    ):
        return bool(value) and all(isinstance(each, list) for each in value)
    return True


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
