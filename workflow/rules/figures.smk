DRAWING = {"figures": SETTINGS.figures.model_dump_json(), "code": source_hash("figures")}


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
        **DRAWING,
    script:
        "../scripts/figures.py"


rule sweep:
    """Draw the scores along one option of a pooling method."""
    input:
        runs=rules.collect.output.runs,
        summary=rules.collect.output.summary,
    output:
        expand(
            "results/{{experiment}}/figures/sweep_{{option}}_{plot}.{format}",
            plot=["violin", "box"],
            format=SETTINGS.figures.formats,
        ),
    log:
        "logs/sweep/{experiment}/{option}.log",
    params:
        **DRAWING,
        entries=get_sweep,
    script:
        "../scripts/sweep.py"


rule differences:
    """Draw each method's difference from the reference on each data set."""
    input:
        summary=rules.collect.output.summary,
        overall=rules.collect.output.overall,
    output:
        expand(
            "results/{{experiment}}/figures/differences.{format}", format=SETTINGS.figures.formats
        ),
    log:
        "logs/differences/{experiment}.log",
    params:
        **DRAWING,
    script:
        "../scripts/differences.py"


rule logos:
    """Draw the motifs that each method learned from one data set."""
    input:
        **rules.motifs.output,
        runs=rules.collect.output.runs,
        summary=rules.collect.output.summary,
    output:
        expand(
            "results/{{experiment}}/motifs/{{dataset}}/logos.{format}",
            format=SETTINGS.figures.formats,
        ),
    log:
        "logs/logos/{experiment}/{dataset}.log",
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
        expand("results/datasets/{{dataset}}/promoters.{format}", format=SETTINGS.figures.formats),
    log:
        "logs/manhattan/{dataset}.log",
    params:
        **DRAWING,
        score=lambda wildcards: get_screening(wildcards).score,
    script:
        "../scripts/manhattan.py"
