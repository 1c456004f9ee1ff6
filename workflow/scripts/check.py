import json

from poolbench.data.fitness import Needs, require_fit
from poolbench.files import read_json
from poolbench.terminal.journal import job

with job(snakemake.log[0], "the data"):
    need = Needs(*json.loads(snakemake.params.needs))
    for dataset, audit in zip(need.datasets, snakemake.input, strict=True):
        require_fit(need, dataset, read_json(audit))
