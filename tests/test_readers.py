import gzip
import re

import numpy as np
import pytest
from helpers import plain_one_hot, random_dna, zeng_text

import poolbench
from poolbench.config.datasets import TrainAndTestFiles
from poolbench.data.dataset import Dataset
from poolbench.data.prepare import prepare
from poolbench.errors import InputError
from poolbench.files import write_table

HEADER = "FoldID\tEventID\tseq\tBound\n"


def deepbind_text(seed, count, labels=(1,)):
    rng = np.random.default_rng(seed)
    return HEADER + "".join(
        f"A\tseq_{seed}{i:03}_{'peak' if label else 'shuf'}\t{random_dna(rng, 30)}\t{label}\n"
        for label in labels
        for i in range(count)
    )


CLEAN = {
    "zeng": (zeng_text(1, 60), zeng_text(2, 10)),
    "deepbind": (deepbind_text(1, 30), deepbind_text(2, 5, (1, 0))),
}


@pytest.fixture
def read(tmp_path):
    def read(format, train=None, test=None, **split):
        for name, given, clean in zip(("train", "test"), (train, test), CLEAN[format], strict=True):
            content = clean if given is None else given
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return prepare(
            TrainAndTestFiles(
                format=format, train=tmp_path / "train", test=tmp_path / "test", split=split
            )
        )

    return read


def separated(text, separator):
    return text.replace(" ", "\t").replace("\t", separator)


VARIATIONS = {
    "gzip": lambda t: gzip.compress(t.encode()),
    "crlf": lambda t: t.replace("\n", "\r\n"),
    "byte-order mark": lambda t: "\ufeff" + t,
    "lower case": str.lower,
    "U for T": lambda t: t.replace("T", "U"),
    "blank rows": lambda t: t.replace("\n", "\n\n\t\t\n"),
    "no last newline": str.rstrip,
    "title": lambda t: "My peaks, second try\n\n" + t,
    "commas": lambda t: separated(t, ","),
    "semicolons": lambda t: separated(t, "; "),
    "spaces": lambda t: separated(t, "   "),
    "trailing separators": lambda t: separated(t, "\t").replace("\n", "\t\t\n"),
    "quotes": lambda t: '"' + separated(t, '","').replace("\n", '"\n"')[:-1],
    "decimal labels": lambda t: t.replace("1\n", "1.0\n"),
    "exponents": lambda t: t.replace("0\n", "0.000e+00\n").replace("1\n", "1E+00\n"),
    "header in words": lambda t: t.replace("EventID", "Event ID"),
    "true and false": lambda t: t.replace("1\n", "TRUE\n").replace("0\n", "False\n"),
}


@pytest.mark.parametrize("format", CLEAN)
@pytest.mark.parametrize("variation", VARIATIONS)
def test_an_ordinary_variation_gives_the_same_data(read, format, variation):
    varied = read(format, *map(VARIATIONS[variation], CLEAN[format]))
    assert varied.dataset.fingerprint() == read(format).dataset.fingerprint()


def test_zeng_records_arrive_as_written_and_are_stored_a_byte_a_base(read, tmp_path):
    test = ">a ACGTNRacgu 1\n>b NNGA 0\n>gone NNNN 1\n>c TTNN 0\n"
    prepared = read("zeng", test=test)
    prepared.dataset.save(tmp_path / "stored.npz")
    data = Dataset.load(tmp_path / "stored.npz")
    assert data.fingerprint() == prepared.audit["fingerprint"]
    assert data.sequences.bases.nbytes == 60 * 30 + 10 + 4 + 2
    expected = plain_one_hot(["ACGTNNACGT", "NNGA", "TT"], 16)
    assert np.array_equal(data.sequences.one_hot(np.array([60, 61, 62])), expected)
    assert np.array_equal(poolbench.one_hot(["ACGTNRacgu", "NNGA", "TT"]), expected[:, :10])
    assert np.array_equal(poolbench.one_hot("NNGA"), expected[1:2, :4])
    assert prepared.splits[60:].to_numpy().tolist() == [
        ["a", "1", "test"],
        ["b", "0", "test"],
        ["c", "0", "test"],
    ]
    counts = {"read": 4, "dropped_no_known_base": 1, "unknown_bases": 6}
    assert counts.items() <= prepared.audit["files"]["test"].items()


def test_deepbind_peaks_get_a_shuffle_in_the_same_split(read):
    prepared = read("deepbind")
    ours = prepared.splits[prepared.splits["split"] != "test"]
    pairs = ours.groupby(ours["id"].str[:-5]).agg({"label": frozenset, "split": "nunique"})
    assert pairs.to_numpy().tolist() == [[{"0", "1"}, 1]] * 30
    assert prepared.audit["splits"] == {
        "train": {"0": 27, "1": 27},
        "validation": {"0": 3, "1": 3},
        "test": {"0": 5, "1": 5},
    }
    assert prepared.audit["files"]["train"]["shuffles_added"] == 30
    assert read("deepbind", deepbind_text(1, 30, (1, 0))).audit["records"] == 70


def test_a_given_split_is_kept_and_its_overlap_reported(read):
    train = CLEAN["zeng"][0] + ">x AAAACCCG 1\n"
    test = ">y CGGGTTTT 0\n>chr1:1010-1039 ACACAC 1\n>chr1:1500-1529 GAGAGA 1\n"
    audit = read("zeng", train, test).audit
    leaks = [audit["leaks"][f"test_in_{split}"] for split in ("train", "validation")]
    assert sum(leak["same_sequence"] for leak in leaks) == 1
    assert sum(leak["same_locus_or_shuffle"] for leak in leaks) == 1
    assert audit["sequences_with_conflicting_labels"] == 1
    assert audit["splits"]["test"] == {"0": 1, "1": 2}


@pytest.mark.parametrize(
    "format, train, message",
    [
        ("zeng", ">a ACGT 1\n\n>b ACXT 0\n", "train, line 3: 'X' at position 3"),
        ("zeng", ">a ACGT 1\n>b ACGT 2\n", "line 2: the label '2' should be 1"),
        ("zeng", ">a ACGT\n>b ACGT 0\n", "line 1: expected '>id SEQUENCE label'"),
        ("zeng", ">a ACGT 1\n>b AGGT 1\n", "has only the label 1"),
        ("zeng", ">a ACGT 1\n>b AGGT 0\n", "the validation split is empty"),
        ("zeng", "", "holds no sequences"),
        ("zeng", CLEAN["deepbind"][0], "line 2: expected '>id SEQUENCE label'"),
        (
            "zeng",
            CLEAN["zeng"][0] + CLEAN["zeng"][1],
            "every test sequence is also in the training",
        ),
        ("zeng", gzip.compress(CLEAN["zeng"][0].encode())[:-40], "cut off"),
        ("zeng", CLEAN["zeng"][0].encode("utf-16"), "not UTF-8"),
        ("deepbind", CLEAN["zeng"][0], "no header line with the columns seq and Bound"),
        ("deepbind", HEADER + "A\tx\tACGT\n", "line 2: 3 fields, but the header has 4"),
        ("deepbind", HEADER + "A\tx\tACGT\t\n", "line 2: the label '' should be"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_a_message_that_names_the_cause(read, format, train, message):
    with pytest.raises(InputError) as error:
        read(format, train)
    assert message in str(error.value)


def test_an_id_stays_text_in_a_spreadsheet(read, tmp_path):
    write_table(tmp_path / "splits.tsv", read("zeng", test=">=1+1 ACGT 1\n>b GG 0\n").splits)
    assert (tmp_path / "splits.tsv").read_text().endswith("'=1+1\t1\ttest\nb\t0\ttest\n")


def test_repeated_ids_keep_each_peak_with_its_shuffle(read):
    joined = deepbind_text(1, 100, (1, 0)) + deepbind_text(3, 100, (1, 0)).replace("seq_3", "seq_1")
    splits = read("deepbind", joined).splits
    assert set(splits["split"]) == {"train", "validation", "test"}
    assert splits.groupby(splits["id"].str[:-5])["split"].nunique().max() == 1


def test_one_id_for_all_peaks_does_not_tie_them_together(read):
    same_id = re.sub(r"seq_\d+_peak", "peak", CLEAN["deepbind"][0])
    assert read("deepbind", same_id).dataset.fingerprint() == read("deepbind").dataset.fingerprint()


def test_a_test_records_twin_is_found_by_its_name(read):
    train = CLEAN["zeng"][0] + ">gi|7 AAAACCCG 1\n"
    leaks = read("zeng", train, ">gi|7_shuf ACCCGAAA 0\n>gi|8 ACACAC 1\n").audit["leaks"]
    assert sum(leak["same_locus_or_shuffle"] for leak in leaks.values()) == 1


def test_test_chromosomes_replace_the_given_test_set_and_take_their_relatives(read):
    (_, copied, _), *_ = map(str.split, zeng_text(8, 20).splitlines())
    train = CLEAN["zeng"][0] + zeng_text(8, 20) + f">chr3:5-34 {copied} 1\n"
    prepared = read("zeng", train, test_chromosomes=[8])
    chromosome = prepared.splits["id"].str.split(":").str[0]
    assert set(chromosome[prepared.splits["split"] == "test"]) == {"chr8", "chr3"}
    assert set(chromosome[prepared.splits["split"] != "test"]) == {"chr1", "chr2"}
    assert prepared.audit["test_records_off_test_chromosomes"] == 1


def test_group_by_takes_a_column_or_the_chromosome(read):
    rows = deepbind_text(1, 60).splitlines(keepends=True)[1:]
    folds = HEADER + "".join(f"fold {n % 6}{row[1:]}" for n, row in enumerate(rows))
    splits = read("deepbind", folds, group_by="fold id").splits[:60]
    assert list(splits.groupby(splits.index % 6)["split"].nunique()) == [1] * 6
    assert set(splits["split"]) == {"train", "validation"}

    train = "".join(zeng_text(seed, 20) for seed in range(3, 9))
    splits = read("zeng", train, group_by="chromosome").splits
    assert splits.groupby(splits["id"].str[:4])["split"].nunique().max() == 1


@pytest.mark.parametrize(
    "format, split, message",
    [
        ("zeng", {"test_chromosomes": ["chr11"]}, "unknown test chromosome 'chr11'"),
        ("zeng", {"test_chromosomes": ["chr1", "chr2"]}, "the train split is empty"),
        ("deepbind", {"test_chromosomes": ["chr1"]}, "no record has a chromosome"),
        ("deepbind", {"group_by": "family"}, "group_by is 'family', but no record has"),
    ],
)
def test_a_split_option_that_cannot_apply_is_never_ignored(read, format, split, message):
    with pytest.raises(InputError, match=message):
        read(format, **split)
