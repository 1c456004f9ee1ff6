"""Snakemake's hooks: progress during a run, and the results or the errors at its end."""

import logging
import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from poolbench import store
from poolbench.config.bundles import Bundle
from poolbench.files import read_json
from poolbench.layout import REPORT, RESULTS
from poolbench.terminal.journal import PATH, Reader
from poolbench.terminal.progress import Job, Progress

SECONDS_BETWEEN_LOGGED_LINES = 10
MOST_MESSAGES = 10


class Monitor:
    def __init__(self) -> None:
        self._errors: list[str] = []
        self._notices: list[str] = []
        self._stop = threading.Event()

    def start(self, workflow: Any, bundle_of: Callable[[Any], Bundle]) -> None:
        """`bundle_of` gives a training job's bundle from its wildcards."""
        dag = workflow.dag
        jobs = {
            str(job.output.runs): _training_job(dag, job, bundle_of(job.wildcards))
            for job in dag.jobs
            if job.rule.name == "train"
        }
        self._summaries = sorted(j.output.summary for j in dag.jobs if j.rule.name == "collect")
        self._reports = any(job.rule.name == "report" for job in dag.jobs)
        if not workflow.output_settings.verbose:
            _hide_routine_messages(workflow.logger_manager.logger)
        progress = Progress(jobs)
        self._shown = progress.done < progress.total
        self._watcher = threading.Thread(target=self._watch, args=(Reader(), progress), daemon=True)
        self._watcher.start()

    def succeed(self) -> None:
        from poolbench.terminal.results import describe  # pandas would slow every parse

        self._finish()
        for summary in filter(os.path.exists, self._summaries):
            print("\n" + describe(summary), file=sys.stderr)
        self._show_messages()
        if self._reports:
            print(f"\nOpen {RESULTS / REPORT} for the whole answer.", file=sys.stderr)

    def fail(self) -> None:
        self._finish()
        self._show_messages()

    def _show_messages(self) -> None:
        """Last of all, where Snakemake's own messages cannot bury them."""
        for messages in self._notices, self._errors:
            distinct = list(dict.fromkeys(messages))
            for message in distinct[:MOST_MESSAGES]:
                print("\n" + message, file=sys.stderr)
            if len(distinct) > MOST_MESSAGES:
                print(f"\n{len(distinct) - MOST_MESSAGES} more are in {PATH}.", file=sys.stderr)

    def _finish(self) -> None:
        self._stop.set()
        self._watcher.join()

    def _watch(self, journal: Reader, progress: Progress) -> None:
        start, live, logged_at, last = time.monotonic(), sys.stderr.isatty(), -1e9, False
        pending = True
        while not last:
            last = self._stop.wait(1)
            for event in journal.news():
                if "error" in event:
                    self._errors.append(event["error"])
                elif "notice" in event:
                    self._notices.append(event["notice"])
                else:
                    (progress.screen if "screened" in event else progress.add)(**event)
                    pending = True
            elapsed = time.monotonic() - start
            due = live or last or elapsed - logged_at >= SECONDS_BETWEEN_LOGGED_LINES
            if self._shown and pending and due:
                # On a terminal the cursor returns to the line's start, for the next to replace it.
                ending = "\x1b[K\r" if live else "\n"
                print(progress.line(elapsed), end=ending, file=sys.stderr, flush=True)
                logged_at, pending = elapsed, False
        if live and self._shown:
            print(file=sys.stderr)


def _training_job(dag: Any, job: Any, bundle: Bundle) -> Job:
    (preparation,) = (other for other in dag.dependencies[job] if other.rule.name != "check")
    if not dag.needrun(job):
        stored = set(bundle.keys)
    elif dag.needrun(preparation) or not Path(preparation.output.audit).exists():
        stored = set()  # the data's fingerprint is not known yet
    else:
        shelf = store.ROOT / read_json(preparation.output.audit)["fingerprint"]
        stored = {folder.name for folder in shelf.glob("*")}
    return Job(job.input.data, bundle, stored)


def _hide_routine_messages(logger: logging.Logger) -> None:
    """Keep Snakemake's dozen lines a job to its log file. Its `--quiet` would hide errors too."""
    for handler in logger.handlers:
        if isinstance(handler, logging.StreamHandler) and type(handler) is not logging.FileHandler:
            handler.addFilter(lambda record: record.levelno >= logging.WARNING)
