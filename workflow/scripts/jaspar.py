from poolbench.motifs.tomtom import save_targets
from poolbench.terminal.journal import job

with job(snakemake.log[0], "reading JASPAR"):
    save_targets(snakemake.wildcards.group, snakemake.output[0])
