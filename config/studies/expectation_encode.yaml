# Luo et al. 2020 on ENCODE's 690 ChIP-seq sets: Tables 2 and 3, and Fig. 6. First list the sets:
#   poolbench encode-names zeng

datasets:
  # `format: peaks` cuts the same experiments from UCSC's peaks instead, which gives other data.
  encode: {format: zeng, encode: resources/encode/names.txt}

experiments:
  - &study
    name: encode_24
    datasets: [encode]
    pooling: [max, expectation, {name: expectation, label: above_mean, above_mean: true}]
    kernels: [8, 16, 32, 64, 128]
    kernel_length: 24
    seeds: [1]

  - <<: *study
    name: encode_15
    kernel_length: 15
