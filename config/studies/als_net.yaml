# Yin et al. 2019: Promoter-CNN, then ALS-Net beside four classifiers. Their cohort is not public,
# so these are simulated: 2,000 people, and 120 promoters on 4 chromosomes, of which 8 are causal.
# For your own, use `format: genotypes`. docs/genotypes.md has the results.

datasets:
  clean: &cohort
    format: simulated_genotypes
    seed: 5
    screening: {score: accuracy}  # as in the paper
  confounded:
    <<: *cohort
    confounding: 0.7  # the batch alone gets 85% right; in the paper's cohort, 84%
  shuffled:
    <<: *cohort
    shuffle_labels: true  # any score above chance here would be a leak

experiments:
  - &study
    name: als_net
    datasets: [clean, confounded]
    model: als_net
    pooling: [average, capsule]  # the paper's is average
    reference: average
    metric: accuracy
    baselines: [logistic, svm, random_forest, adaboost]
    seeds: [1, 2, 3]
    training: {epochs: 15}  # the paper has 30, but the validation loss is lowest long before
  - {<<: *study, name: als_net_shuffled, datasets: [shuffled], seeds: [1]}
