"""Errors that the user can put right, and the wording they share."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """A fault in the config or a data file. Its message is shown without a traceback."""


def nearest(name: object, valid: Iterable[str]) -> str | None:
    folded = {option.casefold(): option for option in valid}
    matches = get_close_matches(str(name).casefold(), folded, n=1, cutoff=0.5)
    return folded[matches[0]] if matches else None


def unknown(kind: str, name: object, valid: Iterable[str]) -> InputError:
    options = sorted(valid)
    guess = nearest(name, options)
    hints = [f"Did you mean {guess!r}?"] if guess else []
    if len(options) <= 20 and options != [guess]:
        hints.append(f"Choose from: {', '.join(options)}.")
    return InputError(" ".join([f"unknown {kind} {name!r}.", *hints]))
