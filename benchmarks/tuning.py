"""Validation AUCs of variants of the tuned recipe. Test records are never scored.

    python benchmarks/tuning.py benchmarks/tuning.yaml '{}' '{kernel_length: 15}' ...

The config's experiments name the data sets. Each variant holds an experiment's keys, and has
expectation pooling unless it says otherwise. A cell of the output is `AUC/best epoch`.
"""

import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import yaml

from poolbench.config.cells import cells
from poolbench.config.load import load_settings
from poolbench.config.settings import Experiment
from poolbench.data.dataset import TEST, VALIDATION
from poolbench.data.prepare import prepare
from poolbench.training import runtime


def without_test(data):
    """With the first validation records standing in for the test set."""
    splits = np.where(data.splits == TEST, TEST + 1, data.splits)
    splits[data.rows(VALIDATION)[:2]] = TEST
    return replace(data, splits=splits, test_ids=["first", "second"])


def main(config, *variants):
    device = runtime.configure(threads=1)
    from poolbench.training.cell import CellTrainer

    sources = load_settings(yaml.safe_load(Path(config).read_bytes())).used_datasets
    trainers = [CellTrainer(without_test(prepare(s).dataset), device) for s in sources.values()]
    print("mean", "loss", *sources, "seconds", "variant", sep="\t")
    for variant in variants:
        settings = {"pooling": "expectation", "seeds": [1]} | yaml.safe_load(variant)
        experiment = Experiment(name="tuning", datasets="all", recipe="tuned", **settings)
        for _, cell in cells(experiment):
            results = [train([cell])[0].result for train in trainers]
            means = [np.mean([r["validation"][key] for r in results]) for key in ("auc", "loss")]
            each = [f"{r['validation']['auc']:.3f}/{r['best_epoch']}" for r in results]
            seconds = round(sum(r["train_seconds"] for r in results))
            print(*(f"{mean:.4f}" for mean in means), *each, seconds, variant, sep="\t", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
