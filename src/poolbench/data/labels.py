"""Class labels as people type them."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import pandas as pd

from poolbench.errors import InputError, unknown
from poolbench.text import EMPTY

NO_LABEL = [*EMPTY, ".", "?"]
_PAIRS = [
    ("0", "1"),
    ("-1", "1"),
    ("-", "+"),
    ("false", "true"),
    ("no", "yes"),
    ("n", "y"),
    ("neg", "pos"),
    ("negative", "positive"),
    ("unbound", "bound"),
    ("inactive", "active"),
    ("control", "case"),
    ("unaffected", "affected"),
    ("absent", "present"),
    ("low", "high"),
]
_NEGATIVE = {pair[0] for pair in _PAIRS} - {"0"} | {"controls", "ctrl", "healthy", "normal"}
_NEGATIVE.add("other")
_OF_A_NEGATIVE = r"\b(non|(no|not|neg|negatives?|controls?|bg|background|random|shuf\w*)\b)"
_YAML_WORDS = {"true": "yes", "false": "no"}  # YAML reads an unquoted yes as true


def key(label: str) -> str:
    """What all spellings of a label share: `Aus_bus` is `aus bus`, and `1.0` is `1`."""
    return " ".join(_tidy(label).replace("_", " ").casefold().split())


def _tidy(label: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", label).split())
    return re.sub(r"^([+-]?\d+)(?:\.0*|,0{1,2})(?:[eE]\+0+)?$", r"\1", text)


def one_spelling(labels: pd.Series) -> pd.Series:
    """Each label in its commonest form."""
    spellings: dict[str, str] = {}
    counts = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    chosen = {label: spellings.setdefault(key(label), _tidy(label)) for label in counts.index}
    return labels.map(chosen).astype(str)


def unlabelled(labels: pd.Series) -> pd.Series:
    """`NA` can name a class, such as a continent or a gene, but not beside yes and no."""
    keys = {label: key(label) for label in labels.unique()}
    others = set(keys.values()) - set(NO_LABEL)
    coded = others in map(set, _PAIRS) or (
        len(others) > 1 and all(x.lstrip("+-").isdigit() for x in others)
    )
    missing = NO_LABEL if coded else ["", "#n/a"]
    return labels.isin([label for label in keys if keys[label] in missing])


def in_order(labels: Iterable[str]) -> list[str]:
    """By alphabet and number; but of two, the last is the positive one, so controls come first."""
    ordered = sorted(set(labels), key=lambda x: re.sub(r"\d+", lambda n: n[0].zfill(20), key(x)))
    return negative_first(ordered)


def negative_first(labels: list[str]) -> list[str]:
    return sorted(labels, key=lambda x: not _is_negative(x)) if len(labels) == 2 else labels


def _is_negative(label: str) -> bool:
    return key(label) in _NEGATIVE or bool(re.search(_OF_A_NEGATIVE, key(label)))


def as_spelt(wanted: Sequence[str], labels: Iterable[str]) -> list[str]:
    """The classes that the config lists, as the data spell them."""
    present = {key(label): label for label in labels}
    found = [present.get(key(w)) or present.get(_YAML_WORDS.get(key(w), "")) for w in wanted]
    for name, label in zip(wanted, found, strict=True):
        if not label:
            raise unknown("class", name, present.values())
        if found.count(label) > 1:
            raise InputError(f"two classes are both spellings of {label!r}. Rename one.")
    return list(filter(None, found))
