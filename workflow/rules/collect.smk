rule collect:
    """Tabulate an experiment's runs, test the differences, and give the verdict."""
    input:
        runs=get_run_files,
        checked=rules.check.output,
        recovery=get_recovery_files,
        audits=lambda wildcards: expand(rules.prepare.output.audit, dataset=get_planted(wildcards)),
    output:
        **{name: f"results/{{experiment}}/{name}.tsv" for name in TABLES},
        verdict=f"results/{{experiment}}/{VERDICT}",
    log:
        "logs/collect/{experiment}.log",
    conda:
        CPU_ENV
    resources:
        mem_mb=lambda wildcards, attempt: get_table_megabytes(wildcards.experiment) * attempt,
    params:
        comparison=get_comparison,
        code=source_hash("analysis/*"),
    script:
        "../scripts/collect.py"
