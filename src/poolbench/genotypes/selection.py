"""Keeps each chromosome's best promoters, and makes their windows a data set."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from poolbench.config.cohorts import Screening
from poolbench.data.audit import audit
from poolbench.data.dataset import TEST, Dataset
from poolbench.data.prepare import Prepared, listing
from poolbench.genotypes.cohort import Cohort
from poolbench.genotypes.gather import relatives

_FIRST = ["gene", "chromosome", "score", "selected"]


def promoters_table(
    promoters: pd.DataFrame, scores: Sequence[dict[str, float]], screening: Screening
) -> pd.DataFrame:
    """`scores` has each promoter's, in order. The score that does not rank them breaks ties."""
    table = promoters.join(pd.DataFrame(scores))
    table = table.assign(score=table[screening.score])
    ranked = table.sort_values(["score", "auc", "accuracy"], ascending=False, kind="stable")
    table["rank"] = ranked.groupby("chromosome").cumcount() + 1
    table["strand"] = table["strand"].map({"+": "plus", "-": "minus"})  # as + starts a formula
    table["selected"] = table["rank"] <= screening.keep
    return table[[*_FIRST, *table.columns.drop(_FIRST)]]


def prepare_cohort(cohort: Cohort, promoters: pd.DataFrame) -> Prepared:
    people, selected = cohort.people, promoters["selected"]
    calls, variants = zip(*cohort.windows(np.flatnonzero(selected)), strict=True)
    inputs = np.hstack(calls)[:, :, None]
    dataset = Dataset(
        inputs,
        people["label"].to_numpy(),
        people["split"].to_numpy(),
        cohort.classes,
        people["id"][people["split"] == TEST].tolist(),
        inputs.shape[1],
        np.ones(len(cohort.classes)),
        variants=[name for window in variants for name in window],
        batches=people["batch"].tolist() if "batch" in people else None,
        test_groups=relatives(people[people["split"] == TEST]),
    )
    report: dict[str, Any] = cohort.notes | {"protocol": dataset.protocol}
    related = people[["sequence", "family"]].assign(locus=people.index)
    report |= audit(dataset, related, people["id"])
    report["promoters"] = {
        "screened": len(promoters),
        "diverged": int(promoters["diverged"].sum()),
        "selected": int(selected.sum()),
    }
    if "causal" in promoters:
        report["promoters"]["causal"] = int(promoters["causal"].sum())
        report["promoters"]["causal_selected"] = int((promoters["causal"] & selected).sum())
    if dataset.batches:
        labels = np.take(cohort.classes, dataset.labels)
        report["batches"] = pd.crosstab(people["batch"], labels).to_dict("index")
    return Prepared(dataset, listing(dataset, people["id"]), report)
