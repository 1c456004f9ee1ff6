from pathlib import Path

from poolbench.config.settings import Figures
from poolbench.figures.curves import plot_curves
from poolbench.figures.scores import PLOTS
from poolbench.figures.style import save
from poolbench.files import read_table
from poolbench.terminal.journal import job

with job(snakemake.log[0], f"the figures of {snakemake.wildcards.experiment!r}"):
    runs, metric = (
        read_table(snakemake.input.runs),
        read_table(snakemake.input.summary)["metric"][0],
    )
    figures = {name: plot(runs, metric) for name, plot in PLOTS.items()}
    figures["curves"] = plot_curves(read_table(snakemake.input.curves))
    settings = Figures.model_validate_json(snakemake.params.figures)
    for stem in {Path(path).with_suffix("") for path in snakemake.output}:
        save(figures[stem.name], stem, settings)
