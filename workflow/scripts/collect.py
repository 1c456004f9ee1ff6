from pathlib import Path

from poolbench.analysis.collect import tabulate, write_results
from poolbench.config.briefs import Comparison
from poolbench.files import read_json, read_table
from poolbench.terminal.journal import job

files = snakemake.input
with job(snakemake.log[0], f"the tables of {snakemake.wildcards.experiment!r}"):
    brief = Comparison.model_validate_json(snakemake.params.comparison)
    tables = tabulate(
        [run for path in files.runs for run in read_json(path)],
        brief,
        list(map(read_table, files.recovery)),
        {Path(path).parent.name: read_json(path)["test_auc_ceiling"] for path in files.audits},
    )
    write_results(Path(snakemake.output.runs).parent, tables, brief)
