"""Reading barcodes, and bringing them to one length."""

import csv
import gzip
import io
import textwrap

import numpy as np
import pytest
from helpers import (
    barcode,
    bold_text,
    mutated,
    plain_one_hot,
    random_dna,
    reverse_complement,
    specimens,
)
from pydantic import TypeAdapter

import poolbench
from poolbench.config.datasets import Definition
from poolbench.data.frame import frame
from poolbench.data.prepare import prepare
from poolbench.data.sequences import encode
from poolbench.errors import InputError

RECORDS = specimens([12, 8, 5])
CLEAN = bold_text(RECORDS)
DNA = barcode(np.random.default_rng(1))


@pytest.fixture
def read(tmp_path):
    def read(content=CLEAN, **settings):
        (tmp_path / "file").write_bytes(content.encode() if isinstance(content, str) else content)
        definition = {"format": "bold", "path": tmp_path / "file"} | settings
        return prepare(TypeAdapter(Definition).validate_python(definition))

    return read


def counts(prepared):
    return prepared.audit["files"]["path"]


def as_fasta(records, header="{}|{}|COI-5P"):
    return "".join(
        f">{header.format(*names)}\n{textwrap.fill(dna, 70)}\n" for *names, dna in records
    )


def with_notes(separator, note):
    rows = [["processid", "notes", "species", "nuc"], *([i, note, s, d] for i, s, d in RECORDS)]
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


def ragged():
    header, *rows = CLEAN.splitlines()
    lines = [header + "".join(f"\tcolumn {n}" for n in range(87))]
    return "\n".join(lines + [row + "\tx" * (0, 87, 91)[n % 3] for n, row in enumerate(rows)])


SAME = {
    "v4 table": CLEAN.replace("species\tnuc\tmarker_code", "species_name\tnucleotides\tmarkercode"),
    "v4 FASTA": as_fasta(RECORDS),
    "FASTA with accessions, a title and CRLF": "Bees\r\n\r\n"
    + as_fasta(RECORDS, "{}|{}|COI-5P|KX1").replace("\n", "\r\n"),
    "FASTA without markers": as_fasta(RECORDS, "{}|{}"),
    "ragged": ragged(),
    "gzip and a byte-order mark": gzip.compress(("\ufeff" + CLEAN).encode()),
    "a title and blank rows": "Species, and their barcodes\n\n" + CLEAN.replace("\n", "\n\t\t\n"),
    "semicolons": CLEAN.replace("\t", ";"),
    "lower case and U": bold_text([(i, s, d.lower().replace("t", "u")) for i, s, d in RECORDS]),
    "stray quotes": CLEAN.replace("BOLD:", '"5 m'),
    "a line break in a cell": with_notes(",", 'wet,\n"very"'),
    "a line break in a tab-separated cell": with_notes("\t", "wet\nday"),
    "a tab in a cell": with_notes("\t", "wet\tday"),
    "another spelling": CLEAN.replace("Aus bus", " aus_bus", 2),
    "gaps": bold_text([(i, s, f"---{d[:99]}---{d[99:]}--") for i, s, d in RECORDS]),
    "other strand": bold_text([(i, s, reverse_complement(d)) for i, s, d in RECORDS]),
    "whole genes": bold_text(
        [(i, s, "TTA" * n + d + "GCA" * 290) for n, (i, s, d) in enumerate(RECORDS)]
    ),
}


@pytest.mark.parametrize("variation", SAME)
def test_the_same_records_give_the_same_data(read, variation):
    assert read(SAME[variation]).dataset.fingerprint() == read().dataset.fingerprint()


def test_records_arrive_as_written_from_the_papers_csv_and_from_any_fasta(read):
    csv_text = "Scientific Name,Sequence\n" + "".join(f"{s},{d}\n" for _, s, d in RECORDS)
    lineages = as_fasta(RECORDS, "{} Animalia;Aus;{}")
    for prepared in read(csv_text), read(lineages, format="fasta", label_pattern="([^;]+)$"):
        expected = plain_one_hot([dna[:655] for *_, dna in RECORDS], 655)
        assert np.array_equal(prepared.dataset.sequences.one_hot(), expected)
        assert np.array_equal(poolbench.one_hot([dna for *_, dna in RECORDS], length=655), expected)
        assert list(prepared.splits["label"]) == [name for _, name, _ in RECORDS]
    assert list(prepared.splits["id"]) == [id for id, *_ in RECORDS]


def test_every_drop_and_cut_is_counted(read):
    unsure = [
        "Aus sp.",
        "Aus sp. 3",
        "Aus cf. bus",
        "Aus_aff_bus",
        "Aus nr. bus",
        "Aus Sp.A",
        "Aus sp1",
    ]
    extra = [("X", name, DNA) for name in ["", "NA", "Aus rarus", "Aus rarus", *unsure]]
    extra += [("X", "Aus dus", ""), ("X", "Aus dus", "NN--")]
    extra += [("Y", "Aus dus", "--" + DNA[100:200] + "RYI" + DNA[203:300])]
    prepared = read(bold_text(RECORDS + extra) + "Z\t\tAus bus\tMKELV\t28S\n", max_class_size=9)
    assert counts(prepared) | {"path": ""} == {
        "path": "",
        "read": 40,
        "dropped_no_sequence": 1,
        "dropped_other_marker": 1,
        "dropped_no_marker": 0,
        "uncertain_names": sorted(unsure),
        "dropped_unnamed": 2,
        "dropped_uncertain_name": 7,
        "dropped_no_known_base": 1,
        "dropped_small_class": 2,
        "dropped_over_max_class_size": 3,
        "small_classes": {"Aus rarus": 2},
        "gaps": 2,
        "unknown_bases": 3,
        "aligned": 23,
        "not_aligned": 0,
        "reversed": 0,
        "gaps_closed": 0,
        "records_cut": 22,
        "bases_cut": 66,
        "records_padded": 1,
    }
    assert dict(prepared.splits["label"].value_counts()) == {
        "Aus bus": 9,
        "Aus cus": 8,
        "Aus dus": 6,
    }


def test_names_that_only_look_uncertain_are_kept(read):
    names = [
        "Aus spinosus",
        "Aus affinis",
        "Bus wasp.",
        "has_SP",
        "bound_SP1",
        "sp2 like",
        "class_1",
    ]
    records = [(id, names[n % 7], dna) for n, (id, _, dna) in enumerate(RECORDS)]
    assert read(bold_text(records)).dataset.classes == sorted(names, key=str.casefold)


@pytest.mark.parametrize("seed", range(20))
def test_a_fragment_on_either_strand_lands_where_it_came_from(seed):
    rng = np.random.default_rng(seed)
    gene = random_dna(rng, 50) + barcode(rng) + random_dna(rng, 800)
    start = rng.integers(500)
    end = rng.integers(start + 200, len(gene))
    fragment = gene[start:end] if seed % 2 else reverse_complement(gene[start:end])
    expected = ("N" * start + gene[start:end])[50:705]
    assert frame(fragment, 655, "coi").codes == encode(expected)


def test_gaps_that_stand_for_unread_bases_stay():
    assert frame(DNA[:200] + "-" * 135 + DNA[335:], 658, "coi").codes == encode(
        DNA[:200] + "N" * 135 + DNA[335:]
    )


@pytest.mark.parametrize("letters", ["ACGT", "AAAATTTTCG", "T", "AT"])
def test_other_dna_is_read_as_written(letters):
    rng = np.random.default_rng(0)
    for text in ("--" + random_dna(rng, length, letters) for length in rng.integers(1, 3000, 50)):
        assert frame(text, 655, "coi")[:2] == (encode(text[:655]), False)


def test_another_marker_is_aligned_to_the_users_sequence_or_left_whole(read):
    rng = np.random.default_rng(0)
    target = random_dna(rng, 300)
    records = [(i, s, target[n:200] + random_dna(rng, 150)) for n, (i, s, _) in enumerate(RECORDS)]
    settings = {"format": "fasta", "label_pattern": r"\|(.*)\|"}
    aligned = read(as_fasta(records), align_to=target, **settings).dataset
    assert aligned.length == 300
    assert {aligned.sequences[row][30:200] for row in range(25)} == {encode(target[30:200])}
    whole = read(as_fasta(records), **settings).dataset.sequences
    assert [whole[row] for row in range(25)] == [encode(dna) for *_, dna in records]


@pytest.mark.parametrize("seed", range(3))
def test_copies_share_a_split_however_they_were_trimmed(read, seed):
    def forms(dna):
        yield from [dna, dna[3:], dna[:600] + "N" + dna[601:], dna[200:] + "ACG" * 300]
        yield reverse_complement("TTT" * 16 + dna[:640])

    records = [(f"{i}.{n}", s, form) for i, s, d in RECORDS for n, form in enumerate(forms(d))]
    splits = read(bold_text(records), split={"seed": seed}).splits
    assert splits.groupby(splits.index // 5)["split"].nunique().max() == 1
    assert list(splits.groupby("label")["split"].nunique()) == [3, 3, 3]


def test_a_class_that_cannot_reach_every_split_is_reported(read):
    extra = [(f"X{n}", "Aus unus", DNA) for n in range(9)]
    extra += [(id + "b", "Aus duo", dna) for id, _, dna in specimens([2], seed=5)]
    assert read(bold_text(RECORDS + extra), min_class_size=1).audit["classes_missing"] == {
        "train": [],
        "validation": ["Aus duo", "Aus unus"],
        "test": ["Aus unus"],
    }


def test_split_options_take_a_column_or_a_group_of_the_pattern(read):
    splits = read(split={"group_by": "bin_uri"}).splits
    assert splits.groupby(splits.index // 2)["split"].nunique().max() == 1

    text = as_fasta([(n % 5, *record) for n, record in enumerate(RECORDS)], "{1} on={0} {2}")
    settings = {"format": "fasta", "label_pattern": r"on=(?P<chromosome>\d) (.*)"}
    splits = read(text, split={"test_chromosomes": ["chr3"]}, **settings).splits
    assert list(splits["split"] == "test") == list(splits.index % 5 == 3)
    splits = read(text, split={"group_by": "chromosome"}, **settings).splits
    assert splits.groupby(splits.index % 5)["split"].nunique().max() == 1


@pytest.mark.parametrize(
    "content, settings, message",
    [
        ("processid\tspecies_name\nP1\tAus bus\n", {}, "has no sequences"),
        (bold_text([("P1", "Aus bus", "")]), {}, "has no sequences"),
        ("", {}, "is empty"),
        (CLEAN, {"split": {"fractions": [0.8, 0.2]}}, "gives the test split no share"),
        (
            CLEAN.replace("species", "genus"),
            {},
            "no header line with the columns species and sequence",
        ),
        (CLEAN, {"marker": "ITS"}, "has no ITS record. Set `marker` to one of: COI-5P."),
        (CLEAN, {"min_class_size": 10}, "these were dropped: 13 in classes under"),
        (CLEAN.replace("Aus ", "Aus cf. "), {}, "these were dropped: 25 with uncertain names"),
        (CLEAN + "P\t\tAus bus\tMKELV\tCOI-5P\n", {}, "line 27: 'E' at position 3"),
        (f"name,sequence\nAus bus L., 1758,{DNA}\n", {}, "line 2: 3 fields, but the header has 2"),
        (f'name,sequence\n"Aus bus,{DNA}\nAus bus,{DNA}', {}, "line 2: a quotation mark"),
        (as_fasta(RECORDS, "{} {}"), {}, "use `format: fasta` with a label_pattern"),
        (CLEAN, {"format": "fasta", "label_pattern": "(.*)"}, "has no sequences"),
        (as_fasta(RECORDS), {"format": "fasta", "label_pattern": "(;)"}, "finds no label"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_gets_a_message_that_names_the_cause(read, content, settings, message):
    with pytest.raises(InputError) as error:
        read(content, **settings)
    assert message in str(error.value)


@pytest.mark.parametrize("padded", [False, True])
@pytest.mark.parametrize("settings", [{}, {"format": "fasta", "label_pattern": r"\|(.*)\|"}])
def test_trimmed_copies_of_another_marker_share_a_split(read, settings, padded):
    rng = np.random.default_rng(0)
    ancestors = {"Aus bus": random_dna(rng, 400), "Aus cus": random_dna(rng, 400)}
    records = []
    for name in [*ancestors] * 15:
        haplotype = mutated(rng, ancestors[name], 0.04)
        for left, right in rng.integers(1, 40, (4, 2)):
            gaps = "-" * left * padded, "-" * right * padded
            records.append((len(records), name, haplotype[left:-right].join(gaps)))
    splits = read(as_fasta(records), **settings).splits
    assert splits.groupby(splits.index // 4)["split"].nunique().max() == 1
    assert list(splits.groupby("label")["split"].nunique()) == [3, 3]


def test_records_beside_the_barcode_are_read_as_written_or_dropped(read):
    tail = random_dna(np.random.default_rng(0), 600)
    extra = [
        ("X", "Aus bus", tail),
        ("Y", "Aus bus", tail[27:]),
        ("Z", "Aus bus", DNA[570:] + tail),
    ]
    for seed in range(4):
        kept = read(bold_text(RECORDS + extra), split={"seed": seed})
        assert kept.splits["split"][25:].nunique() == 1
    assert counts(kept)["not_aligned"] == 3
    assert kept.dataset.sequences[27] == encode(extra[2][2][:655])
    assert counts(read(bold_text(RECORDS + extra), unaligned="drop"))["dropped_not_aligned"] == 3


def test_a_file_of_another_marker_is_not_aligned_at_all(read):
    rng = np.random.default_rng(0)
    records = [(i, s, random_dna(rng, 300)) for i, s, _ in RECORDS] + [("X", "Aus bus", DNA[300:])]
    data = read(bold_text(records)).dataset
    assert (data.sequences[25], data.align_to) == (encode(DNA[300:]), None)


def test_a_genus_alone_is_no_class_and_an_epithet_takes_its_genus(read):
    extra = [("X", "Aus", dna) for *_, dna in RECORDS[:5]]
    assert counts(read(bold_text(RECORDS + extra)))["dropped_unnamed"] == 5
    rows = [f"{'AB'[n % 2]}us,porosus,{dna}\n" for n, (*_, dna) in enumerate(RECORDS)]
    assert read("genus,species,dna\n" + "".join(rows)).dataset.classes == [
        "Aus porosus",
        "Bus porosus",
    ]


def test_a_stray_quote_in_a_short_row_swallows_no_record(read):
    header, first, second, *rest = CLEAN.splitlines()
    rows = [header + "\tsite\tdepth\tx", first + '\t"Old mill', second + '\t\t5"\t', *rest]
    assert read("\n".join(rows)).dataset.fingerprint() == read().dataset.fingerprint()


def test_records_of_one_process_id_share_a_split_but_another_id_joins_nothing(read):
    text = bold_text([(f"P{n // 2}", name, dna) for n, (_, name, dna) in enumerate(RECORDS)])
    splits = read(text).splits
    assert splits.groupby("id")["split"].nunique().max() == 1
    assert read(text.replace("processid", "id")).audit["largest_group"] == 1
