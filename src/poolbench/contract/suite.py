"""Runs every check on each method."""

import re
from collections.abc import Callable, Iterator, Sequence

from poolbench.contract import layer_checks, model_checks
from poolbench.contract.subject import Broken, Subject

CHECKS: dict[str, Callable[[Subject], None]] = {
    "values": layer_checks.values,
    "gradients": layer_checks.gradients,
    "finite": layer_checks.finite,
    "padding": layer_checks.padding,
    "trains": model_checks.trains,
}


def run_suite(subjects: Sequence[Subject]) -> Iterator[tuple[Subject, dict[str, str | None]]]:
    """For each subject, each check's problem, or None if it passed."""
    for subject, reloading in zip(subjects, model_checks.reload_elsewhere(subjects), strict=True):
        problems: dict[str, str | None] = {}
        for name, check in CHECKS.items():
            if name == "values" and subject.method.plugin:
                continue  # we have no formula for it
            try:
                check(subject)
                problems[name] = None
            except Exception as error:
                problems[name] = _describe(error)
        yield subject, problems | {"save and load": _describe(reloading) if reloading else None}


def _describe(error: Exception) -> str:
    """In one line, without the colours and the list of arguments that Keras adds."""
    text = re.sub(r"\x1b\[\d+m", "", str(error)).split("Arguments received by")[0]
    kind = "" if isinstance(error, Broken) else f"{type(error).__name__}: "
    return kind + " ".join(text.split())[:400]
