# These rules are local, as compute nodes often have no network. A source can change, so a file is
# fetched once: `update` keeps Snakemake from deleting it, and to fetch it anew, you delete it.


rule download_bold:
    """Fetch a taxon's public records from BOLD."""
    output:
        update("resources/bold/{taxon}.tsv"),
    log:
        "logs/download_bold/{taxon}.log",
    localrule: True
    conda:
        CPU_ENV
    params:
        source=get_download("bold", "{taxon}"),
    script:
        "../scripts/download.py"


rule download_zeng:
    """Fetch one of Zeng et al.'s files."""
    output:
        update(ENCODE_FILES["zeng"]["train"].replace("train", "{part,train|test}")),
    log:
        "logs/download_zeng/{name}/{part}.log",
    localrule: True
    conda:
        CPU_ENV
    params:
        source=get_download("zeng", "{name}/{part}.data"),
    script:
        "../scripts/download.py"


rule download_peaks:
    """Fetch the peaks of one ENCODE experiment."""
    output:
        update(ENCODE_FILES["peaks"]["path"]),
    log:
        "logs/download_peaks/{name}.log",
    localrule: True
    conda:
        CPU_ENV
    params:
        source=get_download("peaks", "{name}.narrowPeak.gz"),
    script:
        "../scripts/download.py"


rule download_genome:
    """Fetch the genome that ENCODE's peaks were called on."""
    output:
        update(ENCODE_FILES["peaks"]["genome"]),
    log:
        "logs/download_genome.log",
    localrule: True
    conda:
        CPU_ENV
    params:
        source=get_download("genome", ""),
    script:
        "../scripts/download.py"


rule download:
    """Fetch all that the experiments need, and do nothing else."""
    input:
        [path for definition in DATASETS.values() for path in definition.downloads()],
