"""The `peaks` format, on a small genome of our own."""

import gzip
import re
from collections import Counter
from itertools import pairwise

import numpy as np
import pytest
from helpers import narrow_peaks, small_genome, two_bit

from poolbench.config.datasets import Peaks
from poolbench.data.peaks import read_peaks
from poolbench.data.prepare import prepare
from poolbench.errors import InputError

GENOME = small_genome()
PEAKS = narrow_peaks()


def fasta(genome, width=60):
    wrapped = {name: re.sub(f"(.{{{width}}})", r"\1\n", dna) for name, dna in genome.items()}
    return "".join(f">{name} a chromosome\n{dna}\n" for name, dna in wrapped.items())


@pytest.fixture
def source(tmp_path):
    def make(peaks=PEAKS, genome=None, name="g.fa", **settings):
        (tmp_path / "p.bed").write_bytes(peaks if isinstance(peaks, bytes) else peaks.encode())
        (tmp_path / name).write_bytes(genome or fasta(GENOME).encode())
        return Peaks(format="peaks", path=tmp_path / "p.bed", genome=tmp_path / name, **settings)

    return make


def windows(source, label):
    table = read_peaks(source).table
    rows = table[table["label"] == label]
    return {id: "".join("ACGTN"[b] for b in codes) for id, codes in rows[["id", "codes"]].values}


def place(id):
    chromosome, first, last = re.split("[:-]", id)
    return chromosome, int(first) - 1, int(last)


def test_windows_are_centred_on_summits_or_else_on_midpoints(source):
    rows = [line.split("\t") for line in PEAKS.splitlines()]
    for text, centre in [
        (PEAKS, lambda row: int(row[1]) + int(row[9])),
        (re.sub(r"\d+\n", "-1\n", PEAKS), lambda row: int(row[1]) + 100),
        (
            "\n".join("\t".join([*row[:9], "2", "1,1", "0,9"]) for row in rows),
            lambda r: int(r[1]) + 100,
        ),
    ]:
        expected = {
            f"{row[0]}:{centre(row) - 49}-{centre(row) + 51}": GENOME[row[0]][
                centre(row) - 50 : centre(row) + 51
            ].upper()
            for row in rows
        }
        assert windows(source(text), 1) == expected


@pytest.mark.parametrize("negatives", ["shuffles", "genomic"])
def test_files_as_users_save_them_give_the_same_data(source, negatives):
    def fingerprint(*files):
        return prepare(source(*files, negatives=negatives)).dataset.fingerprint()

    lines = PEAKS.splitlines(keepends=True)
    variants = [
        [gzip.compress(PEAKS.encode())],
        ["\ufefftrack name=x\n# note\nchrom\tstart\tend\n" + PEAKS.replace("\n", "\t\r\n\r\n")],
        ["Peaks of 2026\n" + PEAKS.replace("\t", ",")],
        [PEAKS.replace("\t", "  ").replace("peak", "a,b")],
        [PEAKS.replace("peak", ",".join("abcdefghijklm"))],
        [PEAKS.replace("\n", "\t1.5\t0.00\t7\n")],  # as IDR adds columns
        [
            '"","chr","start","end"\n'
            + "".join(f'"{n}",' + line[3:].replace("\t", ",") for n, line in enumerate(lines))
        ],
        [PEAKS.replace("peak", "my peak").replace("\t10000\t", "\t1e+04\t")],
        ["".join(reversed(lines + lines[:3])).replace("chr", "")],
        [
            PEAKS,
            gzip.compress(fasta(dict(reversed(GENOME.items())), 70).lower().encode()),
            "g.fa.gz",
        ],
        [PEAKS, two_bit(GENOME), "g.2bit"],
    ]
    assert {fingerprint(*files) for files in variants} == {fingerprint()}


def test_a_shuffle_keeps_its_peaks_dinucleotides_and_split(source):
    peaks, shuffles = windows(source(), 1), windows(source(), 0)
    for id, dna in peaks.items():
        assert dna != shuffles[f"{id}_shuf"]
        assert Counter(pairwise(dna)) == Counter(pairwise(shuffles[f"{id}_shuf"]))
    data, listing, _ = prepare(source())
    assert listing.groupby(listing["id"].str.removesuffix("_shuf"))["split"].nunique().max() == 1
    assert list(data.shuffles) == list(np.flatnonzero(data.labels == 0))


def test_genomic_negatives_match_in_gc_and_avoid_peaks_and_gaps(source):
    definition = source(negatives="Genomic")
    peaks, negatives = windows(definition, 1), windows(definition, 0)
    rows = [line.split("\t") for line in PEAKS.splitlines()]
    for id, dna in negatives.items():
        chromosome, start, end = place(id)
        assert dna == GENOME[chromosome][start:end].upper()
        assert dna.count("N") <= 10
        assert not any(r[0] == chromosome and int(r[1]) < end and start < int(r[2]) for r in rows)
    gc = [sorted(len(re.findall("[GC]", dna)) for dna in d.values()) for d in (peaks, negatives)]
    assert np.abs(np.subtract(*gc)).mean() < 1.5
    assert np.mean(gc[0]) > 58  # the genome's is near 48
    assert not len(prepare(definition).dataset.shuffles)


def test_a_users_own_negatives_are_cut_alike_and_lose_those_on_a_peak(source, tmp_path):
    (tmp_path / "n.bed").write_text("1\t25000\t25200\nchr2\t30000\t30001\nchr1\t1050\t1060\n")
    definition = source(negatives=str(tmp_path / "n.bed"))
    assert list(windows(definition, 0)) == ["chr1:25051-25151", "chr2:29951-30051"]
    assert read_peaks(definition).notes["files"]["negatives"]["dropped_overlapping_a_peak"] == 1


def test_peaks_that_cannot_be_cut_are_counted(source):
    odd = "chr1\t0\t20\nchr1\t59990\t60000\nchr1\t40200\t40300\nchrUn\t500\t600\n"
    counts = read_peaks(source(PEAKS + odd)).notes["files"]["peaks"]
    assert counts["dropped_off_the_end_or_unknown"] == 3
    assert counts["dropped_chromosome_not_in_genome"] == 1


@pytest.mark.parametrize(
    "files, message",
    [
        ([PEAKS.replace("chr", "scaffold")], "lacks the chromosomes of 60 of the 60"),
        ([PEAKS + "chr1\t70000\t70100\n"], "line 61: .* another assembly"),
        ([PEAKS + "chr1\t700\n"], "line 61: expected 'chromosome start end'"),
        (["chr1\t-5\t100\n" + PEAKS], "line 1: expected"),
        ([PEAKS + "chr1\t700\t600\n"], "line 61: the end comes first"),
        (["chr1\t1\t9\t.\t0\t.\t0\t0\t0\t5000\n"], "line 1: the summit lies outside"),
        (["<html>\n"], "no line that starts with a chromosome"),
        ([PEAKS, two_bit(GENOME)[:-9], "g.2bit"], "cut off"),
        ([PEAKS, two_bit(GENOME)[:9000], "g.2bit"], "cut off"),
        ([PEAKS, fasta(GENOME).replace("G", "E").encode()], "not a DNA letter"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_files_are_named(source, files, message):
    with pytest.raises(InputError, match=message):
        read_peaks(source(*files))
