rule train:
    """Train the cells of one bundle that the model store lacks."""
    input:
        data=get_training_data,
    output:
        runs="results/{experiment}/bundles/{dataset}/{bundle}.json",
    log:
        "logs/train/{experiment}/{dataset}/{bundle}.log",
    threads: 1
    params:
        bundle=lambda wildcards: get_bundle(wildcards).model_dump_json(),
        # Snakemake does not track a function of resources, so a new device reruns nothing.
        device=lambda wildcards, resources: SETTINGS.device,
    script:
        "../scripts/train.py"


rule baseline:
    """Score a method without a network, on the data as it was before balancing."""
    input:
        data=rules.prepare.output.data,
    output:
        runs="results/datasets/{dataset}/baselines/{baseline}.json",
        predictions="results/datasets/{dataset}/baselines/{baseline}.tsv",
    log:
        "logs/baseline/{dataset}/{baseline}.log",
    params:
        code=source_hash("baselines") + source_hash("analysis"),
    script:
        "../scripts/baseline.py"
