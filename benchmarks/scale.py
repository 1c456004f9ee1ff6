"""Time the planning and the analysis of a study of ENCODE's size, on generated results."""

import argparse
import contextlib
from pathlib import Path

import numpy as np
from commands import project, timed

from poolbench.analysis.metrics import METRICS
from poolbench.analysis.tables import CURVES
from poolbench.config.bundles import bundles
from poolbench.config.datasets import Simulated
from poolbench.config.load import project_settings
from poolbench.data.prepare import prepare
from poolbench.files import write_json
from poolbench.pooling.registry import methods

EPOCHS = 20


def generated_run(rng, dataset, level, label, cell):
    score = level - 0.1 / cell.kernels**0.5 - 0.001 * len(label) + rng.normal(0, 0.008)
    curves = (score - 0.2 / np.arange(1, EPOCHS + 1)).round(5).tolist()
    run = cell.model_dump(include={"model", "options", "kernels", "seed"})
    return run | {
        "dataset": dataset,
        "pooling": label,
        "learning_rate": cell.training.learning_rate,
        "status": "ok",
        "validation": dict.fromkeys(METRICS, score),
        "test": dict.fromkeys(METRICS, score),
        "confusion": [[a, b, 400 if a == b else 90] for a in "01" for b in "01"],
        "classes": 2,
        "protocol": "standard",
        "parameters": 98 * cell.kernels + 1,
        "epochs": EPOCHS,
        "train_seconds": cell.kernels * len(label) / 30,
        "model_path": f"results/models/{dataset}/{cell.seed}/model.keras",
        "history": {"epoch": list(range(1, EPOCHS + 1))} | dict.fromkeys(CURVES, curves),
    }


def generate():
    (experiment,), rng = project_settings().experiments, np.random.default_rng(0)
    audit, dealt = prepare(Simulated(motifs="long", length=40)).audit, bundles(experiment)
    for dataset in experiment.datasets:
        own, runs = Path("results/datasets", dataset), Path("results/study/bundles", dataset)
        for folder in own, runs:
            folder.mkdir(parents=True)
        write_json(own / "audit.json", audit)
        level = rng.uniform(0.7, 0.97)
        for name, bundle in dealt.items():
            pairs = zip(bundle.labels, bundle.cells, strict=True)
            found = [generated_run(rng, dataset, level, *pair) for pair in pairs]
            write_json(runs / f"{name}.json", found, indent=None)
    Path("results/study/bundles/.checked").touch()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a new one, which will hold the report")
    parser.add_argument("--datasets", type=int, default=690)
    parser.add_argument("--methods", type=int, default=4)
    parser.add_argument("--seeds", type=int, default=5)
    arguments = parser.parse_args()
    names = [f"wgEncodeAwgTfbsMadeUp{number}UniPk" for number in range(arguments.datasets)]
    pooling = [*dict.fromkeys(["max", "expectation", "average", "hsp", *methods()])]
    experiment = {"pooling": pooling[: arguments.methods], "kernels": [8, 16, 32, 64, 128]}
    experiment["seeds"] = list(range(arguments.seeds))
    datasets = {"encode": {"format": "zeng", "encode": names}}

    fresh = project(arguments.folder / "fresh", datasets, experiment)
    print("Dry run:", timed("snakemake", "--dry-run", cwd=fresh), flush=True)
    done = project(arguments.folder / "done", datasets, experiment | {"motifs": False})
    with contextlib.chdir(done):
        generate()
    rules = "--allowed-rules", "collect", "figures_1", "report"
    print("Tables, tests and report:", timed("snakemake", "results/report.html", *rules, cwd=done))


if __name__ == "__main__":
    main()
