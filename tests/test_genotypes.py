"""From VCF, PLINK, gene and phenotype files to each promoter's window."""

import gzip

import numpy as np
import pandas as pd
import pytest
from bed_reader import to_bed
from Bio import bgzf
from cyvcf2 import VCF, Writer
from helpers import vcf_text

from poolbench.config.cohorts import Genotypes
from poolbench.data.dataset import TRAIN
from poolbench.errors import InputError
from poolbench.genotypes.gather import gather
from poolbench.genotypes.genes import read_genes
from poolbench.genotypes.vcf import read_vcf

PEOPLE = [f"p{n:02}" for n in range(40)]
POSITIONS = 10 * np.arange(1, 201)
LABELS = dict(zip(PEOPLE, ["control", "case"] * 20, strict=True))
_rng = np.random.default_rng(0)
CALLS = _rng.binomial(2, _rng.uniform(0.1, 0.9, (200, 1)), (200, 40))
CALLS[_rng.random(CALLS.shape) < 0.03] = -1
BED = "1\t699\t900\tplus\t0\t+\n1\t1000\t1205\tminus\t0\t-\n1\t50\t90\tedge\t0\t+\n"


@pytest.fixture
def read(tmp_path):
    """Gathers a cohort from clean files, but for those given as text."""

    def gathered(vcf=None, genes=BED, phenotypes=None, **keys):
        table = "id\tstatus\n" + "".join(f"{p}\t{label}\n" for p, label in LABELS.items())
        texts = {
            "path": vcf or vcf_text(PEOPLE, POSITIONS, CALLS),
            "genes": genes,
            "phenotypes": phenotypes or table,
        }
        for name, text in texts.items():
            (tmp_path / name).write_text(text)
        files = {name: tmp_path / name for name in texts}
        cohort = gather(Genotypes(format="genotypes", **files | keys), tmp_path / "cohort.h5")
        windows = [(w.tolist(), names) for w, names in cohort.windows(cohort.promoters.index)]
        return cohort, (windows, cohort.people[["id", "label", "split"]].to_numpy().tolist())

    return gathered


def write_plink(stem, swapped=False, chromosome="1", phenotypes=None):
    swapped = np.broadcast_to(swapped, len(CALLS))
    calls = np.where(CALLS < 0, np.nan, np.where(swapped[:, None], 2 - CALLS, CALLS))
    properties = {
        "iid": PEOPLE[::-1],
        "pheno": (phenotypes or ["-9"] * 40)[::-1],
        "chromosome": [chromosome] * len(CALLS),
        "bp_position": POSITIONS,
        "allele_1": np.where(swapped, "A", "G"),
        "allele_2": np.where(swapped, "G", "A"),
    }
    to_bed(f"{stem}.bed", calls.T[::-1].copy(), properties)
    return f"{stem}.bed"


def test_a_window_has_56_variants_upstream_and_8_downstream_on_either_strand(read):
    cohort, (windows, _) = read()
    assert cohort.promoters["gene"].tolist() == ["plus", "minus"]
    assert cohort.notes["files"]["genes"]["dropped_with_too_few_variants"] == 1
    # `plus` starts on the variant at 700, and `minus` at 1,205.
    for (calls, names), first in zip(windows, [140, 1130], strict=True):
        assert [int(name.split(":")[1]) for name in names] == list(range(first, first + 640, 10))
        for column, name in zip(np.array(calls).T, names, strict=True):
            _, position, _, counted = name.split(":")
            alternative = CALLS[int(position) // 10 - 1]
            expected = alternative if counted == "G" else 2 - alternative
            assert column.tolist() == np.where(alternative < 0, -1, expected).tolist()
            assert column[(cohort.people["split"] == TRAIN) & (column >= 0)].mean() <= 1
    assert cohort.notes["files"]["genotypes"]["missing_calls"] == np.sum(
        np.r_[CALLS[13:77], CALLS[112:176]] < 0
    )


@pytest.mark.parametrize("swapped", [False, np.arange(200) % 3 == 0], ids=["as VCF", "swapped"])
def test_plink_gives_the_windows_of_vcf(read, tmp_path, swapped):
    assert read(path=write_plink(tmp_path / "c", swapped))[1] == read()[1]
    assert read(path=tmp_path / "c")[1] == read()[1]


def test_a_fam_file_gives_the_labels_if_nothing_else_does(read, tmp_path):
    path = write_plink(tmp_path / "c", phenotypes=["0", "-9", *"12" * 19])
    (tmp_path / "genes").write_text(BED)
    source = Genotypes(format="genotypes", path=path, genes=tmp_path / "genes")
    cohort = gather(source, tmp_path / "own.h5")
    assert (cohort.classes, cohort.people["id"].tolist()) == (["1", "2"], PEOPLE[2:])
    assert cohort.people["label"].tolist() == [0, 1] * 19


def test_bcf_gzip_phase_order_and_prefixes_change_nothing(read, tmp_path):
    expected, text = read()[1], vcf_text(PEOPLE, POSITIONS, CALLS)
    source = VCF(str(tmp_path / "path"))
    with Writer(str(tmp_path / "c.bcf"), source, mode="wb") as bcf:
        for record in source:
            bcf.write_record(record)
    (tmp_path / "c.vcf.gz").write_bytes(gzip.compress(text.encode()))
    assert read(path=tmp_path / "c.bcf")[1] == expected
    assert read(path=tmp_path / "c.vcf.gz")[1] == expected
    assert read(text.replace("0/1", "1|0").replace("\n", "\r\n"))[1] == expected
    assert read(vcf_text(PEOPLE[::-1], POSITIONS[::-1], CALLS[::-1, ::-1], "chr1"))[1] == expected
    assert read(genes=BED.replace("1\t", "Chr1\t"))[1] == expected


def test_plinks_23_is_x(read, tmp_path):
    cohort, _ = read(path=write_plink(tmp_path / "c", chromosome="23"), genes="X" + BED[1:19])
    assert cohort.promoters["chromosome"].tolist() == ["chrx"]


def test_every_kind_of_call_is_read_and_counted(tmp_path):
    header = vcf_text("abcde", [], [])
    rows = [
        ("G", "PASS", "0|1 1|1 0/0 ./. ."),
        ("ATT", ".", "0 1 . 0/1 1"),
        ("*,<DEL>", "PASS", "0/2 1/2 2/2 ./1 0/."),
        (".", "PASS", "0/0 0/0 0/0 0/0 0/0"),
        ("G,<NON_REF>", "low", "0/0:3 0/1:9 1/1:. ./.:0 0/0"),
    ]
    lines = [
        f"1 {n + 1} . A {alt} . {verdict} . {'GT:DP' if ':' in calls else 'GT'} {calls}\n"
        for n, (alt, verdict, calls) in enumerate(rows)
    ]
    (tmp_path / "c.vcf").write_text(header + "".join(lines).replace(" ", "\t"))
    found = read_vcf(tmp_path / "c.vcf")
    assert found.sites["position"].tolist() == [1, 2, 3, 5]
    assert [s.calls.tolist() for s in found.read(found.sites.index.to_numpy(), np.arange(5))] == [
        [1, 2, 0, -1, -1],
        [0, 2, -1, 1, 2],
        [1, 2, 2, -1, -1],
        [0, 1, 2, -1, 0],
    ]
    assert found.counts == {
        "sites": 5,
        "phased_calls": 2,
        "haploid_calls": 3,
        "half_missing_calls": 2,
        "multi_allelic_sites": 1,
        "sites_failing_filter": 1,
    }


def test_gtf_and_gff_give_the_starts_of_bed(tmp_path):
    texts = {
        "bed": "track name=genes\n" + BED,
        "gtf": '#!build\n1\tx\texon\t800\t900\t.\t+\t.\tgene_id "plus";\n'
        '1\tx\texon\t700\t750\t.\t+\t.\tgene_id "plus";\n'
        '1\tx\tgene\t1001\t1205\t.\t-\t.\tgene_id "minus"; gene_name "M";\n'
        '1\tx\tgene\t51\t90\t.\t+\t.\tgene_id "edge";\n',
        "gff": "##gff-version 3\nchr1\tx\tgene\t700\t900\t.\t+\t.\tID=plus\n"
        "chr1\tx\tmRNA\t700\t900\t.\t+\t.\tID=t1;Parent=plus\n"
        "chr1\tx\tgene\t1001\t1205\t.\t-\t.\tID=minus\nchr1\tx\tgene\t51\t90\t.\t+\t.\tID=edge\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
        genes = read_genes(tmp_path / name)[0][["gene", "chromosome", "strand", "start"]]
        assert genes.to_numpy().tolist() == [
            ["plus", "chr1", "+", 700],
            ["minus", "chr1", "-", 1205],
            ["edge", "chr1", "+", 51],
        ]


def test_phenotypes_are_joined_by_id_however_they_are_saved(read):
    rows = [f"x;{label.upper() if p < 'p2' else label};{p.upper()}" for p, label in LABELS.items()]
    text = "My cohort\n\nNote;Status;Sample ID\n" + "\r\n".join([*rows[::-1], "x;case;p99", ";;"])
    cohort, found = read(phenotypes=text)
    assert found == read()[1]
    assert [name.lower() for name in cohort.classes] == ["control", "case"]
    assert cohort.notes["files"]["phenotypes"]["dropped_without_genotypes"] == 1


@pytest.mark.parametrize("no, yes", [("none", "severe"), ("-", "+")])
def test_a_label_that_looks_missing_can_be_a_class(read, no, yes):
    table = "id,status\n" + TABLE.replace("control", no).replace("case", yes)
    assert read(phenotypes=table)[1] == read()[1]


def test_people_without_a_label_are_dropped_and_families_stay_together(read):
    table = pd.DataFrame({"who": PEOPLE, "ill": [0, 1.0] * 19 + [None] * 2})
    table = table.assign(family=table.index // 4, plate=[*"ab"] * 20)
    keys = {"sample": "who", "label": "ill", "batch": "plate", "split": {"group_by": "family"}}
    cohort, _ = read(phenotypes=table.to_csv(index=False), **keys)
    people = cohort.people
    assert (len(people), cohort.classes) == (38, ["0", "1"])
    assert people["batch"].tolist() == [*"ab"] * 19
    assert (people["split"].groupby(people.index // 4).nunique() == 1).all()


def test_one_person_under_two_ids_stays_in_one_split(read):
    twice = np.tile(CALLS[:, :20], 2)
    twice[np.random.default_rng(1).random(twice.shape) < 0.05] = -1
    cohort, _ = read(vcf_text(PEOPLE, POSITIONS, twice))
    assert cohort.people["split"][:20].tolist() == cohort.people["split"][20:].tolist()


TABLE = "".join(f"{person},{label}\n" for person, label in LABELS.items())
GOOD = vcf_text(PEOPLE, POSITIONS, CALLS)


@pytest.mark.parametrize(
    "given, message",
    [
        ({"phenotypes": "id,status\nq1,case\nq2,control\n"}, "such as 'q1'.*such as 'p00'"),
        ({"phenotypes": "id,status\np01,case\np01,control\n"}, "disagree about 'p01'"),
        ({"phenotypes": "id,status\np01,case\np02,Case\n"}, "everyone has the label"),
        ({"phenotypes": "id,status\n" + "\n".join(f"{p},{p}" for p in PEOPLE)}, "be classes"),
        ({"phenotypes": "id,height\np01,1\n"}, "no column 'status' .see `label`"),
        ({"batch": "plate"}, "no column 'plate'"),
        ({"classes": ["control", "cas"]}, "Did you mean 'case'"),
        ({"genes": BED.replace("1\t", "7\t", 1)[:19]}, "such as chr7.*have chr1"),
        ({"genes": "1\t699\t900\tplus\n"}, "no gene a strand"),
        ({"genes": "1\t9000\t9100\tfar\t0\t+\n"}, "one assembly"),
        ({"vcf": "id,genotype\n"}, "not VCF or BCF"),
        ({"vcf": GOOD.replace("0/1", "0/1/1")}, "Polyploids"),
        ({"vcf": GOOD[: len(GOOD) // 2 + 60]}, "cut off"),
        ({"vcf": GOOD.replace("GT", "DS")}, "no GT field"),
        ({"vcf": GOOD.replace("0/1", "0/3")}, "ALT does not list"),
        (
            {"phenotypes": "id,y\np00,cse\n" + TABLE[12:], "label": "y"},
            "the label 'cse' has only 1 of the 3",
        ),
        ({"vcf": GOOD[:-50]}, "cut off"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_input_names_its_cause(read, given, message):
    with pytest.raises(InputError, match=message):
        read(**given)


def test_cut_off_binary_files_are_refused(read, tmp_path):
    (tmp_path / "c.vcf.gz").write_bytes(gzip.compress(GOOD.encode())[:-200])
    write_plink(tmp_path / "c")
    (tmp_path / "c.bed").write_bytes((tmp_path / "c.bed").read_bytes()[:-10])
    with bgzf.open(tmp_path / "blocks.vcf.gz", "wb") as file:
        file.write(GOOD.encode())
    read(path=tmp_path / "blocks.vcf.gz")
    (tmp_path / "blocks.vcf.gz").write_bytes((tmp_path / "blocks.vcf.gz").read_bytes()[:-28])
    for name in "c.vcf.gz", "c.bed", "blocks.vcf.gz":
        with pytest.raises(InputError, match=r"cut off|damaged"):
            read(path=tmp_path / name)
