"""The motifs of all the models of one data set: named by JASPAR, and scored against any planted."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from poolbench.data.dataset import Dataset
from poolbench.motifs.jaspar import Known
from poolbench.motifs.kernels import learned_motifs, sample_rows
from poolbench.motifs.matrices import bits, consensus
from poolbench.motifs.tomtom import compare
from poolbench.training import store

MODEL = ["dataset", "pooling", "kernels", "seed"]
KERNEL_COLUMNS = [
    *MODEL,
    *["rank", "kernel", "class", "auc", "sites", "bits", "consensus"],
    *["jaspar_id", "jaspar_name", "jaspar_family", "e_value", "motif", "protocol"],
]
RECOVERY_COLUMNS = [*MODEL, "planted", "e_value", "motif", "offset", "strand"]


class Survey(NamedTuple):
    kernels: pd.DataFrame
    recovery: pd.DataFrame
    motifs: dict[str, tuple[np.ndarray, int]]  # for `write_meme`


def survey(
    runs: Iterable[dict[str, Any]],
    data: Dataset,
    known: Sequence[Known],
    planted: Mapping[str, np.ndarray],
    top: int,
) -> Survey:
    """Lists each model's `top` kernels, and its best match to each planted motif."""
    rows, targets = sample_rows(data), [each.motif for each in known] + list(planted.values())
    kernels, recovery, motifs = [], [], {}
    for number, run in enumerate((run for run in runs if "model_path" in run), start=1):
        model = {key: run[key] for key in MODEL}
        learned = learned_motifs(data, rows, *_first_layer(Path(run["model_path"])))
        learned = learned if planted else learned[:top]
        if not learned:  # as if no kernel were like any target
            recovery += [model | {"planted": name, "e_value": len(targets)} for name in planted]
            continue
        matches = compare([each.motif for each in learned], targets)
        label = re.sub(r"\s", "_", f"m{number}_{run['pooling']}_{run['kernels']}_seed{run['seed']}")
        ids = [f"{label}_kernel{each.kernel}" for each in learned]
        closest = matches.e_values[:, len(known) :].argmin(axis=0)
        for target, (name, i) in enumerate(zip(planted, closest, strict=True), start=len(known)):
            e_value, offset, reverse = (part[i, target] for part in matches)
            place = {
                "motif": ids[i],
                "offset": offset,
                "strand": "reverse" if reverse else "forward",
            }
            recovery.append(model | {"planted": name, "e_value": e_value} | place)
        for i in sorted({*range(min(top, len(learned))), *closest}):
            (kernel, label, auc, sites, motif), e_values = learned[i], matches.e_values[i]
            match = known[best := e_values[: len(known)].argmin()]
            facts = [kernel, label, auc, sites, bits(motif).sum().round(2), consensus(motif)]
            named = [match.id, match.name, match.family, e_values[best], ids[i], data.protocol]
            kernels.append([*model.values(), i + 1, *facts, *named])
            motifs[f"{ids[i]} {match.name}"] = motif, sites
    return Survey(
        pd.DataFrame(kernels, columns=KERNEL_COLUMNS),
        pd.DataFrame(recovery, columns=RECOVERY_COLUMNS).astype({"offset": "Int64"}),
        motifs,
    )


def _first_layer(model: Path) -> tuple[np.ndarray, np.ndarray, int, float]:
    """Kernel, bias, strands, and the score above which the activation is positive."""
    settings = store.settings(model.parent)
    floor = -np.inf if settings["activation"] == "exponential" else 0
    return *store.first_layer(model.parent), 2 if settings.get("strands") == "both" else 1, floor
