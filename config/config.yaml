# Every key is described in README.md, beside this file.

# Define your own data here, then name it in an experiment:
# datasets:
#   stat3: {format: zeng, train: data/train.data.gz, test: data/test.data.gz}
#   myc: {format: deepbind, train: data/MYC_AC.seq.gz, test: data/MYC_B.seq.gz}
#   fish: {format: bold, path: data/result.tsv, min_class_size: 20}

experiments:
  - name: demo
    datasets: [sim_short, sim_long, sim_mixed]  # simulated, so this runs offline
    pooling: [max, average, expectation]
    kernels: [16]
    seeds: [1, 2, 3, 4, 5]

  - name: demo_barcodes
    datasets: [sim_barcodes]
    model: barcode_cnn
    pooling: [max, average, hsp]
    balance: smote
    baselines: [nearest_neighbour]

figures:
  formats: [png, pdf]
  dpi: 200
