from poolbench.config.datasets import parse_definition
from poolbench.data.prepare import prepare
from poolbench.files import read_table, write_json, write_table
from poolbench.genotypes.cohort import Cohort
from poolbench.genotypes.selection import prepare_cohort
from poolbench.terminal.journal import job, tell
from poolbench.terminal.notices import of_dataset

name = snakemake.wildcards.dataset
with job(snakemake.log[0], f"data set {name!r}"):
    if cohort := snakemake.input.get("cohort"):
        prepared = prepare_cohort(Cohort.load(cohort), read_table(snakemake.input.promoters))
    else:
        prepared = prepare(parse_definition(snakemake.params.definition))
    prepared.dataset.save(snakemake.output.data)
    write_table(snakemake.output.splits, prepared.splits)
    write_json(snakemake.output.audit, prepared.audit | {"made_from": snakemake.params.origin})
    tell(f"Data set {name!r}", of_dataset(prepared.audit), snakemake.output.audit)
