"""One definition that stands for many data sets: a pattern, a folder, or names from ENCODE."""

import glob
import re
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from poolbench.config.datasets import Collectable, encode_files
from poolbench.config.fields import as_name
from poolbench.config.source import Source
from poolbench.errors import InputError
from poolbench.text import at_line, lines

Paths = dict[str, Path]  # by the key of the definition that they fill

ENCODE_NAME = re.compile(r"wgEncodeAwgTfbs[A-Za-z0-9]+UniPk")
_IN_A_FOLDER = {
    "zeng": [{"train": "*/train.data", "test": "*/test.data"}],
    "deepbind": [{"train": "*_AC.seq", "test": "*_B.seq"}],
    "peaks": [{"path": "*.narrowPeak"}, {"path": "*.bed"}],
}


def members(name: str, source: Source) -> dict[str, Any]:
    """The data sets that a definition stands for, by name. Most stand for one."""
    if not isinstance(source, Collectable):
        return {name: source}
    paths = {key: value for key, value in source if isinstance(value, Path)}
    if encode := getattr(source, "encode", None):
        found = [(each, _downloads(each, source)) for each in _encode_names(encode, source)]
    elif "folder" in paths:
        found = _without_negatives(_in_folder(paths, _IN_A_FOLDER[source.format]), paths)
    elif any("*" in str(path) for path in paths.values()):
        found = _without_negatives(_matches(paths), paths)
    elif source.only or source.prefix:
        raise InputError("`only` and `prefix` are for a folder, a path with * or ENCODE's sets.")
    else:
        return {name: source}
    if not found:
        wanted = paths.get("folder") or next(iter(paths.values()))
        raise InputError(f"{str(wanted)!r} gives no data set. Paths start from {Path.cwd()}.")
    for pattern in source.only:
        if not any(_is(member, pattern) for member, _ in found):
            raise InputError(f"only: no name is like {pattern!r}. The first is {found[0][0]!r}.")
    single: dict[str, Any] = {"only": []} | ({"folder": None} if "folder" in paths else {})
    chosen = [
        (as_name(source.prefix + member), source.model_copy(update=own | single))
        for member, own in found
        if not source.only or any(_is(member, pattern) for pattern in source.only)
    ]
    seen: dict[str, Source] = {}
    for member, own in chosen:
        if (other := seen.setdefault(member.lower(), own)) is not own:
            first, second = ((each.files() + each.downloads())[0] for each in (other, own))
            raise InputError(f"{first} and {second} would both be the data set {member!r}.")
    return dict(chosen)


def _is(name: str, pattern: str) -> bool:
    return fnmatch(name.lower(), pattern.lower())


def _matches(paths: Paths) -> list[tuple[str, Paths]]:
    """What the stars of the first pattern match names a data set, and fills the other patterns."""
    patterns = {key: str(path).split("*") for key, path in paths.items() if "*" in str(path)}
    first = next(iter(patterns.values()))
    if any(len(pieces) != len(first) for pieces in patterns.values()):
        raise InputError("the paths have different numbers of *, so their files cannot be paired.")
    if not {"train", "validation", "test"} & paths.keys() <= patterns.keys():
        raise InputError("put a * in both `train` and `test`, so that their files can be paired.")
    found = []
    for file in sorted(glob.glob("*".join(map(glob.escape, first)))):  # noqa: PTH207
        match = re.fullmatch("([^/]*)".join(map(re.escape, first)), file)
        if match and Path(file).is_file():
            own = {key: _filled(pieces, match.groups()) for key, pieces in patterns.items()}
            found.append(("_".join(dict.fromkeys(filter(None, match.groups()))), own))
    return found


def _filled(pieces: list[str], stars: tuple[str, ...]) -> Path:
    return Path("".join(piece + star for piece, star in zip(pieces, [*stars, ""], strict=True)))


def _in_folder(paths: Paths, layouts: list[dict[str, str]]) -> list[tuple[str, Paths]]:
    others = {key: path for key, path in paths.items() if key != "folder"}
    found = [
        match
        for layout in layouts
        for ending in ("", ".gz")
        for match in _matches(
            {k: paths["folder"] / (p + ending) for k, p in layout.items()} | others
        )
    ]
    # MACS writes the same summits again beside its peaks.
    copies = {re.sub("_peaks$", "_summits", name) for name, _ in found if name.endswith("_peaks")}
    return sorted((match for match in found if match[0] not in copies), key=lambda match: match[0])


def _without_negatives(found: list[tuple[str, Paths]], paths: Paths) -> list[tuple[str, Paths]]:
    """Files of negatives may lie among the peaks."""
    if "negatives" not in paths:
        return found
    negatives = {(paths | own)["negatives"].resolve() for _, own in found}
    return [(name, own) for name, own in found if (paths | own)["path"].resolve() not in negatives]


def _encode_names(given: Path | list[str], source: Collectable) -> list[str]:
    if isinstance(given, list):
        for name in given:
            if not ENCODE_NAME.fullmatch(name):
                raise InputError(f"{name!r} is not a name like wgEncodeAwgTfbsUwK562CtcfUniPk.")
        return given
    if not given.is_file():
        raise InputError(
            f"there is no file {str(given)!r}. Write it with: poolbench encode-names "
            f"{source.format} -o {given}"
        )
    names: list[str] = []
    for number, line in lines(given):
        if line.lstrip().startswith("#"):
            continue
        if not (found := ENCODE_NAME.findall(line)) and (names or "wgencode" in line.lower()):
            raise at_line(given, number, f"{line.strip()[:60]!r} is not an ENCODE set's name.")
        names += found
    return list(dict.fromkeys(names))


def _downloads(name: str, source: Collectable) -> dict[str, Any]:
    files = encode_files(source.format, name).items()
    own = {key: path for key, path in files if not getattr(source, key)}
    return own | {"encode": [name]}
