rule download_bold:
    # Neither a script nor params: a newer script or another mirror would delete what was fetched.
    """Fetch a taxon's public records from BOLD."""
    output:
        table="resources/bold/{taxon}.tsv",
    log:
        "logs/download_bold/{taxon}.log",
    localrule: True  # compute nodes often have no network
    run:
        from poolbench.data.bold_api import download_taxon

        with job(log[0], f"the download of {wildcards.taxon!r}"):
            download_taxon(wildcards.taxon, SETTINGS.mirrors.bold, Path(output.table))


rule download:
    """Fetch all that the experiments need, and do nothing else."""
    input:
        [path for definition in DATASETS.values() for path in definition.downloads()],
