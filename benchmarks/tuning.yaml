# The data that the tuned recipe was chosen on, with a fifth of the training files for validation.
datasets:
  deepbind:
    format: deepbind
    folder: data/chipseq/deepbind
    only: [MYC_*, SRF_*, TAF7_*, ZBTB7A_*]
    split: {fractions: [0.8, 0.2]}
  zeng: {format: zeng, folder: data/chipseq/zeng, split: {fractions: [0.8, 0.2]}}

experiments:
  - {name: tuning, datasets: [deepbind, zeng], pooling: expectation}
