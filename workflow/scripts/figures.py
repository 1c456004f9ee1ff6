from pathlib import Path

from poolbench.config.settings import Figures
from poolbench.figures.scores import PLOTS
from poolbench.figures.style import save
from poolbench.files import read_table
from poolbench.terminal.journal import job

with job(snakemake.log[0], f"the figures of {snakemake.wildcards.experiment!r}"):
    runs = read_table(snakemake.input.runs)
    settings = Figures.model_validate_json(snakemake.params.figures)
    for stem in {Path(path).with_suffix("") for path in snakemake.output}:
        save(PLOTS[stem.name](runs, snakemake.params.metric), stem, settings)
