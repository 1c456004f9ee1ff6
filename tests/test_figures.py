from itertools import product

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PathCollection

from poolbench.analysis.tables import CURVES, METRICS, summary_table
from poolbench.config.datasets import LEAKING
from poolbench.config.figures import Figures, colours
from poolbench.figures.curves import plot_curves
from poolbench.figures.differences import plot_differences
from poolbench.figures.scores import SHAPES, plot_scores, plot_sweep
from poolbench.figures.style import save

PALETTE = colours([["x", "stuck", "broken"]])


def some_runs(datasets, methods, kernels, seeds):
    grid = product([f"set {i}" for i in range(datasets)], methods, kernels, range(seeds))
    runs = pd.DataFrame(grid, columns=["dataset", "pooling", "kernels", "seed"])
    return runs.assign(
        model="motif_cnn",
        protocol="standard",
        status="ok",
        method="x",
        auc=np.random.default_rng(0).uniform(0.5, 1, len(runs)),
    )


def points(axes):
    dots = [c.get_offsets() for c in axes.collections if isinstance(c, PathCollection)]
    return sorted(y for offsets in dots for _, y in offsets)


@pytest.mark.parametrize("plot", SHAPES)
@pytest.mark.parametrize(
    "shape",
    [(1, ["max"], [8], 1), (2, ["max", "average"], [8, 128], 4), (30, ["max", "x"], [8], 2)],
)
def test_every_run_is_drawn_in_its_panel(plot, shape, tmp_path):
    runs = some_runs(*shape)
    figure = plot_scores(runs, "auc", PALETTE, SHAPES[plot])
    for axes in figure.axes:
        shown = runs if shape[0] == 30 else runs[runs["dataset"] == axes.get_title()]
        assert points(axes) == sorted(shown["auc"])
    assert sum(len(points(axes)) for axes in figure.axes) == len(runs)
    save(figure, tmp_path / plot, Figures(formats=["svg"]))
    assert "Test AUC" in (tmp_path / f"{plot}.svg").read_text()


@pytest.mark.parametrize("plot", SHAPES)
def test_stuck_and_failed_runs_stay_in_sight(plot, tmp_path):
    runs = some_runs(1, ["stuck", "broken"], [8], 3)
    runs["status"], runs["auc"] = np.repeat(["at_chance", "failed"], 3), np.repeat([0.5, np.nan], 3)
    figure = plot_scores(runs, "auc", PALETTE, SHAPES[plot])
    assert points(figure.axes[0]) == [0.5] * 3
    save(figure, tmp_path / plot, Figures(formats=["svg"]))
    drawn = (tmp_path / f"{plot}.svg").read_text()
    assert "3 failed" in drawn
    assert "run at chance" in drawn


def test_many_methods_get_a_panel_for_each_kernel_count():
    methods = [f"method {n}" for n in range(16)]
    runs = some_runs(1, methods, [8, 16, 32], 1)
    figure = plot_scores(runs, "auc", colours([methods]), SHAPES["box"])
    for axes, (kernels, own) in zip(figure.axes, runs.groupby("kernels"), strict=True):
        assert (axes.get_title(), points(axes)) == (f"set 0, {kernels} kernels", sorted(own["auc"]))


def test_a_leaking_data_set_keeps_its_own_panel_among_many():
    runs = some_runs(30, ["max"], [8], 1)
    runs.loc[0, "protocol"] = LEAKING
    leaking, others = plot_scores(runs, "auc", PALETTE, SHAPES["box"]).axes
    assert "leaking" in leaking.get_title()
    assert (len(points(leaking)), len(points(others))) == (1, 29)


def test_a_curve_is_the_median_while_half_of_the_seeds_still_train():
    runs = some_runs(1, ["max"], [8], 3)
    curves = runs.loc[[0, 0, 0, 1, 1, 2]].assign(epoch=[1, 2, 3, 1, 2, 1])
    curves[CURVES] = np.array([1, 2, 3, 5, 6, 6])[:, None] + 10 * np.arange(6)
    drawn = [
        list(line.get_ydata()) for axes in plot_curves(curves, PALETTE).axes for line in axes.lines
    ]
    assert drawn == [[5 + shift, 4 + shift] for shift in (10, 0, 30, 20, 50, 40)]


@pytest.mark.parametrize("shape", SHAPES)
def test_a_sweep_has_its_values_in_order_and_the_reference_as_a_line(shape):
    runs = some_runs(1, ["max", "x a=10", "x a=2", "other"], [8, 16], 3)
    entries = {"x a=2": ("x", "2"), "x a=10": ("x", "10")}
    figure = plot_sweep(runs, "auc", PALETTE, SHAPES[shape], "a", entries, "max")
    for axes, (_, own) in zip(figure.axes, runs.groupby("kernels"), strict=True):
        assert [label.get_text() for label in axes.get_xticklabels()] == ["2", "10"]
        assert points(axes) == sorted(own["auc"][own["pooling"].isin(entries)])
        assert axes.lines[0].get_ydata()[0] == own["auc"][own["pooling"] == "max"].median()


@pytest.mark.parametrize("datasets", [5, 200])
def test_every_data_sets_difference_is_drawn(datasets):
    runs = some_runs(datasets, ["max", "x"], [8], 1)
    runs = runs.assign(**dict.fromkeys(METRICS, runs["auc"]))
    (axes,) = plot_differences(summary_table(runs, "auc", "max"), PALETTE).axes
    gains = np.diff(runs["auc"])[::2]
    if datasets == 5:
        assert [bar.get_width() for bar in axes.patches] == pytest.approx(gains)
    else:
        counts, edges, _ = axes.patches[0].get_data()
        assert (counts.sum(), counts[edges[:-1] >= 0].sum()) == (200, np.sum(gains > 0))
    assert axes.texts[0].get_text() == f"better on {np.sum(gains > 0)} of {datasets}"
