from pathlib import Path

from poolbench.config.datasets import parse_definition
from poolbench.config.figures import Figures
from poolbench.figures.logos import plot_logos
from poolbench.figures.style import save
from poolbench.files import read_table
from poolbench.motifs.matrices import read_meme
from poolbench.motifs.planted import planted
from poolbench.terminal.journal import job

dataset, files = snakemake.wildcards.dataset, snakemake.input
with job(snakemake.log[0], f"the logos of {dataset!r}"):
    runs = read_table(files.runs)
    figure = plot_logos(
        runs[runs["dataset"] == dataset],
        read_table(files.summary)["metric"][0],
        read_table(files.kernels),
        read_table(files.recovery),
        read_meme(Path(files.meme)),
        planted(parse_definition(snakemake.params.definition)),
    )
    settings = Figures.model_validate_json(snakemake.params.figures)
    save(figure, Path(snakemake.output[0]).with_suffix(""), settings)
