"""Checks a config, and puts all that is wrong with it in one message."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from poolbench.config.collections import members
from poolbench.config.fields import AnyNumber, File, Section
from poolbench.config.published import published_aucs
from poolbench.config.settings import MOST_CELLS, Mirrors, Settings
from poolbench.errors import InputError, nearest, unknown
from poolbench.pooling.registry import methods

CONFIG_FILE = Path("config/config.yaml")
MOST_PROBLEMS = 20


class _Basics(Section):
    """What is needed before the rest of the config can be sound."""

    plugins: AnyNumber[File] = []
    mirrors: Mirrors = Mirrors()


def check_yaml(path: Path) -> None:
    """Snakemake names no line for a syntax error, and keeps the last of two equal keys."""
    if path.suffix not in {".yaml", ".yml"} or not path.is_file():
        return
    try:
        with path.open("rb") as file:
            root = yaml.compose(file)
    except yaml.YAMLError as error:
        raise _config_error(str(error).splitlines()) from None
    if keys := list(_repeated_keys(root)):
        raise _config_error(
            f"{path}, line {key.start_mark.line + 1}: {key.value!r} is set twice." for key in keys
        )


def configured_plugins() -> list[Path]:
    return _basics(_project_config()).plugins


def configured_mirrors() -> Mirrors:
    return _basics(_project_config()).mirrors


def project_settings(configfile: Path | None = None) -> Settings:
    """As `snakemake --configfile` would find them in the working directory."""
    from snakemake.utils import update_config

    if not (path := configfile or CONFIG_FILE).is_file():
        raise InputError(f"there is no file {path}. Run this in the project's folder.")
    config, overrides = _project_config(), _project_config(configfile) if configfile else {}
    update_config(config, overrides)
    return load_settings(config, overrides)


def _project_config(path: Path = CONFIG_FILE) -> dict[str, Any]:
    check_yaml(path)
    config = yaml.safe_load(path.read_bytes()) if path.is_file() else None
    return config if isinstance(config, dict) else {}


def _basics(config: dict[str, Any]) -> _Basics:
    try:
        return _Basics.model_validate({key: config.get(key) for key in _Basics.model_fields})
    except ValidationError as error:
        raise invalid(error) from None


def load_settings(config: dict[str, Any], overrides: dict[str, Any] | None = None) -> Settings:
    """`overrides` is the part of `config` that came from the command line."""
    # Snakemake merges key by key, which would blend two definitions of one data set.
    if isinstance(redefined := (overrides or {}).get("datasets"), dict):
        config = config | {"datasets": config["datasets"] | redefined}
    plugins = _basics(config).plugins
    try:
        settings = Settings.model_validate(config, context=methods(plugins))
    except ValidationError as error:
        raise invalid(error) from None
    except InputError as error:
        raise _config_error([f"plugins: {error}"]) from None
    settings = _with_members(settings)
    if (cells := sum(each.size * len(each.datasets) for each in settings.experiments)) > MOST_CELLS:
        raise _config_error([f"it asks for {cells:,} models, and the limit is {MOST_CELLS:,}."])
    if missing := list(_missing_files(settings)):
        raise _config_error(missing[:MOST_PROBLEMS])
    return settings


def _with_members(settings: Settings) -> Settings:
    """With each collection that an experiment names replaced by its data sets."""
    groups = {}
    owners: dict[str, tuple[str, str, Any]] = {}  # by lower-case name
    for name, source in settings.used_datasets.items():
        try:
            groups[name] = members(name, source)
        except InputError as error:
            raise _config_error([f"datasets.{name}: {error}"]) from None
        for member, own in groups[name].items():
            other, *same = owners.setdefault(member.lower(), (name, member, own))
            if same != [member, own]:
                problem = f"{other!r} and {name!r} both give a data set {member!r}"
                raise _config_error([f"{problem}. Give one of them a `prefix`."])
    experiments = [
        each.model_copy(
            update={"datasets": [*{m: 0 for name in each.datasets for m in groups[name]}]}
        )
        for each in settings.experiments
    ]
    datasets = {member: own for _, member, own in owners.values()}
    return settings.model_copy(update={"datasets": datasets, "experiments": experiments})


def load_published(settings: Settings) -> dict[str, dict[str, float]]:
    """For each experiment, the published AUCs of its data sets."""
    found = {}
    for experiment in settings.experiments:
        datasets = {name: settings.datasets[name] for name in experiment.datasets}
        try:
            found[experiment.name] = published_aucs(experiment.published, datasets)
        except InputError as error:
            raise _config_error([f"experiment {experiment.name!r}: published: {error}"]) from None
    return found


def invalid(error: ValidationError) -> InputError:
    return _config_error(map(_describe, error.errors()))


def _config_error(problems: Iterable[str]) -> InputError:
    return InputError("\n  ".join(["Error in the config:", *dict.fromkeys(problems)]))


def _describe(error: Any) -> str:
    kind, context = error["type"], error.get("ctx", {})
    if kind == "value_error":
        problem = str(context["error"])
    elif kind == "literal_error":
        problem = str(unknown("value", error["input"], _quoted(context["expected"])))
    elif kind == "union_tag_invalid":
        problem = str(unknown("format", context["tag"], _quoted(context["expected_tags"])))
    elif kind == "missing":
        problem = "this is missing."
    elif kind == "too_short" and not error["input"]:
        problem = "this list is empty."
    elif kind in {"model_type", "dict_type", "model_attributes_type"}:
        problem = f"should be keys with values, not {error['input']!r}."
    elif kind in {"list_type", "tuple_type"}:
        problem = f"should be a list in square brackets, not {error['input']!r}."
    else:
        problem = f"{error['msg'].removeprefix('Input ')} (found {error['input']!r})."
    return f"{place}: {problem}" if (place := _place(error["loc"])) else problem


def _quoted(text: str) -> list[str]:
    return re.findall(r"'([^']*)'", text)


def _place(location: tuple[str | int, ...]) -> str:
    if location[:1] == ("datasets",):
        location = location[:2] + location[3:]  # pydantic adds the format as a level
    return "".join(f"[{p}]" if isinstance(p, int) else f".{p}" for p in location).lstrip(".")


def _missing_files(settings: Settings) -> Iterator[str]:
    for name, definition in settings.used_datasets.items():
        for path in definition.files():
            if not path.is_file():
                guess = nearest(path.name, [p.name for p in path.parent.glob("*") if p.is_file()])
                hint = f"Did you mean {guess!r}?" if guess else f"Paths start from {Path.cwd()}."
                yield f"datasets.{name}: there is no file {str(path)!r}. {hint}"


def _repeated_keys(node: yaml.Node | None) -> Iterator[yaml.Node]:
    if isinstance(node, yaml.SequenceNode):
        for child in node.value:
            yield from _repeated_keys(child)
    elif isinstance(node, yaml.MappingNode):
        seen = set()
        for key, child in node.value:
            if str(key.value) in seen:
                yield key
            seen.add(str(key.value))
            yield from _repeated_keys(child)
