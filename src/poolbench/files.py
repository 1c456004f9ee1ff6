"""How results are hashed and written."""

import hashlib
import json
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

if TYPE_CHECKING:
    import pandas as pd

GUARD = "'"  # before text that a spreadsheet would run as a formula
TEXT_COLUMNS = ["dataset", "pooling", "reference", "protocol", "planted", "class", "note"]
TEXT_COLUMNS += ["gene", "name", "method", "against", "predicted"]
_FORMULA = re.compile(r"\n[=+\-@]")  # several times quicker to find than with ^


def canonical(value: Any) -> str:
    """One spelling for equal settings, as Snakemake compares params by their text."""
    return json.dumps(value, sort_keys=True)


def digest(*parts: Any) -> str:
    """A short hash of buffers, such as bytes or arrays."""
    return hashlib.sha256(b"".join(hashlib.sha256(p).digest() for p in parts)).hexdigest()[:16]


def source_hash(*patterns: str) -> str:
    """For a rule's params: Snakemake does not see edits to the modules that a script imports."""
    paths = sorted(
        path for pattern in patterns for path in Path(__file__).parent.glob(f"{pattern}.*")
    )
    return digest(*(path.read_bytes() for path in paths))


def stamp(path: Path) -> list[int]:
    """For a rule's params: Snakemake misses a file that is replaced by an older one."""
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]


@contextmanager
def whole_or_nothing(path: Path) -> Iterator[TextIO]:
    """An error while writing leaves any older file as it was."""
    if path.exists() and not path.is_file():  # such as a pipe
        with path.open("w", encoding="utf-8", newline="") as file:
            yield file
        return
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        with draft.open("w", encoding="utf-8", newline="") as file:
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: str | Path, value: Any, indent: int | None = 2) -> None:
    Path(path).write_text(json.dumps(value, indent=indent, ensure_ascii=False) + "\n", "utf-8")


def read_json(path: str | Path) -> Any:
    return json.loads(Path(path).read_bytes())


def write_table(path: str | Path | TextIO, table: "pd.DataFrame", header: bool = True) -> None:
    """Write a TSV file that is safe to open in a spreadsheet."""
    text = table.select_dtypes(exclude=["number", "bool"]).columns
    risky = [n for n in text if _FORMULA.search("\n".join(map(str, ["", *table[n].tolist()])))]
    safe = {name: table[name].map(_guarded) for name in risky}
    table.assign(**safe).to_csv(path, sep="\t", index=False, header=header)


def _guarded(cell: Any) -> Any:
    return GUARD + cell if isinstance(cell, str) and _FORMULA.match("\n" + cell) else cell


def read_table(path: str | Path) -> "pd.DataFrame":
    """Read one of an experiment's tables, keeping names such as `NA` or `007` as they are."""
    import pandas as pd

    names = dict.fromkeys(TEXT_COLUMNS, str)
    return pd.read_csv(
        path, sep="\t", dtype=names, keep_default_na=False, na_values=[""], low_memory=False
    )
