# snakemake --profile profiles/slurm. docs/clusters.md explains these.
executor: slurm
jobs: 200
retries: 2  # memory and run time grow with each attempt
latency-wait: 60
keep-going: true
rerun-incomplete: true

default-resources:
  # slurm_account: my_account
  # slurm_partition: cpu
  mem_mb: (4000 + 10 * input.size_mb) * attempt
  runtime: 120 * attempt

# Delete these lines to train on CPUs.
set-resources:
  train:
    gpu: 1
    # slurm_partition: gpu
    # gpu_model: a100
