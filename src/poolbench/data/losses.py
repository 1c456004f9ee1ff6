"""An audit's counts of dropped records, in words."""

from typing import Any

_PHRASES = {
    "chromosome_not_in_genome": "on chromosomes that the genome lacks",
    "no_known_base": "without a known base",
    "no_marker": "without a marker",
    "no_sequence": "without a sequence",
    "off_the_end_or_unknown": "off a chromosome's end or in unknown DNA",
    "other_marker": "of other markers",
    "over_max_class_size": "over `max_class_size`",
    "small_class": "in classes under `min_class_size`",
    "uncertain_name": "with uncertain names",
}


def losses(counts: dict[str, Any]) -> str:
    """Empty if there are none."""
    found = {k.removeprefix("dropped_"): n for k, n in counts.items() if k.startswith("dropped_")}
    return ", ".join(
        f"{count:,} {_PHRASES.get(why, why.replace('_', ' '))}"
        for why, count in found.items()
        if count
    )
