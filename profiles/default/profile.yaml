# Snakemake loads this profile by itself. Options on the command line override it.
cores: all
scheduler: greedy  # jobs are alike, so the solver would only cost time
rerun-incomplete: true  # safe: finished models are in the store
keep-going: true  # one failed job does not hold up the others
