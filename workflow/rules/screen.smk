rule windows:
    """Read or simulate a cohort, split its people, and store each promoter's window."""
    input:
        get_sources,
        RECORDS_BEGAN,
    output:
        cohort="results/datasets/{dataset}/cohort.h5",
    log:
        "logs/windows/{dataset}.log",
    priority: 1
    conda:
        CPU_ENV
    resources:
        mem_mb=get_data_megabytes,
    params:
        definition=get_cohort_definition,
        stamps=get_source_stamps,
        code=DATA_CODE,
    script:
        "../scripts/windows.py"


rule screen:
    """Cross-validate a small network on each promoter of one shard."""
    input:
        cohort=rules.windows.output.cohort,
    output:
        scores=r"results/datasets/{dataset}/screening/{shard,\d+}-of-{shards,\d+}.json",
    log:
        "logs/screen/{dataset}/{shard}-of-{shards}.log",
    priority: 1
    conda:
        CPU_ENV
    threads: 1
    resources:
        mem_mb=lambda wildcards, attempt: costs.SCREENING_MEGABYTES * attempt,
        runtime=get_screening_minutes,
    params:
        training=lambda wildcards: get_screening(wildcards).training.model_dump_json(),
        version=TRAINING_VERSION,
    script:
        "../scripts/screen.py"


rule promoters:
    """Rank a cohort's promoters, and select the best of each chromosome."""
    input:
        cohort=rules.windows.output.cohort,
        scores=get_shards,
    output:
        promoters="results/datasets/{dataset}/promoters.tsv",
    log:
        "logs/promoters/{dataset}.log",
    priority: 1
    conda:
        CPU_ENV
    params:
        screening=lambda wildcards: get_screening(wildcards).model_dump_json(),
    script:
        "../scripts/promoters.py"
