from pathlib import Path

from poolbench.config.figures import Figures
from poolbench.figures.manhattan import plot_manhattan
from poolbench.figures.style import save
from poolbench.files import read_table
from poolbench.terminal.journal import job

name = snakemake.wildcards.dataset
with job(snakemake.log[0], f"the promoters of {name!r}"):
    figure = plot_manhattan(read_table(snakemake.input.promoters), snakemake.params.score, name)
    settings = Figures.model_validate_json(snakemake.params.figures)
    save(figure, Path(snakemake.output[0]).with_suffix(""), settings)
