rule jaspar:
    """Unpack the known motifs of a group of species."""
    output:
        "resources/jaspar/{group}.json",
    log:
        "logs/jaspar/{group}.log",
    priority: 1  # Tomtom takes a minute to compile on first use; training can run beside it
    conda:
        CPU_ENV
    params:
        code=source_hash("motifs/*", "data/jaspar", "data/matrices"),
    script:
        "../scripts/jaspar.py"


rule motifs:
    """Turn the kernels of an experiment's models on one data set into named motifs."""
    input:
        runs=get_bundle_files,
        data=rules.prepare.output.data,
        jaspar=get_jaspar,
    output:
        kernels="results/{experiment}/motifs/{dataset}/kernels.tsv",
        meme="results/{experiment}/motifs/{dataset}/kernels.meme",
        recovery="results/{experiment}/motifs/{dataset}/recovery.tsv",
    log:
        "logs/motifs/{experiment}/{dataset}.log",
    conda:
        CPU_ENV
    params:
        definition=get_definition,
        top=lambda wildcards: EXPERIMENTS[wildcards.experiment].motifs.top,
    script:
        "../scripts/motifs.py"
