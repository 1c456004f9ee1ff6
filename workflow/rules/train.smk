rule train:
    """Train the cells of one bundle that the model store lacks."""
    input:
        data=get_training_data,
        checked=get_barrier,
    output:
        runs="results/{experiment}/bundles/{dataset}/{bundle}.json",
    log:
        "logs/train/{experiment}/{dataset}/{bundle}.log",
    priority: get_training_priority
    conda:
        GPU_ENV if ASKS_FOR_GPU else CPU_ENV
    threads: 1
    resources:
        gpu=int(SETTINGS.device == "gpu"),
        mem_mb=of_training(costs.training_megabytes),
        runtime=of_training(costs.training_minutes),
    params:
        digest=lambda wildcards: digest(get_bundle(wildcards).text.encode()),
        # As a function of resources, this long text stays out of Snakemake's records.
        bundle=lambda wildcards, resources: get_bundle(wildcards).text,
        device=get_device,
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
    conda:
        CPU_ENV
    resources:
        mem_mb=get_data_megabytes,
    params:
        code=source_hash("baselines/*", "analysis/*"),
    script:
        "../scripts/baseline.py"
