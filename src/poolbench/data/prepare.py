"""Reads, splits, encodes and audits one data set."""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from poolbench.config.datasets import (
    LEAKING,
    Bold,
    Definition,
    Fasta,
    Peaks,
    Simulated,
    SimulatedBarcodes,
    Table,
    TrainAndTestFiles,
)
from poolbench.config.settings import Balance
from poolbench.config.source import Split
from poolbench.data.audit import audit
from poolbench.data.balance import balance
from poolbench.data.dataset import SPLITS, TEST, TRAIN, Dataset
from poolbench.data.records import Records, place
from poolbench.data.relations import groups, relations
from poolbench.data.sequences import MOST_BASES, Sequences
from poolbench.data.split import at_random, on_test_chromosomes, split
from poolbench.errors import InputError


class Prepared(NamedTuple):
    dataset: Dataset
    splits: pd.DataFrame
    audit: dict[str, Any]


def prepare(source: Definition) -> Prepared:
    table, classes, notes, length, align_to = _records(source)
    table = _long_enough(table, source, notes)
    extremes = _extremes(table)
    sequences, labels = Sequences.join(table["codes"].tolist()), table["label"].to_numpy()
    unsplit = np.full(len(table), TRAIN)
    dataset = Dataset(
        sequences,
        labels,
        unsplit,
        classes,
        [],
        length or sequences.longest,
        np.ones(len(classes)),
        align_to,
        shuffles=np.flatnonzero(table.get("shuffled", False)),
        framed=bool(length),
    )
    related = relations(table, source.split.group_by, framed=bool(length))
    if source.leaks:
        dataset, ids, notes["smote_before_split"] = _smote_then_split(dataset, table, source.split)
        related = related.reindex(ids.index)
    else:
        own_test = source.keeps_its_test_set
        dataset = replace(dataset, splits=split(table, related, source.split, own_test))
        ids = table["id"]
    test = dataset.splits == TEST
    dataset = replace(dataset, test_ids=ids[test].tolist(), test_groups=groups(related[test]))

    report: dict[str, Any] = {"format": source.format, "protocol": dataset.protocol} | notes
    report |= audit(dataset, related, ids)
    report["length"] |= extremes
    _check_usable(report, source)
    if source.split.test_chromosomes:
        elsewhere = test & ~on_test_chromosomes(table, source.split)
        report["test_records_off_test_chromosomes"] = int(elsewhere.sum())
    if isinstance(source, Simulated):
        from poolbench.data.simulate import auc_ceiling

        report["test_auc_ceiling"] = auc_ceiling(
            source, table["codes"][test].tolist(), labels[test]
        )
    return Prepared(dataset, listing(dataset, ids), report)


def listing(dataset: Dataset, ids: pd.Series) -> pd.DataFrame:
    return ids.to_frame("id").assign(
        label=np.array(dataset.classes, object)[dataset.labels],
        split=np.array(SPLITS, object)[dataset.splits],
        **dataset.warning,
    )


def _records(source: Definition) -> Records:
    # Each is imported only when needed: their libraries take longer to load than most files.
    if isinstance(source, TrainAndTestFiles):
        from poolbench.data.chipseq import read_chipseq

        return read_chipseq(source)
    if isinstance(source, Peaks):
        from poolbench.data.peaks import read_peaks

        return read_peaks(source)
    if isinstance(source, Bold):
        from poolbench.data.bold import read_bold

        return read_bold(source)
    if isinstance(source, Fasta | Table):
        from poolbench.data.labelled import read_fasta, read_labelled_table

        return read_fasta(source) if isinstance(source, Fasta) else read_labelled_table(source)
    if isinstance(source, Simulated):
        from poolbench.data.simulate import simulate

        return simulate(source)
    from poolbench.data.simulate_barcodes import simulate_barcodes

    assert isinstance(source, SimulatedBarcodes)
    return simulate_barcodes(source)


def _long_enough(table: pd.DataFrame, source: Definition, notes: dict[str, Any]) -> pd.DataFrame:
    if source.min_length == 1:
        return table
    short = table["codes"].map(len) < source.min_length
    notes["below_min_length"] = int(short.sum())
    if table["label"][~short].nunique() < 2:
        raise InputError(
            f"fewer than two classes have records of {source.min_length:,} bases or more."
        )
    return table[~short].reset_index(drop=True)


def _extremes(table: pd.DataFrame) -> dict[str, Any]:
    """The lengths as written, with any unknown bases at the end."""
    lengths = np.fromiter(map(len, table["codes"].tolist()), int)
    if lengths.sum() > MOST_BASES:
        raise InputError(f"it has {lengths.sum():,} bases, and the limit is {MOST_BASES:,}.")
    shortest, longest = (place(table.iloc[row]) for row in (lengths.argmin(), lengths.argmax()))
    return {"min": int(lengths.min()), "shortest": shortest, "longest": longest}


def _smote_then_split(
    dataset: Dataset, table: pd.DataFrame, settings: Split
) -> tuple[Dataset, pd.Series, dict[str, Any]]:
    """The protocol of Coronel et al. 2024, in which test records shape the training set."""
    lifted, report = balance(dataset, Balance(name="smote"))
    made = pd.Series([f"synthetic_{n + 1}" for n in range(report["records_added"])], dtype=str)
    splits = at_random(len(lifted.labels), settings)
    counts = np.bincount(splits[len(table) :], minlength=len(SPLITS)).tolist()
    summary = {
        "lifted_to": report["lifted_to"],
        "synthetic": dict(zip(SPLITS, counts, strict=True)),
    }
    ids = pd.concat([table["id"], made], ignore_index=True)
    return replace(lifted, splits=splits, protocol=LEAKING), ids, summary


def _check_usable(report: dict[str, Any], source: Definition) -> None:
    if not any(report["splits"]["test"].values()) and not source.split.fractions[TEST]:
        raise InputError("split.fractions gives the test split no share. Give all three.")
    for name, counts in report["splits"].items():
        if not any(counts.values()):
            raise InputError(
                f"the {name} split is empty, as related records stay together. Add records that "
                "are not copies of each other, or change the `split` settings."
            )
    learned = {name for name, count in report["splits"]["train"].items() if count}
    if len(learned) < 2:
        raise InputError(f"the training records have only the class {learned.pop()!r}.")
    for name, counts in report["splits"].items():
        unseen = {c: n for c, n in counts.items() if n and c not in learned}
        if 2 * sum(unseen.values()) >= sum(counts.values()):
            raise InputError(
                f"half or more of the {name} records have labels that training lacks, such as "
                f"{min(unseen)!r}. Spell the labels alike in all files."
            )
    seen = sum(report["leaks"][f"test_in_{split}"]["same_sequence"] for split in SPLITS[:2])
    if seen >= sum(report["splits"]["test"].values()) and not source.leaks:
        raise InputError("every test sequence is also in the training data. Check the two paths.")
