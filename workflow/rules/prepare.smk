rule prepare:
    """Read or simulate a data set, then split, encode and audit it."""
    input:
        unpack(get_material),
    output:
        data="results/datasets/{dataset}/encoded.npz",
        splits="results/datasets/{dataset}/splits.tsv",
        audit="results/datasets/{dataset}/audit.json",
    log:
        "logs/prepare/{dataset}.log",
    priority: 1  # so that a bad file is found before hours of training
    conda:
        CPU_ENV
    resources:
        mem_mb=get_data_megabytes,
    params:
        definition=get_definition,
        origin=lambda wildcards: DATASETS[wildcards.dataset].origin(),
        code=DATA_CODE,
    script:
        "../scripts/prepare.py"


rule check:
    """An experiment trains nothing until the user's files are read, and suit its model."""
    input:
        lambda wildcards: expand(rules.prepare.output.audit, dataset=get_needs(wildcards).datasets),
    output:
        touch("results/{experiment}/bundles/.checked"),
    log:
        "logs/check/{experiment}.log",
    priority: 1
    localrule: True
    conda:
        CPU_ENV
    params:
        needs=lambda wildcards: json.dumps(get_needs(wildcards)),
    script:
        "../scripts/check.py"


rule balance:
    """Even out the classes of a data set's training split."""
    input:
        data=rules.prepare.output.data,
    output:
        data="results/datasets/{dataset}/balanced/{balance}.npz",
        audit="results/datasets/{dataset}/balanced/{balance}.json",
    log:
        "logs/balance/{dataset}/{balance}.log",
    priority: 1
    conda:
        CPU_ENV
    resources:
        mem_mb=get_data_megabytes,
    params:
        settings=lambda wildcards: BALANCES[wildcards.balance].model_dump_json(),
    script:
        "../scripts/balance.py"
