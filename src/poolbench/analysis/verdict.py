"""The tests' outcomes in plain sentences. Only a corrected test can name a winner."""

import math
from collections.abc import Container, Iterable, Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from poolbench.analysis.choices import direction
from poolbench.analysis.metrics import METRIC_NAMES
from poolbench.analysis.ranking import contenders
from poolbench.analysis.tables import PROBLEMS
from poolbench.config.datasets import STANDARD

_TROUBLES = dict(zip(PROBLEMS, ["stayed at chance", "diverged", "failed"], strict=True))


class Finding(NamedTuple):
    claim: str
    evidence: str = ""
    winner: str | None = None
    unbeaten: Sequence[str] = ()
    scope: str = ""


class Verdict(NamedTuple):
    findings: list[Finding]
    caveats: list[str]

    def sentences(self) -> list[str]:
        found = [f"{f.scope}: " * bool(f.scope) + f"{f.claim} {f.evidence}" for f in self.findings]
        return [*map(str.strip, found), *self.caveats]


def verdict(
    runs: pd.DataFrame,
    comparisons: pd.DataFrame,
    metric: str,
    margin: float | None = None,
    simulated: Container[str] = (),
) -> Verdict:
    networks = contenders(runs)
    tests = comparisons.dropna(subset="outcome").fillna({"kernels": 0})
    by_dataset = tests["dataset"].notna().any()
    keys = ["dataset", "kernels"] if by_dataset else ["kernels"]
    by_place = dict(list(tests.groupby(keys)))
    alike: dict[tuple, list[tuple[tuple, Finding]]] = {}
    for place, own in networks.groupby(keys, sort=False):
        finding = _finding(own, by_place.get(place, tests[:0]), metric, margin)
        alike.setdefault((finding.claim, *finding.unbeaten), []).append((place, finding))
    findings = [_merged(group, networks, by_dataset) for group in alike.values()]
    caveats = [*_of_design(networks, comparisons, by_dataset), *_of_runs(runs, metric, simulated)]
    return Verdict(findings, caveats)


def listing(names: Iterable[object], most: int = 6) -> str:
    words = list(map(str, names))
    if len(words) > most:
        words[most - 1 :] = [f"{len(words) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _finding(runs: pd.DataFrame, tests: pd.DataFrame, metric: str, margin: float | None) -> Finding:
    name, scored = METRIC_NAMES.get(metric, metric), runs.dropna(subset=metric)
    methods, learned = list(scored["method"].unique()), set(runs["method"][runs["status"] == "ok"])
    if not methods:
        return Finding(f"No model has a test {name}.")
    if not learned:
        return Finding("No method did better than guessing, so none is best.")
    if len(methods) == 1:
        mean = scored.groupby("dataset")[metric].mean().mean()
        return Finding(
            f"Only {methods[0]} has a score, so nothing is compared.",
            f"Its mean test {name} is {mean:.3f}.",
        )
    if tests.empty:
        return Finding("No two methods have scores on the same data and seed.")

    tests = _better_first(tests, metric)
    wins = tests[tests["outcome"] == "better"]
    unbeaten = [method for method in methods if method not in set(wins["against"])]
    for method, own in wins.groupby("method"):
        if len(own) == len(methods) - 1 and method in learned:
            closest = _evidence(own.loc[own["difference"].abs().idxmin()], name)
            rest = " of those that have scores" * (len(methods) < runs["method"].nunique())
            return Finding(f"{method} is best{rest}.", closest, method, [method])
    among = tests[tests["method"].isin(unbeaten) & tests["against"].isin(unbeaten)]
    beaten = [method for method in methods if method not in unbeaten]
    worse = f"Shown to be worse than another: {listing(beaten)}. " if beaten else ""
    if among.empty:
        return Finding("No method is shown to beat all the others.", worse, None, unbeaten)
    widest = _evidence(among.loc[among["difference"].abs().idxmax()], name)
    if (among["outcome"] == "equivalent").sum() == math.comb(len(unbeaten), 2):
        claim = (
            f"No practical difference between {listing(unbeaten)}: all within {margin:g} {name}."
        )
    else:
        claim = f"No clear winner among {listing(unbeaten)}."
    return Finding(claim, worse + widest, None, unbeaten)


def _better_first(tests: pd.DataFrame, metric: str) -> pd.DataFrame:
    swapped = tests.assign(
        method=tests["against"],
        against=tests["method"],
        difference=-tests["difference"],
        low=-tests["high"],
        high=-tests["low"],
        wins=tests["losses"],
        outcome=tests["outcome"].replace("worse", "better"),
    )
    return tests.where(direction(metric) * tests["difference"] >= 0, swapped, axis=0)


def _evidence(test: pd.Series, metric: str) -> str:
    unit = ("data set" if pd.isna(test["dataset"]) else "seed") + "s" * int(test["n"] > 1)
    digits = next((n for n in (3, 4, 5) if abs(test["difference"]) >= 2 / 10**n), 3)
    gain, low, high = (f"{test[key]:+.{digits}f}" for key in ("difference", "low", "high"))
    interval = f"95% interval {low} to {high}; " * pd.notna(test["low"])
    p = "< 0.001" if test["p_holm"] < 0.001 else f"= {test['p_holm']:.2g}"
    gap = "Narrowest lead" if test["outcome"] == "better" else "Widest gap"
    return (
        f"{gap}: {test['method']} over {test['against']}, {gain} {metric} "
        f"({interval}ahead on {test['wins']:.0f} of {test['n']:.0f} {unit}; corrected p {p})."
    )


def _merged(group: list[tuple[tuple, Finding]], runs: pd.DataFrame, by_dataset: bool) -> Finding:
    """Places with one claim share a sentence."""
    counts: dict[str, list[int]] = {}
    for place, _ in group:
        counts.setdefault(place[0] if by_dataset else "", []).append(int(place[-1]))
    several = runs["kernels"].nunique() > 1
    places = [
        (name + f" with {listing(own)} kernels" * several).strip() for name, own in counts.items()
    ]
    scope = f"On {listing(places)}" if by_dataset else places[0].capitalize()
    first = group[0][1]
    whose = " These numbers are for the first case." * bool(len(group) > 1 and first.evidence)
    return first._replace(scope=scope, evidence=first.evidence + whose)


def _of_design(runs: pd.DataFrame, comparisons: pd.DataFrame, by_dataset: bool) -> Iterator[str]:
    if len(shared := runs["dataset"][runs.groupby("unit")["dataset"].transform("nunique") > 1]):
        yield f"Data sets from the same records count as one: {listing(shared.unique())}."
    if not by_dataset:
        return
    have = max([1, *comparisons["n"][comparisons["dataset"].isna()].astype(int)])
    needed, one = comparisons["datasets_needed"].iloc[0], runs["dataset"].nunique() == 1
    yield (
        f"This holds for {'this data set' if one else 'each data set'} alone. A claim across "
        f"data sets needs at least {needed} with scores, and this experiment has {have}."
    )
    if (comparisons["n"][comparisons["dataset"].notna()] == 1).any():
        yield "One seed cannot show how much training varies, so it names no winner. Add seeds."


def _of_runs(runs: pd.DataFrame, metric: str, simulated: Container[str]) -> Iterator[str]:
    networks, datasets = contenders(runs), runs["dataset"].unique()
    if len(leaking := runs["dataset"][runs["protocol"] != STANDARD].unique()):
        yield f"{listing(leaking)}: balanced before the split, which leaks and flatters the scores."
    if len(networks) < runs["pooling"].count():
        yield "Each method's learning rate and options were chosen on validation data."
    for status, what in _TROUBLES.items():
        counts = (
            networks["status"]
            .eq(status)
            .groupby(networks["method"], sort=False)
            .agg(["sum", "size"])
        )
        if affected := [f"{n} of {size} with {m}" for m, n, size in counts.itertuples() if n]:
            yield f"Runs that {what}: {listing(affected)}."
    merit = direction(metric) * runs[metric]
    by_method = merit[networks.index].groupby(
        [networks[k] for k in ("dataset", "kernels", "method")]
    )
    best = by_method.mean().groupby("dataset").max()
    for model, own in runs[runs["pooling"].isna()].groupby("model", sort=False):
        if len(ahead := own["dataset"][merit[own.index] >= own["dataset"].map(best)]):
            yield f"The baseline {model} does as well as any network on {listing(ahead)}."
    if made_up := sum(name in simulated for name in datasets):
        which = "The data are" if made_up == len(datasets) else "Some data sets are"
        yield f"{which} simulated, which says little about real ones."
