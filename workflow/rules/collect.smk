rule collect:
    """Tabulate an experiment's runs."""
    input:
        get_run_files,
    output:
        runs="results/{experiment}/runs.tsv",
        summary="results/{experiment}/summary.tsv",
        parameters="results/{experiment}/parameters.tsv",
        curves="results/{experiment}/curves.tsv",
    log:
        "logs/collect/{experiment}.log",
    params:
        comparison=get_comparison,
        code=source_hash("analysis"),
    script:
        "../scripts/collect.py"
