from pathlib import Path

from poolbench.config.settings import Figures
from poolbench.figures.differences import plot_differences
from poolbench.figures.style import save
from poolbench.files import read_table
from poolbench.terminal.journal import job

with job(snakemake.log[0], f"the differences of {snakemake.wildcards.experiment!r}"):
    note = read_table(snakemake.input.overall)["note"].fillna("")[0]
    figure = plot_differences(read_table(snakemake.input.summary), note)
    settings = Figures.model_validate_json(snakemake.params.figures)
    save(figure, Path(snakemake.output[0]).with_suffix(""), settings)
