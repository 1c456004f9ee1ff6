# The simulated presets with 6,000 test records, for docs/accuracy.md. About 20 minutes on 2 cores.
datasets:
  short: {format: simulated, motifs: [short], seed: 1, extra_test: 5400}
  long: {format: simulated, motifs: [long], seed: 2, extra_test: 5400}
  mixed: {format: simulated, motifs: [short, long], seed: 3, extra_test: 5400}

experiments:
  - &default
    name: patience_10
    datasets: [short, long, mixed]
    pooling: [max, expectation]
    kernels: [128]
    seeds: [1, 2, 3, 4, 5]
  - <<: *default
    name: no_stopping
    training: {epochs: 100, patience: null}
  - {name: tuned_long, datasets: [short, long, mixed], recipe: tuned, pooling: expectation}
  - {name: tuned_forward, datasets: [short, long, mixed], recipe: tuned, pooling: expectation, strands: forward}
