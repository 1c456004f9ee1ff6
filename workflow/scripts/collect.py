import json

from poolbench.analysis.tables import runs_table, summary_table
from poolbench.files import read_json, write_table
from poolbench.terminal.journal import job

with job(snakemake.log[0], f"the tables of {snakemake.wildcards.experiment!r}"):
    comparison = json.loads(snakemake.params.comparison)
    metric, reference = comparison["metric"], comparison["reference"]
    runs = runs_table((run for path in snakemake.input for run in read_json(path)), metric)
    write_table(snakemake.output.runs, runs)
    write_table(snakemake.output.summary, summary_table(runs, metric, reference))
