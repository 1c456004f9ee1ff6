"""A report of what the store holds so far, beside a study that is running or has failed."""

import shutil
from pathlib import Path

from poolbench import store
from poolbench.analysis.collect import tabulate, write_results
from poolbench.config.briefs import comparison, drawing, effective
from poolbench.config.cells import cells
from poolbench.config.load import load_published
from poolbench.config.settings import Experiment, Settings
from poolbench.figures.experiment import draw
from poolbench.files import read_json
from poolbench.inventory import baseline_file, shelf
from poolbench.layout import PARTIAL, REPORT
from poolbench.report.page import write_report


def write_partial(settings: Settings) -> tuple[Path, dict[str, str]]:
    """The report's path, and what each unfinished experiment lacks."""
    shutil.rmtree(PARTIAL, ignore_errors=True)
    PARTIAL.mkdir(parents=True)
    published, drawings, missing = load_published(settings), {}, {}
    for experiment in settings.experiments:
        runs, name = _finished(settings, experiment), experiment.name
        done, total = sum("pooling" in r for r in runs), experiment.size * len(experiment.datasets)
        if done < total:
            missing[name] = f"{total - done:,} of {total:,} models are not trained yet, or failed."
            if absent := [m for m in experiment.labels if all(r.get("pooling") != m for r in runs)]:
                missing[name] += f" None is there for {', '.join(absent)}."
        if done:
            brief, drawings[name] = (
                comparison(settings, experiment, published[name]),
                drawing(settings, experiment),
            )
            if brief.metric == "motif_recovery":  # that needs every model
                brief.metric = "auc"
                missing[name] = missing.get(name, "") + " AUC stands in for motif recovery."
            (PARTIAL / name).mkdir()
            write_results(PARTIAL / name, tabulate(runs, brief), brief)
            draw(PARTIAL / name, drawings[name])
    write_report(PARTIAL, effective(settings), drawings, missing)
    return PARTIAL / REPORT, missing


def _finished(settings: Settings, experiment: Experiment) -> list[dict]:
    runs, wanted = [], [(*pair, pair[1].key) for pair in cells(experiment, settings.backend)]
    for dataset in experiment.datasets:
        if place := shelf(dataset, settings.datasets[dataset], experiment.balance):
            runs += [
                {"dataset": dataset} | store.run_of(label, cell, place / key, result)
                for label, cell, key in wanted
                if (result := store.find(place / key))
            ]
            files = (baseline_file(dataset, name) for name in experiment.all_baselines)
            runs += [run for path in files if path for run in read_json(path)]
    return runs
