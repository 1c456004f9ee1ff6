"""Time reading and predicting on large FASTA files, beside Biopython, NumPy and Keras `predict`."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np


def plain_script(paths, model=None):
    """What a careful user would write: Biopython's quickest parser, and one table look-up."""
    from Bio.SeqIO.FastaIO import SimpleFastaParser

    table = np.zeros((256, 4), np.uint8)
    table[list(b"ACGTacgt"), [0, 1, 2, 3] * 2] = 1
    records = []
    for path in paths:
        with Path(path).open() as file:
            records += SimpleFastaParser(file)
    letters = np.frombuffer("".join(text for _, text in records).encode(), np.uint8)
    x = table.take(letters, axis=0).reshape(len(records), -1, 4)
    if model:
        os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
        import poolbench

        scores = poolbench.load_model(model).predict(x, 512, verbose=0)[:, 0].tolist()
        rows = (f"{name}\t{score}\n" for (name, _), score in zip(records, scores, strict=True))
        Path("plain.tsv").write_text("".join(rows))


def write_fasta(path, records, length, rng):
    letters = np.frombuffer(b"ACGT", "S1")
    with path.open("wb") as file:
        for number in range(records):
            bases = letters[rng.integers(4, size=length, dtype=np.uint8)]
            file.write(b">%s%d\n%s\n" % (path.stem.encode(), number, bases.tobytes()))


def main():
    from commands import project, timed

    from poolbench.files import read_table

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--records", type=int, default=1_000_000)
    parser.add_argument("--length", type=int, default=101)
    parser.add_argument("--steps", nargs="+", default=["read", "predict", "train"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, rng = Path(scratch), np.random.default_rng(0)
        for name in "ab":
            write_fasta(folder / f"{name}.fa", arguments.records // 2, arguments.length, rng)
        datasets = {"large": {"format": "fasta", "classes": {"a": "a.fa", "b": "b.fa"}}}
        experiment = {"pooling": "expectation", "seeds": [1], "training": {"epochs": 1}}
        project(folder, datasets, experiment | {"motifs": False})
        script = Path(__file__).resolve(), "plain"

        def compare(step, ours, theirs):
            ours, theirs = timed(*ours, cwd=folder), timed("python", *theirs, cwd=folder)
            print(
                f"{step}: {ours}; plain {theirs}; {theirs.seconds / ours.seconds:.2f}x", flush=True
            )

        compare("read", ["snakemake", "--until", "prepare"], [*script, "", "a.fa", "b.fa"])
        if {"train", "predict"} & set(arguments.steps):
            print("train:", timed("snakemake", "results/study/runs.tsv", cwd=folder), flush=True)
        if "predict" in arguments.steps:
            model = read_table(folder / "results/study/runs.tsv")["model_path"][0]
            (folder / "all.fa").write_bytes(
                b"".join((folder / f"{n}.fa").read_bytes() for n in "ab")
            )
            ours = ["poolbench", "predict", model, "all.fa", "-o", "scores.tsv"]
            compare("predict", ours, [*script, model, "all.fa"])


if __name__ == "__main__":
    if sys.argv[1:2] == ["plain"]:
        plain_script(sys.argv[3:], sys.argv[2])
    else:
        main()
