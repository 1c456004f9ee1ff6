from poolbench.config.datasets import parse_definition
from poolbench.data.dataset import Dataset
from poolbench.data.matrices import write_meme
from poolbench.data.planted import planted
from poolbench.files import read_json, write_table
from poolbench.motifs.survey import survey
from poolbench.motifs.tomtom import load_targets
from poolbench.terminal.journal import job

with job(snakemake.log[0], f"the motifs of {snakemake.wildcards.dataset!r}"):
    found = survey(
        [run for path in snakemake.input.runs for run in read_json(path)],
        Dataset.load(snakemake.input.data),
        load_targets(snakemake.input.jaspar),
        planted(parse_definition(snakemake.params.definition)),
        snakemake.params.top,
    )
    write_table(snakemake.output.kernels, found.kernels)
    write_table(snakemake.output.recovery, found.recovery)
    write_meme(snakemake.output.meme, found.motifs)
