# These rules are local, as compute nodes often have no network. They have no `script` and no
# params: Snakemake would delete a download whenever either changed.


rule download_bold:
    """Fetch a taxon's public records from BOLD."""
    output:
        "resources/bold/{taxon}.tsv",
    log:
        "logs/download_bold/{taxon}.log",
    localrule: True
    shell:
        "{sys.executable:q} {SCRIPTS:q}/download_bold.py"
        " {wildcards.taxon:q} {SETTINGS.mirrors.bold:q} {output:q} {log:q}"


rule download_zeng:
    """Fetch one of Zeng et al.'s files."""
    output:
        ENCODE_FOLDER + "/zeng/{name}/{part,train|test}.data",
    log:
        "logs/download_zeng/{name}/{part}.log",
    localrule: True
    shell:
        "{sys.executable:q} {SCRIPTS:q}/download_encode.py zeng"
        " {SETTINGS.mirrors.zeng:q}/{wildcards.name:q}/{wildcards.part:q}.data {output:q} {log:q}"


rule download_peaks:
    """Fetch the peaks of one ENCODE experiment."""
    output:
        ENCODE_FILES["peaks"]["path"],
    log:
        "logs/download_peaks/{name}.log",
    localrule: True
    shell:
        "{sys.executable:q} {SCRIPTS:q}/download_encode.py peaks"
        " {SETTINGS.mirrors.peaks:q}/{wildcards.name:q}.narrowPeak.gz {output:q} {log:q}"


rule download_genome:
    """Fetch the genome that ENCODE's peaks were called on."""
    output:
        ENCODE_FILES["peaks"]["genome"],
    log:
        "logs/download_genome.log",
    localrule: True
    shell:
        "{sys.executable:q} {SCRIPTS:q}/download_encode.py genome"
        " {SETTINGS.mirrors.genome:q} {output:q} {log:q}"


rule download:
    """Fetch all that the experiments need, and do nothing else."""
    input:
        [path for definition in DATASETS.values() for path in definition.downloads()],
