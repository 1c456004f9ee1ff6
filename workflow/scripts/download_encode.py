import sys
from pathlib import Path

from poolbench.data.encode import fetch
from poolbench.terminal.journal import job

kind, url, output, log = sys.argv[1:]
with job(log, f"the download of {output}"):
    fetch(kind, url, Path(output))
