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
    params:
        definition=get_definition,
        stamps=get_source_stamps,
        code=DATA_CODE,
    script:
        "../scripts/prepare.py"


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
    params:
        settings=lambda wildcards: BALANCES[wildcards.balance].model_dump_json(),
    script:
        "../scripts/balance.py"
