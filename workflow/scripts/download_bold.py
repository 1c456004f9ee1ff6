import sys
from pathlib import Path

from poolbench.data.bold_api import download_taxon
from poolbench.terminal.journal import job

taxon, api, output, log = sys.argv[1:]
with job(log, f"the download of {taxon!r}"):
    download_taxon(taxon, api, Path(output))
