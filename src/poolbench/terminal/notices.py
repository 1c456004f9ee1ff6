"""What a user should hear about their data without opening its audit."""

from collections.abc import Iterator
from typing import Any

from poolbench.data.losses import losses

UNEVEN_MISSING = 0.005  # the difference between classes, as a share of calls, that is told


def of_dataset(audit: dict[str, Any]) -> Iterator[str]:
    for name, file in audit.get("files", {}).items():
        if dropped := losses(file):
            what = {"genes": "genes", "phenotypes": "people"}.get(name, "records")
            yield f"Dropped from {file['read']:,} {what}: {dropped}."
        if file.get("centred_on_midpoint"):
            yield f"{file['centred_on_midpoint']:,} intervals have no summit; midpoints are used."
        if file.get("without_a_negative"):
            yield f"The genome has no room for {file['without_a_negative']:,} of the negatives."
        if file.get("records_cut"):
            yield f"{file['records_cut']:,} records were cut to fit `length`."
        if file.get("not_aligned"):
            yield f"{file['not_aligned']:,} records lie off `align_to`, and are read as written."
    if short := audit.get("below_min_length"):
        yield f"Dropped {short:,} records shorter than `min_length`."
    if len(audit["classes"]) == 2 and audit["classes"] != ["0", "1"]:
        yield f"The positive class is {audit['classes'][1]!r}."
    if conflicts := audit["sequences_with_conflicting_labels"]:
        example = audit["conflicting_ids"][0]
        yield f"{conflicts:,} sequences appear under two labels, such as that of {example!r}."
    for name in audit["classes"]:
        if name.lower() in {"na", "n/a", "nan", "null"}:
            yield f"{name!r} is read as a class. If it marks a missing label, list the `classes`."
    yield from _leaks(audit)
    if "promoters" in audit:
        yield from _of_cohort(audit)
    if audit["largest_group"] > max(audit["records"] / 20, 20):
        shares = ", ".join(f"{share:.0%} {split}" for split, share in audit["split_shares"].items())
        yield f"{audit['largest_group']:,} relatives stay together; the split is {shares}."
    for split, names in audit["classes_missing"].items():
        if names:
            shown = ", ".join(map(repr, names[:3])) + " and others" * (len(names) > 3)
            total = len(audit["splits"][split])
            yield f"The {split} split lacks {len(names)} of {total} classes: {shown}."


def _leaks(audit: dict[str, Any]) -> Iterator[str]:
    for split, harm in ("test", "flatter the scores"), ("validation", "hide overfitting"):
        seen, size = audit["leaks"][f"{split}_in_train"], sum(audit["splits"][split].values())
        if seen["any_relative"]:
            yield (
                f"{seen['any_relative']:,} of {size:,} {split} records have a relative in training "
                f"({seen['same_sequence']:,} the same sequence), which can {harm}."
            )


def _of_cohort(audit: dict[str, Any]) -> Iterator[str]:
    files, promoters, missing = audit["files"], audit["promoters"], audit["missing_by_class"]
    if audit["labels_shuffled"]:
        yield "Its labels are shuffled, so every score should be at chance."
    if unlabelled := files.get("phenotypes", {}).get("genotyped_without_label"):
        yield f"{unlabelled:,} people have genotypes but no label."
    if failing := files["genotypes"].get("sites_failing_filter"):
        yield f"{failing:,} variants in the windows fail the file's FILTER, and were kept."
    if max(missing.values()) - min(missing.values()) > UNEVEN_MISSING:
        shares = ", ".join(f"{share:.1%} in {name!r}" for name, share in missing.items())
        yield f"Missing calls differ by class ({shares}), which a model can learn from."
    if promoters["diverged"]:
        yield f"{promoters['diverged']:,} promoters diverged; lower screening.learning_rate."
    if "causal" in promoters:
        kept, causal = promoters["causal_selected"], promoters["causal"]
        yield f"Screening selected {kept} of the {causal} causal promoters."


def of_balance(report: dict[str, Any]) -> Iterator[str]:
    if report.get("records_added") == 0:
        yield (
            f"{report['method']} added nothing, as no class has under {report['lifted_to']} "
            "training records. Its `threshold` sets the size that classes are lifted to."
        )
