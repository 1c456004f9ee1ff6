"""Reads people's labels, and joins them to the genotypes by id."""

from typing import Any

import numpy as np
import pandas as pd

from poolbench.config.cohorts import Genotypes
from poolbench.data.labels import NO_LABEL, as_spelt, in_order, key, one_spelling, unlabelled
from poolbench.errors import InputError
from poolbench.genotypes.plink import read_fam
from poolbench.text import MissingColumns, columns, plain

MOST_CLASSES = 100
_ID = ["iid", "id", "sample", "sample_id", "sample_name", "individual", "individual_id"]
_LABEL = ["status", "label", "phenotype", "pheno", "pheno1", "class"]


def read_phenotypes(
    source: Genotypes, samples: list[str]
) -> tuple[pd.DataFrame, list[str], dict[str, Any]]:
    """The people who have genotypes and a label, the classes, and counts for the audit.

    People are in order of `id`, with their `column` among `samples`, their `label` as an index
    into the classes, and any `batch` and `group`.
    """
    path, table = source.phenotypes or source.plink[2], _table(source)
    table = table.assign(label=one_spelling(table["label"]))
    if "batch" in table:
        table["batch"] = one_spelling(table["batch"])
    labelled = table[~_missing(table["label"], source.classes) & (table["id"] != "")]
    if labelled.empty:
        raise InputError(f"{path} gives nobody a label.")
    distinct = labelled.drop_duplicates()
    if len(twice := distinct["id"][distinct["id"].duplicated()]):
        raise InputError(f"{path} has rows that disagree about {twice.iloc[0]!r}.")
    people = distinct.assign(column=_columns(distinct["id"], samples)).query("column >= 0")
    if people.empty:
        raise InputError(
            f"no id in {path}, such as {distinct['id'].iloc[0]!r}, is in {source.path}, which has "
            f"ids such as {samples[0]!r}. `sample` names the column of ids."
        )
    people = people.assign(id=np.take(samples, people["column"])).sort_values("id")
    classes = _classes(people["label"], source.classes)
    labels = pd.Index(classes).get_indexer(people["label"])
    notes = {
        "read": len(table),
        "dropped_without_label": len(table) - len(labelled),
        "dropped_without_genotypes": len(distinct) - len(people),
        "dropped_in_other_classes": int(np.sum(labels < 0)),
        "genotyped_without_label": len(samples) - len(people),
    }
    return people.assign(label=labels)[labels >= 0].reset_index(drop=True), classes, notes


def _missing(labels: pd.Series, classes: list[str]) -> pd.Series:
    """`none` can be a grade, and `-` the opposite of `+`."""
    keys, marks = labels.map(key), {*NO_LABEL, "-9", "-"} - {"none"}
    if (keys == "+").any():
        marks.remove("-")
    return (keys.isin(marks) | unlabelled(labels)) & ~keys.isin(list(map(key, classes)))


def _table(source: Genotypes) -> pd.DataFrame:
    group_by = source.split.group_by
    if source.phenotypes is None:
        fam = pd.DataFrame(read_fam(source.plink[2]))
        if group_by and plain(group_by) != "fid":
            raise InputError(f"a .fam file can be grouped by FID, but has no {group_by!r}.")
        labels = fam[5].mask(fam[5] == "0", "")  # PLINK's other mark of a missing one
        return pd.DataFrame(
            {"id": fam[1], "label": labels}
            | ({"group": fam[0].replace("0", "")} if group_by else {})
        )
    named = {"id": source.sample, "label": source.label, "batch": source.batch, "group": group_by}
    required = {"id": _ID, "label": _LABEL} | {k: [name] for k, name in named.items() if name}
    try:
        rows = columns(source.phenotypes, required, {"batch": required.get("batch", ["batch"])})
        return pd.DataFrame([row for _, row in rows] or {"id": [], "label": []}, dtype=str)
    except MissingColumns as error:
        keys = {"id": "sample", "group": "split.group_by"}
        lacking = [f"{required[k][0]!r} (see `{keys.get(k, k)}`)" for k in error.keys]
        raise InputError(f"{source.phenotypes} has no column {' or '.join(lacking)}.") from None


def _columns(ids: pd.Series, samples: list[str]) -> np.ndarray:
    """Where each id is among the samples, or -1. Letter case counts only if it tells two apart."""
    wanted, present = pd.Index(ids), pd.Index(samples)
    if wanted.str.casefold().is_unique and present.str.casefold().is_unique:
        wanted, present = wanted.str.casefold(), present.str.casefold()
    if len(twice := wanted.intersection(present[present.duplicated()])):
        raise InputError(f"several people in the genotypes have the id {twice[0]!r}.")
    places = pd.Series(np.arange(len(present)), present)
    return places[~present.duplicated()].reindex(wanted, fill_value=-1).to_numpy()


def _classes(labels: pd.Series, given: list[str]) -> list[str]:
    names = list(labels.unique())
    if given:
        return as_spelt(given, names)
    if len(names) == 1:
        hint = "; in a .fam file, 0 is missing, 1 a control and 2 a case" * (names == ["1"])
        raise InputError(f"everyone has the label {names[0]!r}. It takes two classes{hint}.")
    if len(names) > min(MOST_CLASSES, len(labels) / 3):
        raise InputError(
            f"{len(labels):,} people have {len(names):,} different labels. They must be classes, "
            "such as case and control, not measurements."
        )
    if set(names) == {"0", "1", "2"}:
        raise InputError(
            "the labels are 0, 1 and 2. If 0 means unknown, as in PLINK, set `classes: [1, 2]`. "
            "Otherwise set `classes: [0, 1, 2]`."
        )
    if (sizes := labels.value_counts()).min() < 3:
        raise InputError(
            f"the label {sizes.idxmin()!r} has only {sizes.min()} of the 3 people that a class "
            "needs. Mend it, or list the `classes`."
        )
    return in_order(names)
