import json
from pathlib import Path

from poolbench.config.settings import Figures
from poolbench.figures.scores import SHAPES, plot_sweep
from poolbench.figures.style import save
from poolbench.files import read_table
from poolbench.terminal.journal import job

option, folder = snakemake.wildcards.option, Path(snakemake.output[0]).parent
with job(snakemake.log[0], f"the sweep of {option!r}"):
    runs, entries = read_table(snakemake.input.runs), json.loads(snakemake.params.entries)
    metric, reference = read_table(snakemake.input.summary).loc[0, ["metric", "reference"]]
    settings = Figures.model_validate_json(snakemake.params.figures)
    for name, shape in SHAPES.items():
        figure = plot_sweep(runs, metric, shape, option, entries, reference)
        save(figure, folder / f"sweep_{option}_{name}", settings)
