rule report:
    """Put the verdicts, tables, figures and audits in one page."""
    input:
        expand(rules.collect.output, experiment=EXPERIMENTS),
        expand(rules.prepare.output.audit, dataset=DATASETS),
        get_pictures,
    output:
        report(str(RESULTS / REPORT), caption="../report/report.rst", category="Verdict"),
    log:
        "logs/report.log",
    conda:
        CPU_ENV
    params:
        settings=json.dumps(effective(SETTINGS)),
        drawings=[[name, each.model_dump_json()] for name, each in DRAWINGS.items()],
        code=source_hash("report/*"),
    script:
        "../scripts/report.py"
