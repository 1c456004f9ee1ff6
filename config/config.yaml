# Every key is described in README.md, beside this file.

datasets:
  # Define your own data here, then name it in an experiment:
  # stat3: {format: zeng, train: data/train.data.gz, test: data/test.data.gz}
  # myc: {format: deepbind, train: data/MYC_AC.seq.gz, test: data/MYC_B.seq.gz}
  # mine: {format: peaks, path: "data/*.narrowPeak.gz", genome: data/hg38.fa}
  # fish: {format: bold, path: data/result.tsv, min_class_size: 20}
  # cohort: {format: genotypes, path: data/c.vcf.gz, genes: data/genes.bed, phenotypes: data/p.tsv}

  # Random DNA with sites from JASPAR, so that the demonstration runs offline.
  sim_gata1: &simulated {format: simulated, motifs: MA0035.5, length: 100, records: 2000, seed: 1}
  sim_sox2: {<<: *simulated, motifs: MA0143.5, length: 150, gc: 0.4, seed: 2}
  sim_runx1: {<<: *simulated, motifs: MA0002.3, strand: both, seed: 3}
  sim_klf4: {<<: *simulated, motifs: MA0039.5, gc: 0.65, sites: 2, seed: 4}
  sim_foxa1: {<<: *simulated, motifs: MA0148.5, gc: 0.35, seed: 5}
  sim_tead4: {<<: *simulated, motifs: MA0809.3, length: 200, seed: 6}
  sim_ctcf: {<<: *simulated, motifs: MA0139.2, length: 200, gc: 0.6, strand: both, seed: 7}
  sim_gabpa: {<<: *simulated, motifs: MA0062.4, length: 60, strand: both, seed: 8}
  sim_mef2a: {<<: *simulated, motifs: MA0052.5, gc: 0.3, seed: 9}
  sim_nfya: {<<: *simulated, motifs: MA0060.4, length: 200, sites: 3, strand: both, seed: 10}
  sim_ap1_yy1: {<<: *simulated, motifs: [MA0099.4, MA0095.4], seed: 11}
  sim_spi1_stat3: {<<: *simulated, motifs: [MA0080.7, MA0144.3], length: 150, seed: 12}

  # A cohort small enough for a demonstration.
  sim_people:
    format: simulated_genotypes
    people: 600
    chromosomes: 2
    promoters: 16
    causal: 2
    confounding: 0.4
    screening: {keep: 2, folds: 3, epochs: 10, shards: 1}

experiments:
  - name: demo
    datasets: [sim_gata1, sim_sox2, sim_runx1, sim_klf4, sim_foxa1, sim_tead4, sim_ctcf,
               sim_gabpa, sim_mef2a, sim_nfya, sim_ap1_yy1, sim_spi1_stat3]
    pooling: [max, average, expectation]
    kernels: [16]
    kernel_length: 15

  - name: demo_barcodes
    datasets: [sim_barcodes]
    model: barcode_cnn
    pooling: [max, average, hsp]
    balance: smote
    baselines: [nearest_neighbour]

  - name: demo_genotypes
    datasets: [sim_people]
    model: als_net
    pooling: [max, capsule]
    baselines: [logistic]
    seeds: [1, 2]
    training: {epochs: 6, optimiser: adam, learning_rate: 0.0005}

figures:
  formats: [png, pdf]
  dpi: 200
