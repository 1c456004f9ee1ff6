import json

from poolbench.analysis import tables
from poolbench.files import read_json, write_table
from poolbench.terminal.journal import job

with job(snakemake.log[0], f"the tables of {snakemake.wildcards.experiment!r}"):
    comparison, output = json.loads(snakemake.params.comparison), snakemake.output
    found = [run for path in snakemake.input for run in read_json(path)]
    metric = comparison["metric"] or tables.default_metric(found)
    runs = tables.runs_table(found, metric)
    write_table(output.runs, runs)
    write_table(output.summary, tables.summary_table(runs, metric, comparison["reference"]))
    write_table(output.parameters, tables.parameters_table(runs))
    write_table(output.curves, tables.curves_table(found))
