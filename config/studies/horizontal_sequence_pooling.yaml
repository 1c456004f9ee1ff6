# Coronel et al. 2024: five pooling methods on DNA barcodes, without leaks and by their protocol.
# Their fish data are not published. docs/barcodes.md says where these mammals come from.

datasets:
  barcodes: &barcodes
    format: fasta  # or `format: bold` with a path or a taxon, and no label_pattern
    path: data/mammalia.fas.gz
    label_pattern: '([^;]+)$'
    min_class_size: 20  # the paper's smallest class
    max_class_size: 519  # and its largest
    length: 655
  barcodes_leaking:
    <<: *barcodes
    protocol: smote_before_split

experiments:
  - name: hsp_leak_free
    datasets: [barcodes]
    model: barcode_cnn
    pooling: &methods
      - max
      - average
      - {name: max_average, window: 2}  # the paper's "mixed", going by its parameter count
      - hmax
      - hsp
    balance: smote
    baselines: [nearest_neighbour]
    seeds: [1, 2, 3]

  - name: hsp_leaking
    datasets: [barcodes_leaking]
    model: barcode_cnn
    pooling: *methods
    baselines: [nearest_neighbour]
    seeds: [1]
