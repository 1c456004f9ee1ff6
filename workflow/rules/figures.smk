rule logos:
    """Draw the motifs that each method learned from one data set."""
    input:
        unpack(lambda wildcards: get_logo_inputs(wildcards.experiment, [wildcards.dataset])),
    output:
        get_logo_outputs("{experiment}", ["{dataset}"]),
    log:
        "logs/logos/{experiment}/{dataset}.log",
    conda:
        CPU_ENV
    params:
        **DRAWING,
        definitions=lambda wildcards: get_definitions([wildcards.dataset]),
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


# Rules for each experiment, as its config decides which figures it has.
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
            code=source_hash("figures/*"),
        script:
            "../scripts/figures.py"

    # In one job, as a job takes longer to start than a data set to draw.
    if drawn := get_logo_datasets(name):

        rule:
            name:
                f"logos_{number}"
            input:
                **get_logo_inputs(name, drawn),
            output:
                get_logo_outputs(name, drawn),
            log:
                f"logs/logos/{name}.log",
            conda:
                CPU_ENV
            params:
                **DRAWING,
                definitions=get_definitions(drawn),
            script:
                "../scripts/logos.py"
