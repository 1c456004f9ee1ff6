import json
from pathlib import Path

from poolbench.analysis import tables
from poolbench.analysis.overall import overall_table
from poolbench.files import read_json, read_table, write_table
from poolbench.terminal.journal import job

with job(snakemake.log[0], f"the tables of {snakemake.wildcards.experiment!r}"):
    comparison, output = json.loads(snakemake.params.comparison), snakemake.output
    found = [run for path in snakemake.input.runs for run in read_json(path)]
    metric = comparison["metric"] or tables.default_metric(found)
    runs = tables.runs_table(found, metric)
    runs = tables.with_recovery(runs, list(map(read_table, snakemake.input.recovery)))
    ceilings = {
        Path(p).parent.name: read_json(p)["test_auc_ceiling"] for p in snakemake.input.audits
    }
    runs = tables.with_yardsticks(runs, published_auc=comparison["published"], auc_ceiling=ceilings)
    summary = tables.summary_table(runs, metric, comparison["reference"])
    overall = overall_table(summary, set(comparison["simulated"]), set(comparison["split_here"]))
    write_table(output.runs, runs)
    write_table(output.summary, summary)
    write_table(output.overall, overall)
    write_table(output.parameters, tables.parameters_table(runs))
    write_table(output.curves, tables.curves_table(found))
