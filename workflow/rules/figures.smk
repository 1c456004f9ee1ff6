rule figures:
    """Draw an experiment's scores and learning curves."""
    input:
        runs=rules.collect.output.runs,
        summary=rules.collect.output.summary,
        curves=rules.collect.output.curves,
    output:
        expand(
            "results/{{experiment}}/figures/{plot}.{format}",
            plot=["violin", "box", "curves"],
            format=SETTINGS.figures.formats,
        ),
    log:
        "logs/figures/{experiment}.log",
    params:
        figures=SETTINGS.figures.model_dump_json(),
        code=source_hash("figures"),
    script:
        "../scripts/figures.py"
