"""Tables and FASTA files as users save them."""

import gzip
import unicodedata

import numpy as np
import pandas as pd
import pytest
from Bio.Data.IUPACData import ambiguous_dna_values
from helpers import make_cell, random_dna

import poolbench
from poolbench.config.datasets import Fasta, Table
from poolbench.data.prepare import prepare
from poolbench.errors import InputError
from poolbench.terminal.notices import of_dataset
from poolbench.training import scan
from poolbench.training.cell import CellTrainer


def records(seed, labels=("no", "yes"), count=60):
    rng = np.random.default_rng(seed)
    texts = [random_dna(rng, rng.integers(20, 90)) for _ in range(count)]
    return pd.DataFrame({"sequence": texts, "label": np.resize(labels, count)})


def read(tmp_path, content, name="my data (1).csv", **keys):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return prepare(Table(format="table", path=tmp_path / name, **keys))


def as_fasta(texts, width=1000):
    wrapped = ("\n".join(t[i : i + width] for i in range(0, len(t), width)) for t in texts)
    return "".join(f">r{n} a note\n{text}\n" for n, text in enumerate(wrapped))


OF_ANY_TEXT = [
    lambda text: text.replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\n\n"),
    lambda text: "Exported today\n" + text,
    lambda text: text.replace("A", "a").replace("C", "c"),
    lambda text: text.replace("T", "U"),
    str.rstrip,
]
OF_A_TABLE = [
    lambda text: text.replace("sequence", " Sequence ").replace("label", "LABEL"),
    lambda text: text.replace("é", unicodedata.normalize("NFD", "é")),
    lambda text: text.replace(",1\n", ",1.0\n", 5),
    lambda text: text.replace(",yes", ", Yes", 5),
    lambda text: text + ",\n,\n",
]


def varied(rng, text, changes):
    for change in changes:
        text = change(text) if rng.random() < 0.5 else text
    content = text.encode(rng.choice(["utf-8", "utf-8-sig"]))
    return gzip.compress(content) if rng.random() < 0.5 else content


@pytest.mark.parametrize("seed", range(24))
def test_any_mix_of_ordinary_variations_reads_as_the_clean_table(tmp_path, seed):
    rng = np.random.default_rng(seed)
    labels = [("no", "yes"), ("0", "1"), ("eu", "na", "réunion")][seed % 3]
    text = records(seed, labels).to_csv(index=False)
    clean = read(tmp_path, text).dataset
    assert clean.classes == list(labels)
    separator = rng.choice(list(",;\t"))
    changes = [*OF_A_TABLE, lambda text: text.replace(",", separator), *OF_ANY_TEXT]
    assert read(tmp_path, varied(rng, text, changes)).dataset.fingerprint() == clean.fingerprint()


@pytest.mark.parametrize("seed", range(8))
def test_any_mix_of_ordinary_variations_reads_as_the_clean_fasta_files(tmp_path, seed):
    rng, table = np.random.default_rng(seed), records(seed)

    def prepared(write):
        paths = {label: tmp_path / f"{label} (1).fa" for label in ("yes", "no")}
        for label, path in paths.items():
            path.write_bytes(write(table["sequence"][table["label"] == label]))
        return prepare(Fasta(format="fasta", classes=paths)).dataset

    clean = prepared(lambda texts: as_fasta(texts).encode())
    assert clean.classes == ["yes", "no"]
    messy = prepared(lambda texts: varied(rng, as_fasta(texts, 25), OF_ANY_TEXT))
    assert messy.fingerprint() == clean.fingerprint()


def test_a_workbook_reads_as_its_table(tmp_path):
    table, path = records(0, [0, 1]), tmp_path / "book.xlsx"
    with pd.ExcelWriter(path) as book:
        pd.DataFrame(["Read me"]).to_excel(book, sheet_name="Notes")
        table.assign(note=None).to_excel(
            book, sheet_name="Data", startrow=2, startcol=1, index=False
        )
    found = prepare(Table(format="table", path=path)).dataset
    assert found.fingerprint() == read(tmp_path, table.to_csv(index=False)).dataset.fingerprint()
    with pd.ExcelWriter(path, mode="a") as book:
        table.to_excel(book, sheet_name="More")
    with pytest.raises(InputError, match="'Data' and 'More'"):
        prepare(Table(format="table", path=path))


@pytest.mark.parametrize(
    "labels, classes",
    [
        (["NA", "EU"], ["EU", "NA"]),
        (["yes", "NA", "no"], ["no", "yes"]),
        (["10", "2", "NA", "1.0"], ["1", "2", "10"]),
        (["case", "control"], ["control", "case"]),
        (["enhancer", "non-enhancer"], ["non-enhancer", "enhancer"]),
        (["-1", "0", "1", "NA"], ["-1", "0", "1"]),
        (["peaks", "peaks_shuffled"], ["peaks_shuffled", "peaks"]),
        (["+", "-"], ["-", "+"]),
    ],
)
def test_classes_are_found_with_the_positive_one_last(tmp_path, labels, classes):
    assert read(tmp_path, records(0, labels).to_csv(index=False)).dataset.classes == classes


@pytest.mark.parametrize("given", [["validation", "test"], ["validation"], ["test"]])
def test_ready_made_splits_are_kept(tmp_path, given):
    paths = {}
    for seed, role in enumerate(["train", *given]):
        paths[role] = tmp_path / f"{role}.csv"
        records(seed).assign(id=[f"{role} {n}" for n in range(60)]).to_csv(paths[role], index=False)
    splits = prepare(Table(format="table", **paths)).splits
    origin = splits["id"].str.split().str[0]
    assert set(splits["split"]) == {"train", "validation", "test"}
    for role in given:
        assert list(splits["split"] == role) == list(origin == role)


@pytest.mark.parametrize(
    "train, test, message",
    [
        ([0, 1], [False, True], "training lacks"),
        ([1], [0, 1], "only the class"),
        ([0, 1], [""], "test file has no"),
    ],
)
def test_splits_that_cannot_work_are_refused(tmp_path, train, test, message):
    records(0, train).to_csv(tmp_path / "a.csv")
    records(1, test).to_csv(tmp_path / "b.csv")
    with pytest.raises(InputError, match=message):
        prepare(Table(format="table", train=tmp_path / "a.csv", test=tmp_path / "b.csv"))


def test_every_iupac_code_is_an_unknown_base():
    codes = "".join(sorted(set(ambiguous_dna_values) - set("ACGTX")))
    assert poolbench.one_hot(codes + codes.lower() + "a").sum(axis=2).tolist() == [[0] * 22 + [1]]


def test_cuts_and_conflicting_labels_are_counted_and_told(tmp_path):
    table = records(0)
    table.loc[1, "sequence"] = table["sequence"][0]
    audit = read(tmp_path, table.to_csv(index=False), length=50).audit
    assert audit["conflicting_ids"] == ["record_1", "record_2"]
    assert audit["files"]["path"]["bases_cut"] == (table["sequence"].str.len() - 50).clip(0).sum()
    assert "1 sequences appear under two labels" in " ".join(of_dataset(audit))


GOOD = records(0).to_csv(index=False)


@pytest.mark.parametrize(
    "content, message",
    [
        (GOOD + "MKVLAEQ,yes\n", r"\(1\).csv, line 62: 'L' at position 4.*Proteins"),
        (gzip.compress(GOOD.encode())[:-30], "cut off"),
        (GOOD.replace("yes", "no"), "only the class 'no'"),
        (GOOD.replace("label", "kind"), "closest is 'sequence,kind'.*`label`"),
        (records(0, np.linspace(0, 1, 60)).to_csv(), "are measurements"),
        (GOOD + "A" * 1_000_001 + ",no\n", "line 62.*limit is 1,000,000"),
        (
            "sequence,label\n" + "".join(f"ACGT,c{n}\n" * 3 for n in range(10_001)),
            "limit is 10,000",
        ),
        ('sequence,label,note\nACGT,a,"5 end\nACGA,b,\nACGG,a,3"\n', "line 2: a quotation mark"),
        ("sequence,label\n", "no sequences"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_bad_input_names_its_place_and_remedy(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_no_batch_is_padded_to_one_very_long_record(tmp_path, monkeypatch):
    table, sizes, gather = records(0, count=300), [], scan.gather
    table.loc[::100, "sequence"] = [random_dna(np.random.default_rng(n), 30_000) for n in range(3)]
    data = read(tmp_path, table.to_csv()).dataset
    monkeypatch.setattr(scan, "gather", lambda *a: sizes.append((x := gather(*a)).shape) or x)
    (trained,) = CellTrainer(data, "cpu")([make_cell("expectation", training={"epochs": 1})])
    assert {rows for rows, length in sizes if length > 200} == {1}
    expected = trained.model(data.sequences.one_hot(data.rows(2)))[:, 0]
    np.testing.assert_allclose(trained.predictions["p_yes"], expected, atol=1e-5)


def test_the_benchmarks_files_run_unedited(real_data):
    folder = real_data / "benchmarks"
    files = {"train": "train", "validation": "dev", "test": "test"}
    paths = {role: folder / f"GUE/tf/0/{name}.csv.gz" for role, name in files.items()}
    audit = prepare(Table(format="table", **paths)).audit
    for role, path in paths.items():
        assert list(audit["splits"][role].values()) == list(np.bincount(pd.read_csv(path)["label"]))
    classes = {name: folder / f"cnnprom/Ecoli_{name}.fa.gz" for name in ("non_prom", "prom")}
    data = prepare(Fasta(format="fasta", classes=classes)).dataset
    counts = [gzip.decompress(path.read_bytes()).count(b">") for path in classes.values()]
    assert list(np.bincount(data.labels)) == counts
