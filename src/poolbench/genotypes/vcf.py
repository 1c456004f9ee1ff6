"""Reads VCF and BCF in two passes, so a file needs no index and no order."""

from array import array
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from cyvcf2 import VCF

from poolbench.errors import InputError
from poolbench.genotypes.calls import MISSING, NO_ALLELE, Calls, Site

_ABSENT = -2  # cyvcf2's second allele of a haploid call
_BGZIP_END = bytes.fromhex("1f8b08040000000000ff0600424302001b0003000000000000000000")
_COUNTS = (
    "multi_allelic_sites",
    "sites_failing_filter",
    *(f"{kind}_calls" for kind in ("phased", "haploid", "half_missing")),
)


def read_vcf(path: Path) -> Calls:
    _require_its_end(path)
    with closing(_open(path)) as file:
        samples = list(file.samples)
    if not samples:
        raise InputError(f"{path} lists sites, but has no columns of people's genotypes.")
    names: dict[str, int] = {}
    chromosomes, positions, varies = array("i"), array("q"), bytearray()
    for record in _records(path, samples=samples[-1:]):  # the last, to notice a cut-off row
        chromosomes.append(names.setdefault(record.CHROM, len(names)))
        positions.append(record.POS)
        varies.append(not NO_ALLELE.issuperset(record.ALT))
    sites = pd.DataFrame(
        {
            "chromosome": pd.Categorical.from_codes(np.asarray(chromosomes), list(names)),
            "position": np.asarray(positions),
        }
    )[np.frombuffer(varies, bool)]
    counts = Counter({"sites": len(positions)} | dict.fromkeys(_COUNTS, 0))

    def read(variants: np.ndarray, people: np.ndarray) -> Iterator[Site]:
        wanted = np.zeros(variants[-1] + 1, bool)
        wanted[variants] = True
        for is_wanted, record in zip(wanted, _records(path), strict=False):
            if is_wanted:
                yield _site(path, record, people, counts)

    return Calls(samples, sites, read, counts)


def _require_its_end(path: Path) -> None:
    """htslib only warns of a bgzip file that stops between two blocks."""
    with path.open("rb") as file:
        if file.read(16)[12:] == _BGZIP_END[12:16]:
            file.seek(max(path.stat().st_size - len(_BGZIP_END), 0))
            if file.read() != _BGZIP_END:
                raise InputError(f"{path} is cut off: it lacks bgzip's mark of the end.")


def _site(path: Path, record: Any, people: np.ndarray, counts: Counter[str]) -> Site:
    place = f"{path}, at {record.CHROM}:{record.POS}"
    try:  # asking a lazy record for its FORMAT would crash the process
        first, *others, phased = record.genotype.array()[people].T
    except Exception as error:
        raise InputError(f"{place}: there is no GT field. Dosages are not read.") from error
    if any((allele != _ABSENT).any() for allele in others[1:]):
        raise InputError(f"{place}: a call has over two alleles. Polyploids are not read.")
    second = others[0] if others else np.full_like(first, _ABSENT)
    haploid = second == _ABSENT
    second = np.where(haploid, first, second)
    if max(first.max(), second.max()) > len(record.ALT):
        raise InputError(f"{place}: a call names an allele that ALT does not list.")
    known = (first >= 0) & (second >= 0)
    alternatives = [allele for allele in record.ALT if allele not in NO_ALLELE]
    counts["multi_allelic_sites"] += len(alternatives) > 1
    counts["sites_failing_filter"] += record.FILTER is not None
    counts["haploid_calls"] += int(np.count_nonzero(known & haploid))
    counts["phased_calls"] += int(np.count_nonzero(known & ~haploid & (phased > 0)))
    counts["half_missing_calls"] += int(np.count_nonzero((first < 0) != (second < 0)))
    copies = (first > 0).astype(np.int8) + (second > 0)
    return Site(record.REF, ",".join(alternatives), np.where(known, copies, MISSING))


def _open(path: Path, **options: Any) -> Any:
    try:
        return VCF(str(path), lazy=True, **options)
    except Exception as error:  # cyvcf2 raises no narrower kind
        raise InputError(
            f"{path} is not VCF or BCF, or its header is damaged. The header starts with "
            "##fileformat, after no byte-order mark, and ends with a #CHROM line that names each "
            "person once, between tabs."
        ) from error


def _records(path: Path, **options: Any) -> Iterator[Any]:
    number = 0
    with closing(_open(path, **options)) as file:
        try:
            for record in file:
                number += 1
                yield record
        except Exception as error:
            problem = f"is cut off or damaged at record {number + 1:,}, or has a blank line there"
            raise InputError(f"{path} {problem}.") from error
