# Luo et al. 2020 on simulated data: Figs 2 to 5. docs/expectation.md says which file is which.

experiments:
  - name: simulated
    datasets: [sim_short, sim_long, sim_mixed]
    pooling: [max, average, expectation]
    seeds: &seeds [1, 2, 3, 4, 5, 6, 7, 10, 15, 20, 30, 40, 50, 100, 200, 300, 400, 500, 600, 1000]
    training: &training {patience: null}  # all 100 epochs, as in the paper

  - name: sweeps
    datasets: [sim_mixed]  # the paper does not say which set it used
    pooling:
      - max
      - {name: expectation, m: [0, 0.3, 1, 3, 10, 30]}
      - {name: expectation, q: [1, 5, 10, 25, 100, 1000]}
    seeds: *seeds
    training: *training
