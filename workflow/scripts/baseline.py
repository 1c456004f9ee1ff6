from poolbench.baselines.run import run_baseline
from poolbench.data.dataset import Dataset
from poolbench.files import write_json, write_table
from poolbench.terminal.journal import job

name, dataset = snakemake.wildcards.baseline, snakemake.wildcards.dataset
with job(snakemake.log[0], f"{name} on {dataset!r}"):
    run, predictions = run_baseline(name, Dataset.load(snakemake.input.data))
    write_table(snakemake.output.predictions, predictions)
    write_json(snakemake.output.runs, [{"dataset": dataset} | run] if run else [])
