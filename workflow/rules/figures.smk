rule figures:
    """Draw an experiment's scores."""
    input:
        runs=rules.collect.output.runs,
    output:
        expand(
            "results/{{experiment}}/figures/{plot}.{format}",
            plot=["violin", "box"],
            format=SETTINGS.figures.formats,
        ),
    log:
        "logs/figures/{experiment}.log",
    params:
        metric=lambda wildcards: EXPERIMENTS[wildcards.experiment].metric,
        figures=SETTINGS.figures.model_dump_json(),
        code=source_hash("figures"),
    script:
        "../scripts/figures.py"
