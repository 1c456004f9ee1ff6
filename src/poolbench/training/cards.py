"""Gives the jobs on one machine a GPU each. Snakemake counts cards, but does not name them."""

import fcntl
import os
import shutil
import subprocess
import tempfile
from itertools import count
from pathlib import Path

from poolbench.files import digest


def visible_cards() -> list[str]:
    if (listed := os.environ.get("CUDA_VISIBLE_DEVICES")) is not None:
        return list(filter(None, listed.split(",")))
    if not shutil.which("nvidia-smi"):
        return []
    query = ["nvidia-smi", "--query-gpu=uuid", "--format=csv,noheader"]
    answer = subprocess.run(query, capture_output=True, text=True)
    return [] if answer.returncode else answer.stdout.split()


def claim(cards: list[str]) -> str:
    """The card with the fewest jobs. The claim lasts until this process ends, however it ends."""
    for place in count():
        for card in cards:
            name = f"poolbench-{os.getuid()}-{digest(card.encode())}-{place}.lock"
            lock = os.open(Path(tempfile.gettempdir(), name), os.O_CREAT | os.O_RDWR, 0o600)
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
                return card
            except BlockingIOError:
                os.close(lock)
    raise AssertionError
