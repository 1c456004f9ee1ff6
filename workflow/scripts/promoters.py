from poolbench.config.cohorts import Screening
from poolbench.files import read_json, write_table
from poolbench.genotypes.cohort import Cohort
from poolbench.genotypes.selection import promoters_table
from poolbench.terminal.journal import job

with job(snakemake.log[0], f"the promoters of {snakemake.wildcards.dataset!r}"):
    table = promoters_table(
        Cohort.load(snakemake.input.cohort).promoters,
        [scores for path in snakemake.input.scores for scores in read_json(path)],
        Screening.model_validate_json(snakemake.params.screening),
    )
    write_table(snakemake.output.promoters, table)
