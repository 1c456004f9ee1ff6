"""Downloads ENCODE's 690 ChIP-seq sets: Zeng et al.'s files, or UCSC's peaks and genome."""

import gzip
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import requests

from poolbench.config.collections import ENCODE_NAME
from poolbench.data.genome import chromosomes
from poolbench.downloads.download import BadReply, download, get_text
from poolbench.errors import InputError

_OTHER_CHOICE = {
    "zeng": "Zeng's site may be gone. Set mirrors.zeng to a copy of it, or choose `format: peaks` "
    "to cut the same experiments from UCSC's peaks",
    "peaks": "Try again later, set mirrors.peaks or mirrors.genome to a copy, or choose "
    "`format: zeng` to get Zeng et al.'s files of the same experiments",
}


def list_names(source: str, address: str) -> list[str]:
    """The sets that the index page of a source's folder names."""
    with _naming_the_other_choice(source, address):
        names = sorted(set(ENCODE_NAME.findall(get_text(address.rstrip("/") + "/"))))
        if not names:
            raise BadReply("the page lists no data set")
    return names


def fetch(kind: str, url: str, target: Path) -> None:
    checks = {"zeng": _check_zeng, "peaks": _check_peaks, "genome": _check_genome}
    with _naming_the_other_choice("zeng" if kind == "zeng" else "peaks", url):
        download(url, target, checks[kind])


@contextmanager
def _naming_the_other_choice(source: str, url: str) -> Iterator[None]:
    try:
        yield
    except requests.RequestException as error:
        raise InputError(
            f"{url} did not arrive ({error!r:.200}). {_OTHER_CHOICE[source]}. The two sources "
            "give different data, so their AUCs differ."
        ) from error


def _check_zeng(path: Path) -> dict[str, Any]:
    content = path.read_bytes()
    if not content.startswith(b">"):
        raise BadReply(f"the reply is not a file of sequences; it starts {content[:60]!r}")
    rows = [line.split() for line in content.splitlines() if line.strip()]
    if any(len(row) != 3 for row in rows):
        raise BadReply("the file is cut off")
    return {"records": len(rows)}


def _check_peaks(path: Path) -> dict[str, Any]:
    try:
        peaks = gzip.decompress(path.read_bytes()).splitlines()
    except (OSError, EOFError, zlib.error) as error:
        raise BadReply(f"the reply is not a whole gzip file: {error}") from error
    if not peaks or peaks[-1].count(b"\t") != 9:
        raise BadReply("the reply is not a narrowPeak file")
    return {"peaks": len(peaks)}


def _check_genome(path: Path) -> dict[str, Any]:
    try:
        return {"bases": sum(len(sequence) for _, sequence in chromosomes(path))}
    except InputError as error:
        raise BadReply(f"the reply is not a whole 2bit file: {error.__cause__}") from error
