"""The text of `poolbench list`."""

import json
import textwrap
from collections.abc import Iterator, Mapping
from typing import Any

from poolbench.config.datasets import PRESETS
from poolbench.config.models import MODELS
from poolbench.pooling.registry import Method

WIDTH = 100


def catalogue(methods: Mapping[str, Method]) -> Iterator[str]:
    column = max(map(len, [*methods, *MODELS, *PRESETS])) + 4

    def entry(name: str, *paragraphs: str) -> Iterator[str]:
        rows = [row for text in paragraphs for row in textwrap.wrap(text, WIDTH - column)]
        for number, row in enumerate(rows or [""]):
            yield f"  {'' if number else name}".ljust(column) + row

    yield "Pooling methods. All but capsule take `window`: some positions, or null for all."
    for name, method in methods.items():
        options = _settings({key: default for key, (_, default) in method.options.items()})
        origin = f"From {method.plugin}" if method.plugin else ""
        yield from entry(name, method.summary, options and f"Options: {options}", origin)
    yield "\nModels"
    for model, recipes in MODELS.items():
        for name, recipe in recipes.items():
            defaults = _settings(recipe.experiment | {"window": recipe.window} | recipe.training)
            special = [f"With {key}: {_settings(v)}" for key, v in recipe.pooling_options.items()]
            yield from entry(model, recipe.summary, f"Recipe {name}: {defaults}", *special)
    yield "\nPreset data sets"
    for name, preset in PRESETS.items():
        yield from entry(
            name,
            _settings(preset.model_dump(exclude={"split", "protocol", "screening", "min_length"})),
        )


def _settings(values: Mapping[str, Any]) -> str:
    spelt = {key: json.dumps(value, default=str).replace('"', "") for key, value in values.items()}
    return ", ".join(f"{key}={text}" for key, text in spelt.items())
