rule collect:
    """Tabulate an experiment's runs."""
    input:
        runs=get_run_files,
        recovery=get_recovery_files,
        audits=lambda wildcards: expand(rules.prepare.output.audit, dataset=get_planted(wildcards)),
    output:
        runs="results/{experiment}/runs.tsv",
        summary="results/{experiment}/summary.tsv",
        overall="results/{experiment}/overall.tsv",
        parameters="results/{experiment}/parameters.tsv",
        curves="results/{experiment}/curves.tsv",
    log:
        "logs/collect/{experiment}.log",
    params:
        comparison=get_comparison,
        code=source_hash("analysis"),
    script:
        "../scripts/collect.py"
