rule prepare:
    """Read or simulate a data set, then split, encode and audit it."""
    input:
        get_sources,
        RECORDS_BEGAN,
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
        code=source_hash("data"),
    script:
        "../scripts/prepare.py"
