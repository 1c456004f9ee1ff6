rule train:
    """Train the cells of one bundle that the model store lacks."""
    input:
        data=rules.prepare.output.data,
    output:
        runs="results/{experiment}/bundles/{dataset}/{bundle}.json",
    log:
        "logs/train/{experiment}/{dataset}/{bundle}.log",
    threads: 1
    params:
        bundle=lambda wildcards: get_bundle(wildcards).model_dump_json(),
    script:
        "../scripts/train.py"
