rule download_bold:
    """Fetch a taxon's public records from BOLD."""
    output:
        "resources/bold/{taxon}.tsv",
    log:
        "logs/download_bold/{taxon}.log",
    localrule: True  # compute nodes often have no network
    # No `script` and no params: Snakemake would delete the download whenever either changed.
    shell:
        "{sys.executable:q} {SCRIPTS:q}/download_bold.py"
        " {wildcards.taxon:q} {SETTINGS.mirrors.bold:q} {output:q} {log:q}"


rule download:
    """Fetch all that the experiments need, and do nothing else."""
    input:
        [path for definition in DATASETS.values() for path in definition.downloads()],
