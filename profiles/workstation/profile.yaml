# snakemake --profile profiles/workstation. Each training job takes a card of its own.
cores: all
resources:
  gpu: 2  # the number of cards
set-resources:
  train:
    gpu: 1
