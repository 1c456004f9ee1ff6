import json
from pathlib import Path

from poolbench.config.briefs import Drawing
from poolbench.report.page import write_report
from poolbench.terminal.journal import job

with job(snakemake.log[0], "the report"):
    drawings = {name: Drawing.model_validate_json(text) for name, text in snakemake.params.drawings}
    write_report(Path(snakemake.output[0]).parent, json.loads(snakemake.params.settings), drawings)
