"""What a user should hear about their data without opening its audit."""

from collections.abc import Iterator
from typing import Any


def of_dataset(audit: dict[str, Any]) -> Iterator[str]:
    for file in audit.get("files", {}).values():
        dropped = [
            f"{count:,} {key.removeprefix('dropped_').replace('_', ' ')}"
            for key, count in file.items()
            if key.startswith("dropped_") and count
        ]
        if dropped:
            yield f"Dropped from {file['read']:,} records: {', '.join(dropped)}."
        if file.get("centred_on_midpoint"):
            yield f"{file['centred_on_midpoint']:,} intervals name no summit; midpoints serve."
        if file.get("without_a_negative"):
            yield f"The genome has no room for {file['without_a_negative']:,} of the negatives."
        if file.get("records_cut"):
            yield f"{file['records_cut']:,} records were cut to fit `length`."
        if file.get("not_aligned"):
            yield f"{file['not_aligned']:,} records lie off `align_to`, and are read as written."
    if audit["largest_group"] > max(audit["records"] / 20, 20):
        shares = ", ".join(f"{share:.0%} {split}" for split, share in audit["split_shares"].items())
        yield f"{audit['largest_group']:,} relatives stay together; the split is {shares}."
    for split, names in audit["classes_missing"].items():
        if names:
            shown = ", ".join(map(repr, names[:3])) + " and others" * (len(names) > 3)
            total = len(audit["splits"][split])
            yield f"The {split} split lacks {len(names)} of {total} classes: {shown}."


def of_balance(report: dict[str, Any]) -> Iterator[str]:
    if report.get("records_added") == 0:
        yield (
            f"{report['method']} added nothing, as no class has under {report['lifted_to']} "
            "training records. Its `threshold` sets the size that classes are lifted to."
        )
