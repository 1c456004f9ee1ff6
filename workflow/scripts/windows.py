from pathlib import Path

from poolbench.config.datasets import parse_definition
from poolbench.genotypes.gather import gather
from poolbench.terminal.journal import job

with job(snakemake.log[0], f"data set {snakemake.wildcards.dataset!r}"):
    gather(parse_definition(snakemake.params.definition), Path(snakemake.output.cohort))
