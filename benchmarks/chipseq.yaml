# The ChIP-seq figures of docs/accuracy.md and docs/expectation.md.
datasets:
  deepbind: {format: deepbind, folder: data/chipseq/deepbind}
  zeng: {format: zeng, folder: data/chipseq/zeng}

experiments:
  - &grid  # that of config/studies/expectation_encode.yaml
    name: grid_24
    datasets: [deepbind, zeng]
    pooling: [max, expectation, {name: expectation, label: above_mean, above_mean: true}]
    kernels: [8, 16, 32, 64, 128]
    kernel_length: 24
    seeds: [1]
    published: &published
      - {path: data/chipseq/published_auc/deepbind2015_auc.csv, column: "DeepBind*"}
      - {path: data/chipseq/published_auc/zeng2016_9_models.csv, column: 1layer_128motif}

  - {<<: *grid, name: grid_15, kernel_length: 15}

  - name: tuned
    datasets: [deepbind, zeng]
    recipe: tuned
    pooling: [max, expectation]
    seeds: [1]
    published: *published

  - name: tuned_zeng  # their test sets are small or few, so more seeds
    datasets: [zeng]
    recipe: tuned
    pooling: [max, expectation]
    seeds: [1, 2, 3]
    published: *published

  - name: chipseq  # the README's verdict
    datasets: [deepbind, zeng]
    pooling: [max, average, expectation]
    kernels: [8, 32]
    seeds: [1]
    published: *published
