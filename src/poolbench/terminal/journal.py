"""How jobs talk to the terminal: through a file, which also reaches it from a cluster node."""

import gc
import json
import os
import sys
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from poolbench.errors import InputError

PATH = Path("logs/journal.jsonl")


def note(**event: Any) -> None:
    with PATH.open("a") as journal:
        journal.write(json.dumps(event) + "\n")


def tell(subject: str, sentences: Iterable[str], details: str) -> None:
    """Show these at the end of the run, if there are any."""
    if text := " ".join(sentences):
        note(notice=f"{subject}: {text} Details are in {details}.")


class Reader:
    """Starts an empty journal and follows it."""

    def __init__(self) -> None:
        PATH.parent.mkdir(exist_ok=True)
        PATH.write_bytes(b"")
        self._position = 0

    def news(self) -> list[dict[str, Any]]:
        events = []
        with suppress(OSError), PATH.open("rb") as journal:
            journal.seek(self._position)
            while (line := journal.readline()).endswith(b"\n"):
                self._position += len(line)
                with suppress(ValueError):  # appends from two nodes can collide on NFS
                    events.append(json.loads(line))
        return events


@contextmanager
def job(log: str, subject: str) -> Iterator[None]:
    """Send all output to `log`, that of TensorFlow's C++ too, and report a failure in a line."""
    terminal = os.fdopen(os.dup(sys.stderr.fileno()), "w")
    with Path(log).open("w") as file:
        os.dup2(file.fileno(), sys.stdout.fileno())
        os.dup2(file.fileno(), sys.stderr.fileno())
    gc.set_threshold(50_000)  # jobs make millions of objects, and next to no cycles
    try:
        yield
    except Exception as error:
        if isinstance(error, InputError):
            message = f"Error in {subject}: {error}"
            print(message)
        else:
            message = f"Error in {subject}: {error!r:.300}. Details are in {log}."
            traceback.print_exc()
        print(message, file=terminal, flush=True)
        note(error=message)
        sys.exit(1)
