"""Reads transcription starts from BED, GTF or GFF3."""

import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import pandas as pd

from poolbench.data.bed import intervals
from poolbench.data.relations import chromosome_name
from poolbench.errors import InputError
from poolbench.text import LINES_ABOVE_A_HEADER, at_line, lines

STRANDS = ["+", "-"]
_COLUMNS = ["gene", "name", "chromosome", "first", "last", "strand"]  # counted from 1
_FEATURE = re.compile(
    r"([^#\t][^\t]*)\t[^\t]*\t([^\t]*[a-zA-Z][^\t]*)\t(\d+)\t(\d+)\t[^\t]*\t(.)\t"
)


def read_genes(path: Path) -> tuple[pd.DataFrame, dict[str, int]]:
    """Each distinct `gene`, `name`, `chromosome`, `strand` and `start`, and what was dropped."""
    is_gtf = any(_FEATURE.match(line) for _, line in islice(lines(path), LINES_ABOVE_A_HEADER))
    genes = _from_gtf(path) if is_gtf else pd.DataFrame(_from_bed(path), columns=_COLUMNS)
    stranded = genes[genes["strand"].isin(STRANDS)]
    if stranded.empty:
        raise InputError(
            f"{path} gives no gene a strand, which says where its transcription starts. "
            "BED has + or - in column 6."
        )
    starts = stranded["first"].where(stranded["strand"] == "+", stranded["last"])
    distinct = stranded.drop(columns=["first", "last"]).assign(start=starts).drop_duplicates()
    return distinct, {
        "read": len(genes),
        "dropped_without_strand": len(genes) - len(stranded),
        "repeated_starts": len(stranded) - len(distinct),
    }


def _from_bed(path: Path) -> Iterator[tuple]:
    for _, chromosome, start, end, (_, _, _, *rest) in intervals(path):
        strand = next((field for field in rest[2::-1] if field in STRANDS), ".")
        gene = rest[0] if rest and rest[0] not in {*STRANDS, ".", ""} else f"{chromosome}:{start}"
        yield gene, gene, chromosome, start + 1, max(end, start + 1), strand


def _from_gtf(path: Path) -> pd.DataFrame:
    """A gene spans all of its features, as some files list exons only."""
    spans: dict[tuple[str, str, str], tuple[str, int, int]] = {}
    begun = False
    for number, line in lines(path):
        if line.startswith("##FASTA"):
            break
        if not (feature := _FEATURE.match(line)):
            if begun and not line.startswith("#"):
                raise at_line(path, number, "expected GTF's nine columns, between tabs.")
            continue
        begun, (chromosome, kind, first, last, strand) = True, feature.groups()
        gene = _attribute(line, "gene_id") or (kind.endswith("gene") and _attribute(line, "ID"))
        if gene:
            key = gene, chromosome, strand
            name, low, high = spans.get(key) or (
                _attribute(line, "gene_name|gene|Name") or gene,
                int(first),
                int(last),
            )
            spans[key] = name, min(low, int(first)), max(high, int(last))
    if not spans:
        raise InputError(f"{path} has no feature with a gene_id.")
    rows = [
        (gene, name, chromosome_name(chromosome), first, last, strand)
        for (gene, chromosome, strand), (name, first, last) in spans.items()
    ]
    return pd.DataFrame(rows, columns=_COLUMNS)


def _attribute(line: str, keys: str) -> str | None:
    found = re.search(rf'[\t;][ "]*(?:{keys})[ =]+"*([^";\r\n]+)', line)
    return found[1].strip() if found else None
