"""The motifs of all the models of one data set: named by JASPAR, and scored against any planted."""

import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from poolbench import store
from poolbench.analysis.tables import RUN
from poolbench.data.dataset import Dataset
from poolbench.data.jaspar import Known
from poolbench.data.matrices import bits, consensus
from poolbench.motifs.kernels import Learned, learned_motifs, sample_rows
from poolbench.motifs.tomtom import among_decoys, compare

LUCK = 0.01  # the chance that any of a model's kernels stands out from the decoys by accident
KERNEL_COLUMNS = [
    *RUN,
    *["rank", "kernel", "class", "auc", "sites", "bits", "consensus"],
    *["jaspar_id", "jaspar_name", "jaspar_family", "e_value", "motif", "protocol"],
]
RECOVERY_COLUMNS = [*RUN, "planted", "e_value", "motif", "offset", "strand"]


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
    rows, decoyed = sample_rows(data), {name: among_decoys(m) for name, m in planted.items()}
    kernels, recovery, motifs = [], [], {}
    for number, run in enumerate((run for run in runs if "model_path" in run), start=1):
        model = {key: run[key] for key in RUN}
        learned = learned_motifs(data, rows, *_first_layer(Path(run["model_path"])))
        stem = re.sub(r"\s", "_", f"m{number}_{run['pooling']}_{run['kernels']}_seed{run['seed']}")
        by_id = {f"{stem}_kernel{each.kernel}": each for each in learned}
        matches = {name: _closest(by_id, targets, known) for name, targets in decoyed.items()}
        recovery += [model | {"planted": name} | match for name, match in matches.items()]
        matched = {match.get("motif") for match in matches.values()}
        listed = {id: rank for rank, id in enumerate(by_id, 1) if rank <= top or id in matched}
        named = _best_known([by_id[id].motif for id in listed], known)
        for (id, rank), (match, e_value) in zip(listed.items(), named, strict=True):
            kernel, label, auc, sites, motif = by_id[id]
            facts = [kernel, label, auc, sites, bits(motif).sum().round(2), consensus(motif)]
            kernels.append([*model.values(), rank, *facts, *match[:3], e_value, id, data.protocol])
            motifs[f"{id} {match.name}"] = motif, sites
    return Survey(
        pd.DataFrame(kernels, columns=KERNEL_COLUMNS),
        pd.DataFrame(recovery, columns=RECOVERY_COLUMNS).astype({"offset": "Int64"}),
        motifs,
    )


def _closest(
    by_id: Mapping[str, Learned], decoyed: list[np.ndarray], known: Sequence[Known]
) -> dict[str, Any]:
    """The kernel that best matches a planted motif, which is the first of `decoyed`."""
    if not by_id:
        return {"e_value": len(known) + 1}  # that of a p-value of 1
    queries = [each.motif for each in by_id.values()]
    e_values, offsets, reverse = (
        part[:, 0] for part in compare(queries, [decoyed[0], *(each.motif for each in known)])
    )
    by_luck = compare(queries, decoyed).e_values[:, 0]
    stands_out = by_luck / len(decoyed) * len(queries) < LUCK
    e_values = np.where(stands_out, e_values, np.maximum(e_values, by_luck))
    best = e_values.argmin()
    place = {"offset": offsets[best], "strand": "reverse" if reverse[best] else "forward"}
    return {"e_value": e_values[best], "motif": list(by_id)[best]} | place


def _best_known(queries: list[np.ndarray], known: Sequence[Known]) -> list[tuple[Known, float]]:
    if not queries:
        return []
    e_values = compare(queries, [each.motif for each in known]).e_values
    return [(known[row.argmin()], row.min()) for row in e_values]


def _first_layer(model: Path) -> tuple[np.ndarray, np.ndarray, int, float]:
    """Kernel, bias, strands, and the score above which the activation is positive."""
    settings = store.settings(model.parent)
    floor = -np.inf if settings["activation"] == "exponential" else 0
    return *store.first_layer(model.parent), 2 if settings.get("strands") == "both" else 1, floor
