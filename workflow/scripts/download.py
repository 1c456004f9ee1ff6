from pathlib import Path

from poolbench.downloads.bold_api import download_taxon
from poolbench.downloads.encode import fetch
from poolbench.terminal.journal import job

(kind, mirror, name), output = snakemake.params.source, Path(snakemake.output[0])
with job(snakemake.log[0], f"the download of {output}"):
    if output.exists():
        print("Kept from an earlier run.")
    elif kind == "bold":
        download_taxon(name, mirror, output)
    else:
        fetch(kind, f"{mirror}/{name}".removesuffix("/"), output)
