"""Biopython's quickest parser and one table look-up; with --model, Keras `predict` after them."""

import argparse
import os
from pathlib import Path

import numpy as np
from Bio.SeqIO.FastaIO import SimpleFastaParser

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("paths", nargs="+", type=Path)
parser.add_argument("--model")
arguments = parser.parse_args()

table = np.zeros((256, 4), np.uint8)
table[list(b"ACGTacgt"), [0, 1, 2, 3] * 2] = 1
records = []
for path in arguments.paths:
    with path.open() as file:
        records += SimpleFastaParser(file)
letters = np.frombuffer("".join(text for _, text in records).encode(), np.uint8)
x = table.take(letters, axis=0).reshape(len(records), -1, 4)

if arguments.model:
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
    import poolbench

    scores = poolbench.load_model(arguments.model).predict(x, 512, verbose=0)[:, 0].tolist()
    rows = (f"{name}\t{score}\n" for (name, _), score in zip(records, scores, strict=True))
    Path("plain.tsv").write_text("".join(rows))
