from pathlib import Path

from poolbench.config.briefs import Drawing
from poolbench.figures.experiment import draw
from poolbench.terminal.journal import job

folder = Path(snakemake.input.runs).parent
with job(snakemake.log[0], f"the figures of {folder.name!r}"):
    draw(folder, Drawing.model_validate_json(snakemake.params.drawing))
