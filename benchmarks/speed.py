"""Time whole commands beside their peers, and print the table of docs/performance.md.

Needs Linux and the benchmark extra. All of it takes about 80 minutes on two cores.
"""

import argparse
import os
import tempfile
from itertools import product
from pathlib import Path

import numpy as np
import yaml
from commands import project, timed

from poolbench.config.cells import cells
from poolbench.config.costs import seconds_per_base
from poolbench.config.load import CONFIG_FILE, load_settings
from poolbench.files import read_json, read_table, write_json
from poolbench.pooling.registry import methods
from poolbench.project import init

KERAS = [{"library": "keras", "xla": x, "onednn": o} for x, o in product([False, True], repeat=2)]
PEERS = KERAS + [{"library": "torch", "onednn": onednn} for onednn in (False, True)]
RUNS, DATA = "results/study/runs.tsv", "results/datasets/data"
GRID = {"pooling": ["max", "expectation"], "kernels": [8, 16, 32, 64, 128], "seeds": [1, 2, 3]}
CORES = len(os.sched_getaffinity(0))


def row(work, ours, theirs, note=""):
    ratio = theirs.seconds / ours.seconds
    print(
        f"| {work} | {ours.seconds:.1f} | {theirs.seconds:.1f} | {ratio:.1f}x | {note} |",
        flush=True,
    )


def study(scratch, datasets, epochs, **experiment):
    experiment |= {"training": {"epochs": epochs, "patience": None}}
    if "model" not in experiment:
        experiment["motifs"] = False
    return project(Path(tempfile.mkdtemp(dir=scratch)), datasets, experiment)


def peer(module, folder, **task):
    write_json(folder / "task.json", task)
    cost = timed("python", "-m", f"peers.{module}", "task.json", "answer.json", cwd=folder)
    return cost, read_json(folder / "answer.json")


def cells_of(folder):
    """The longest first, so that the peer's cores finish together."""
    (experiment,) = load_settings(yaml.safe_load((folder / CONFIG_FILE).read_bytes())).experiments
    return sorted((cell for _, cell in cells(experiment)), key=seconds_per_base, reverse=True)


def race(studies, data="encoded.npz", untimed=None):
    """Each study against the peer and settings that were quickest in a trial of its models."""
    first, listed = next(iter(studies.values())), {work: cells_of(f) for work, f in studies.items()}
    timed("snakemake", f"{DATA}/{data}", cwd=first)
    path = str((first / DATA / data).rename(first / "for_peers.npz"))
    shapes = {cell.shape: cell.model_dump_json() for own in listed.values() for cell in own}
    trials = [
        peer("train", first, **each, data=path, cells=[*shapes.values()], trial=True)[1]
        for each in PEERS
    ]
    (first / "results").rename(first / "trial")
    for work, folder in studies.items():
        own = np.isin(list(shapes), [cell.shape for cell in listed[work]])
        best = PEERS[(np.array(trials) @ own).argmin()]
        if untimed:
            timed("snakemake", untimed, cwd=folder)
        ours = timed("snakemake", RUNS, cwd=folder)
        texts = [cell.model_dump_json() for cell in listed[work]]
        theirs, scores = peer("train", folder, **best, data=path, cells=texts, trial=False)
        accuracy, seconds = np.mean(scores, axis=0)
        own_accuracy, own_seconds = read_table(folder / RUNS)[["accuracy", "train_seconds"]].mean()
        alike = f"accuracy {own_accuracy:.3f} and {accuracy:.3f}"
        row(work, ours, theirs, f"epochs alone {seconds / own_seconds:.1f}x; {alike}; {best}")


def grid(scratch, chipseq):
    race({"Grid, ChIP-seq": study(scratch, {"data": chipseq}, 12, **GRID)})


def long_grid(scratch, _):
    data = {"format": "simulated", "motifs": "long", "length": 1000, "records": 6000, "seed": 9}
    race({"Grid, 1,000 bp": study(scratch, {"data": data}, 5, **GRID)})


def other_methods(scratch, chipseq):
    seeds, names = [*range(CORES)], [name for name in methods() if name not in GRID["pooling"]]
    race({name: study(scratch, {"data": chipseq}, 5, pooling=name, seeds=seeds) for name in names})


def barcodes(scratch, _):
    data = {"format": "simulated_barcodes", "species": 40, "length": 655, "seed": 9}
    five = ["max", "average", {"name": "max_average", "window": 2}, "hmax", "hsp"]
    settings = {
        "model": "barcode_cnn",
        "pooling": five,
        "balance": "smote",
        "seeds": [*range(CORES)],
    }
    race({"barcode_cnn": study(scratch, {"data": data}, 10, **settings)}, "balanced/smote.npz")


def als_net(scratch, _):
    data = {"format": "simulated_genotypes", "chromosomes": 1, "promoters": 16, "seed": 9}
    data["screening"] = {"folds": 2, "epochs": 1, "shards": 1}
    folder = study(
        scratch, {"data": data}, 15, model="als_net", pooling="max", seeds=[*range(CORES)]
    )
    race({"als_net": folder}, untimed=f"{DATA}/encoded.npz")


def screening(scratch, _):
    promoters, training = 8 * CORES, {"folds": 3}
    data = {"format": "simulated_genotypes", "chromosomes": 1, "promoters": promoters, "seed": 9}
    data["screening"] = training | {"shards": CORES}
    folder = study(scratch, {"data": data}, 1, model="als_net", pooling="max")
    timed("snakemake", f"{DATA}/cohort.h5", cwd=folder)
    task = {"data": f"{DATA}/cohort.h5", "training": training}
    best = min(
        KERAS, key=lambda s: peer("screen", folder, **task, **s, promoters=[0], trial=True)[1]
    )
    ours = timed("snakemake", f"{DATA}/promoters.tsv", cwd=folder)
    theirs, aucs = peer(
        "screen", folder, **task, **best, promoters=[*range(promoters)], trial=False
    )
    auc = read_table(folder / DATA / "promoters.tsv")["score"].mean()
    row("Screening", ours, theirs, f"{best}; AUC {auc:.3f} and {np.mean(aucs):.3f}")


def large_files(scratch, _):
    rng, letters = np.random.default_rng(0), np.frombuffer(b"ACGT", "S1")
    for records, length in (1_000_000, 101), (10_000, 10_000), (1000, 101):
        data = {"format": "fasta", "classes": {"a": "a.fa", "b": "b.fa"}}
        folder = study(scratch, {"data": data}, 1, pooling="expectation", seeds=[1])
        bases = letters[rng.integers(4, size=(records, length), dtype=np.uint8)]
        lines = [b">s%d\n%s\n" % (number, own.tobytes()) for number, own in enumerate(bases)]
        for name, part in {"a": lines[::2], "b": lines[1::2], "all": lines}.items():
            (folder / f"{name}.fa").write_bytes(b"".join(part))
        script, size = ["python", "-m", "peers.read"], f"{records:,} x {length:,} bp"
        ours = timed("snakemake", "--until", "prepare", cwd=folder)
        row(f"Reading, {size}", ours, timed(*script, "a.fa", "b.fa", cwd=folder), ours)
        if length == 101:
            trained = timed("snakemake", RUNS, cwd=folder)
            model = read_table(folder / RUNS)["model_path"][0]
            ours = timed("poolbench", "predict", model, "all.fa", "-o", "scores.tsv", cwd=folder)
            theirs = timed(*script, "all.fa", "--model", model, cwd=folder)
            row(f"predict, {size}", ours, theirs, f"{ours}; an epoch took {trained}")


def redrawing(scratch, _):
    init(folder := Path(tempfile.mkdtemp(dir=scratch)))
    first, config = timed("snakemake", cwd=folder), folder / CONFIG_FILE
    config.write_text(config.read_text().replace("dpi: 200", "dpi: 201"))
    row("Redrawing, against the first run", timed("snakemake", cwd=folder), first)


def cores(scratch, chipseq):
    one = {"data": chipseq}
    many = {f"set{n}": chipseq | {"split": {"seed": n}} for n in range(6)}
    for work, data, settings in (
        ("one data set", one, GRID),
        ("six data sets", many, GRID | {"kernels": [16]}),
    ):
        times = [
            timed("snakemake", RUNS, "--cores", n, cwd=study(scratch, data, 8, **settings), cores=n)
            for n in (2, 1)
        ]
        row(f"2 cores against 1, {work}", *times)


def main():
    parts = [redrawing, grid, long_grid, other_methods, barcodes, als_net, screening]
    parts = {part.__name__: part for part in [*parts, large_files, cores]}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument(
        "--zeng",
        type=Path,
        metavar="DIR",
        help="with train.data.gz and test.data.gz; default: simulate",
    )
    arguments = parser.parse_args()
    chipseq = {"format": "simulated", "motifs": "short", "length": 101, "records": 24_000}
    if arguments.zeng:
        files = {
            part: str(arguments.zeng.resolve() / f"{part}.data.gz") for part in ("train", "test")
        }
        chipseq = {"format": "zeng"} | files
    print("| Work | poolbench, s | Peer, s | Speed-up | Notes |\n|---|---|---|---|---|")
    for name in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](scratch, chipseq)


if __name__ == "__main__":
    main()
