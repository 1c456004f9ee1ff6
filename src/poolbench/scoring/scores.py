"""Runs a stored model over a stream of records."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from poolbench import store
from poolbench.analysis.metrics import guesses, probabilities
from poolbench.config.models import reads_fixed_positions
from poolbench.errors import InputError
from poolbench.scoring.inputs import Block, dna_blocks, named_sequences


def scores(
    model: Path,
    records: Path | Iterable[str],
    sequence: str | None = None,
    id: str | None = None,
    plugins: Iterable[str | Path] = (),
    threads: int = 1,
) -> Iterator[pd.DataFrame]:
    """In blocks. `model` is a stored model's file or folder."""
    folder = model if model.is_dir() else model.parent
    if not model.exists() or not (folder / store.MANIFEST).exists():
        raise InputError(f"{model} is not a model in its folder. runs.tsv lists each model_path.")
    stored, counts = store.settings(folder), Counter[str]()
    if stored["plugin"] and not (plugins := list(plugins)):
        own = folder / Path(stored["plugin"]).name
        raise InputError(
            f"this model runs a plug-in's code. If you trust it, name it: --plugin {own}"
        )
    blocks: Iterable[Block]
    if "variants" in stored:
        from poolbench.scoring.people import people_at

        if not isinstance(records, Path):
            raise InputError("this model reads genotypes. Name a VCF, BCF or PLINK file.")
        blocks = [people_at(records, stored["variants"], counts)]
    else:
        if isinstance(records, Path):
            named = named_sequences(records, sequence, id)
        else:
            named = (("", text) for text in records)
        fixed = reads_fixed_positions(stored["model"], stored["options"]["window"])
        blocks = dna_blocks(named, stored, fixed, counts)

    run = None
    for ids, inputs in blocks:
        run = run or _runner(folder, plugins, inputs, threads)
        chances, classes = probabilities(run(inputs)), stored["classes"]
        table = pd.DataFrame(chances, columns=[f"p_{c}" for c in classes[-chances.shape[1] :]])
        table.insert(0, "prediction", np.array(classes, object)[guesses(chances)])
        if (blank := getattr(inputs, "lengths", np.ones(1)) == 0).any():
            counts["without a known base, and got no score"] += int(blank.sum())
            table.loc[blank] = np.nan
        table.insert(0, "id", ids)
        yield table
    if run is None:
        raise InputError(
            f"{records if isinstance(records, Path) else 'the list'} has no sequences."
        )
    for what, count in (+counts).items():
        warnings.warn(f"{count:,} records were {what}.", stacklevel=2)


def _runner(
    folder: Path, plugins: Iterable[str | Path], first: Any, threads: int
) -> Callable[[Any], np.ndarray]:
    """From a block's inputs to its logits."""
    from poolbench.models import load
    from poolbench.training.step import parameters_of, stack
    from poolbench.training.trainer import engine_for, predict

    model = load(folder / store.MODEL, plugins)
    engine = engine_for(model, first)
    of_rows = partial(predict, engine, stack([parameters_of(model)]))
    of_rows(np.arange(1))  # compiles, which threads should not race to do

    def run(inputs: Any) -> np.ndarray:
        engine.load(inputs)
        parts = np.array_split(np.arange(len(inputs)), min(threads, len(inputs) // 512 + 1))
        with ThreadPoolExecutor(threads) as pool:
            return np.concatenate(list(pool.map(of_rows, parts)), axis=1)[0]

    return run
