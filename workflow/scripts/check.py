import json
from pathlib import Path

from poolbench.data.fitness import Needs, require_fit
from poolbench.files import read_json
from poolbench.terminal.journal import job

with job(snakemake.log[0], "the data"):
    audits = {Path(path).parent.name: read_json(path) for path in snakemake.input}
    for need in map(Needs._make, json.loads(snakemake.params.needs)):
        for dataset in need.datasets:
            require_fit(need, dataset, audits[dataset])
