import json
from pathlib import Path

from poolbench.config.datasets import parse_definition
from poolbench.config.figures import Figures
from poolbench.data.planted import planted
from poolbench.figures.logos import draw_logos
from poolbench.files import read_table
from poolbench.terminal.journal import job

files = snakemake.input
with job(snakemake.log[0], f"the logos of {Path(files.runs).parent.name!r}"):
    runs, metric = read_table(files.runs), read_table(files.summary)["metric"][0]
    settings = Figures.model_validate_json(snakemake.params.figures)
    for kernels, text in zip(files.kernels, json.loads(snakemake.params.definitions), strict=True):
        draw_logos(Path(kernels).parent, runs, metric, planted(parse_definition(text)), settings)
