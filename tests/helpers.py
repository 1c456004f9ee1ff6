import json
import os
import re
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import yaml
from Bio.Data.CodonTable import unambiguous_dna_by_id

from poolbench.config.bundles import bundles
from poolbench.config.datasets import Simulated
from poolbench.config.settings import Experiment
from poolbench.data.frame import COI
from poolbench.data.prepare import prepare
from poolbench.data.sequences import Sequences, encode
from poolbench.files import read_table
from poolbench.project import init

REPOSITORY = Path(__file__).parents[1]


def make_bundle(pooling="max", **settings):
    settings = {"kernels": 8, "kernel_length": 8, "seeds": [1]} | settings
    experiment = Experiment(name="test", datasets="any", pooling=pooling, **settings)
    (bundle,) = bundles(experiment, size=1000).values()
    return bundle


def make_cell(pooling="max", **settings):
    return make_bundle(pooling, **settings).cells[0]


def make_training(**settings):
    return make_cell(training=settings).training


def small_dataset(records=400, length=40):
    return prepare(Simulated(motifs=["long"], length=length, records=records)).dataset


def random_dna(rng, length, letters="ACGT"):
    return "".join(rng.choice(list(letters), length))


def ragged_dna(rng, count, longest):
    """Sequences with N, of any length up to `longest`, which the first one has."""
    lengths = [longest, *rng.integers(1, longest + 1, count - 1)]
    return [random_dna(rng, n - 1, "AACCGGTTN") + random_dna(rng, 1) for n in lengths]


def as_sequences(texts):
    return Sequences.join([encode(text) for text in texts])


def plain_one_hot(texts, length):
    """Independent of the package's encoding."""
    letters = np.array([list(text.ljust(length, "N")) for text in texts])
    return (letters[:, :, None] == np.array(list("ACGT"))).astype(np.float32)


def zeng_text(seed, count, length=30):
    """Peaks that carry a motif, each followed by a negative from the same locus."""
    rng = np.random.default_rng(seed)
    lines = []
    for i in range(count // 2):
        locus = f"chr{seed}:{1000 * i}-{1000 * i + length - 1}"
        background, at = random_dna(rng, length - 7), rng.integers(length - 7)
        lines.append(f">{locus} {background[:at]}TGACTCA{background[at:]} 1")
        lines.append(f">{locus}_shuf {random_dna(rng, length)} 0")
    return "\n".join(lines) + "\n"


def reverse_complement(text):
    return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


def mutated(rng, text, rate):
    return "".join(rng.choice(list("ACGT")) if rng.random() < rate else base for base in text)


def barcode(rng):
    """658 bp of COI, some way from the human protein, in the invertebrate code."""
    code = unambiguous_dna_by_id[5].forward_table
    codons = [rng.choice([c for c in code if code[c] == residue]) for residue in COI]
    return mutated(rng, "A" + "".join(codons), 0.15)


def specimens(sizes, seed=0):
    """(id, species, barcode) for species of these sizes, with no two barcodes alike."""
    rng = np.random.default_rng(seed)
    species = {f"Aus {'bcdefghijk'[n]}us": (barcode(rng), size) for n, size in enumerate(sizes)}
    records = [
        (name, mutated(rng, dna, 0.02)) for name, (dna, n) in species.items() for _ in range(n)
    ]
    return [(f"P{number}-20", *record) for number, record in enumerate(records)]


def bold_text(records):
    """A v5 export, with just the columns that matter."""
    rows = [
        f"{id}\tBOLD:{n // 2}\t{name}\t{dna}\tCOI-5P\n" for n, (id, name, dna) in enumerate(records)
    ]
    return "processid\tbin_uri\tspecies\tnuc\tmarker_code\n" + "".join(rows)


TABLES_ONLY = "--until", "collect"


class Project:
    """A folder from `poolbench init`, run with the real Snakemake."""

    def __init__(self, folder, config):
        self.folder, self.config = folder, config
        if config:
            init(folder)

    launcher = ()

    def start(self, *options, env=None, program=("snakemake", "--cores", "2")):
        if self.config:
            text = yaml.safe_dump(self.config, sort_keys=False)
            (self.folder / "config/config.yaml").write_text(text)
        return subprocess.Popen(
            [*self.launcher, Path(sys.executable).with_name(program[0]), *program[1:], *options],
            cwd=self.folder,
            env=os.environ | (env or {}),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def run(self, *options, succeeds=True, **settings):
        with self.start(*options, **settings) as process:
            output = process.stdout.read()
        assert (process.returncode == 0) == succeeds, output
        return output

    def command(self, *arguments, **settings):
        return self.run(*arguments, program=["poolbench"], **settings)

    def runs(self, experiment="study"):
        return read_table(self.folder / "results" / experiment / "runs.tsv")

    def audit(self, dataset):
        return json.loads((self.folder / "results/datasets" / dataset / "audit.json").read_text())

    def written(self, pattern="**/*"):
        """When each matching result was last written."""
        paths = (self.folder / "results").glob(pattern)
        paths = (p for p in paths if p.is_file() and ".unfinished" not in str(p))
        return {str(p.relative_to(self.folder)): p.stat().st_mtime_ns for p in paths}

    def run_and_list_trained(self, **options):
        """The rows of runs.tsv that this run trained. It must leave all older models untouched."""
        before = self.written("models/**/model.keras")
        self.run(*TABLES_ONLY, **options)
        after, runs = self.written("models/**/model.keras"), self.runs()
        assert before.items() <= after.items()
        trained = runs[~runs["model_path"].isin(before)]
        assert set(trained["model_path"]) == after.keys() - before.keys()
        return set(zip(trained["dataset"], trained["pooling"], trained["seed"], strict=True))


def small_genome():
    """Two chromosomes, rich in G and C in their first half, with a soft-masked run and a gap."""
    rng = np.random.default_rng(0)
    genome = {}
    for name in "chr1", "chr2":
        rich, poor = random_dna(rng, 30_000, "AATTCCCGGG"), random_dna(rng, 30_000, "AAATTTCCGG")
        genome[name] = rich[:2000].lower() + rich[2000:] + poor[:10_000] + "N" * 999 + poor[10_999:]
    return genome


def narrow_peaks():
    places = [(name, 1000 + 500 * n, 60 + n) for name in ("chr1", "chr2") for n in range(30)]
    return "".join(
        f"{c}\t{s}\t{s + 200}\tpeak\t0\t.\t9.5\t-1\t2.5\t{top}\n" for c, s, top in places
    )


def two_bit(genome):
    """UCSC's format, from its description."""

    def numbers(*values):
        return struct.pack(f"<{len(values)}I", *values)

    def blocks(pattern, dna):
        runs = list(re.finditer(pattern, dna))
        return numbers(len(runs), *(r.start() for r in runs), *(len(r[0]) for r in runs))

    index, body = b"", b""
    start = 16 + sum(5 + len(name) for name in genome)
    for name, dna in genome.items():
        index += bytes([len(name)]) + name.encode() + numbers(start + len(body))
        digits = dna.upper().translate(str.maketrans("TCAGN", "01230")) + "000"
        packed = bytes(int(digits[i : i + 4], 4) for i in range(0, len(dna), 4))
        body += numbers(len(dna)) + blocks("N+", dna) + blocks("[a-z]+", dna) + numbers(0) + packed
    return numbers(0x1A412743, 0, len(genome), 0) + index + body


def vcf_text(people, positions, calls, chromosome="1"):
    """`calls` counts G against the reference A, as (sites, people), with -1 for missing."""
    header = [
        "#CHROM",
        "POS",
        "ID",
        "REF",
        "ALT",
        "QUAL",
        "FILTER",
        "INFO",
        "FORMAT",
        *list(people),
    ]
    spelt = np.array(["0/0", "0/1", "1/1", "./."])
    rows = [
        [chromosome, str(position), ".", "A", "G", ".", "PASS", ".", "GT", *spelt[row]]
        for position, row in zip(positions, calls, strict=True)
    ]
    return (
        f"##fileformat=VCFv4.2\n##contig=<ID={chromosome}>\n"
        '##FORMAT=<ID=GT,Number=1,Type=String,Description="Genotype">\n'
    ) + "".join("\t".join(row) + "\n" for row in [header, *rows])
