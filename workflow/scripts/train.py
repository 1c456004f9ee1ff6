from time import monotonic

from poolbench import store
from poolbench.config.bundles import Bundle
from poolbench.data.dataset import Dataset
from poolbench.files import write_json
from poolbench.terminal.journal import job, note
from poolbench.training.bundle import run_bundle

dataset, output = snakemake.wildcards.dataset, snakemake.output.runs
with job(snakemake.log[0], f"training on {dataset!r}"):
    bundle = Bundle.model_validate_json(snakemake.params.bundle)
    data = Dataset.load(snakemake.input.data)
    outcomes = run_bundle(bundle, data, store.ROOT, snakemake.threads, snakemake.params.device)
    runs, last = [], monotonic()
    for cell, (run, reused) in zip(bundle.cells, outcomes, strict=True):
        runs.append({"dataset": dataset} | run)
        timing = {"seconds": monotonic() - last, "training": run.get("train_seconds", 0)}
        note(job=output, cell=cell.key, reused=reused, **timing)
        if "error" in run:
            note(error=f"A model failed: {run['error']}. Details are in {snakemake.log[0]}.")
        last = monotonic()
    write_json(output, runs, indent=None)
