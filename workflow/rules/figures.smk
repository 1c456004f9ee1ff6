# A rule for each experiment, as its config decides which figures it has.
for number, (name, drawing) in enumerate(DRAWINGS.items(), start=1):

    rule:
        name:
            f"figures_{number}"
        input:
            **{table: path.format(experiment=name) for table, path in rules.collect.output.items()},
        output:
            get_figure_outputs(name),
        log:
            f"logs/figures/{name}.log",
        conda:
            CPU_ENV
        resources:
            mem_mb=get_table_megabytes(name),
        params:
            drawing=drawing.model_dump_json(),
            code=source_hash("figures"),
        script:
            "../scripts/figures.py"


rule logos:
    """Draw the motifs that each method learned from one data set."""
    input:
        **rules.motifs.output,
        runs=rules.collect.output.runs,
        summary=rules.collect.output.summary,
    output:
        get_formats(
            "results/{experiment}/motifs/{dataset}/logos", "logos", "{experiment}", "{dataset}"
        ),
    log:
        "logs/logos/{experiment}/{dataset}.log",
    conda:
        CPU_ENV
    params:
        **DRAWING,
        definition=get_definition,
    script:
        "../scripts/logos.py"


rule manhattan:
    """Draw a cohort's screening scores along the genome."""
    input:
        promoters=rules.promoters.output.promoters,
    output:
        get_formats("results/datasets/{dataset}/promoters", "promoters", "Data sets", "{dataset}"),
    log:
        "logs/manhattan/{dataset}.log",
    conda:
        CPU_ENV
    params:
        **DRAWING,
        score=lambda wildcards: get_screening(wildcards).score,
    script:
        "../scripts/manhattan.py"
