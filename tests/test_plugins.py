"""Users' own methods: the documented example, `poolbench check` and `poolbench list`."""

import re
import subprocess
import sys
from pathlib import Path

import keras
import numpy as np
import pandas as pd
import pytest
from helpers import REPOSITORY, Project, small_dataset

from poolbench.cli import main
from poolbench.config.bundles import bundles
from poolbench.config.load import load_settings
from poolbench.contract import model_checks
from poolbench.contract.formulas import FORMULAS
from poolbench.contract.subject import Broken, Subject
from poolbench.contract.suite import CHECKS
from poolbench.errors import InputError
from poolbench.models import build
from poolbench.pooling.registry import methods, read_plugin
from poolbench.training.dense import DenseEngine
from poolbench.training.lookup import LookupEngine
from poolbench.training.step import parameters_of
from poolbench.training.trainer import epoch_batches, fit

MANUAL = (REPOSITORY / "docs/pooling.md").read_text()
(EXAMPLE,) = re.findall(r"```python\n# spread.py\n(.*?)```", MANUAL, re.DOTALL)
LAST_LINE = EXAMPLE.splitlines()[-1].strip()


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def write(text=EXAMPLE, name="spread.py"):
        Path(name).write_text(text)
        return Path(name)

    return write


def cell_of(entry, *plugins):
    experiment = {"name": "e", "datasets": "sim_short", "pooling": entry}
    settings = load_settings({"experiments": [experiment], "plugins": list(plugins)})
    return next(iter(bundles(settings.experiments[0]).values())).cells[0]


def test_the_documented_example_trains_and_an_edit_retrains_only_its_cells(plugin, tmp_path):
    experiment = {
        "name": "study",
        "datasets": "tiny",
        "kernels": 4,
        "kernel_length": 6,
        "seeds": [1],
    }
    experiment |= {"pooling": ["max", {"name": "spread", "weight": 2}], "training": {"epochs": 2}}
    tiny = {"format": "simulated", "motifs": "long", "length": 30, "records": 200}
    experiment["motifs"] = False
    config = {"plugins": [str(plugin())], "datasets": {"tiny": tiny}, "experiments": [experiment]}
    project = Project(tmp_path, config | {"figures": {"formats": "png", "dpi": 40}})
    assert len(project.run_and_list_trained()) == 2
    before = project.runs()

    plugin(EXAMPLE.replace("mean + self.weight", "mean - self.weight"))
    assert project.run_and_list_trained() == {("tiny", "spread", 1)}
    assert list(project.runs()["loss"] == before["loss"]) == [True, False]

    # The older model still opens with the code that trained it.
    model = Path(before["model_path"][1])
    assert model.with_name("spread.py").read_text() == EXAMPLE
    script = (
        "import sys, poolbench; from poolbench.data.dataset import *;"
        "data = Dataset.load('results/datasets/tiny/encoded.npz');"
        "model = poolbench.load_model(sys.argv[1], plugins=sys.argv[2:]);"
        "print(*model(data.sequences.one_hot(data.rows(TEST))).numpy().ravel())"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script, model, model.with_name("spread.py")]
    )
    stored = pd.read_csv(model.with_name("predictions.tsv"), sep="\t")["p_1"]
    assert list(map(float, printed.split())) == pytest.approx(list(stored), abs=1e-5)


def test_check_passes_the_example_and_fails_a_method_that_counts_padding(plugin, capsys):
    careless = plugin(EXAMPLE.replace(LAST_LINE, "return ops.mean(x, axis=1)"), "careless.py")
    with pytest.raises(SystemExit, match="checks failed"):
        main(["check", str(plugin()), str(careless)])
    good, _, failure, *_ = capsys.readouterr().out.splitlines()
    assert good == "spread: passed gradients, finite, padding, trains, save and load"
    assert failure.startswith("  FAILED padding: the result changes when")


@pytest.mark.parametrize(
    "check, body, message",
    [
        ("gradients", "return mean * ops.stop_gradient(mean)", "differs from finite differences"),
        ("finite", "return masked_mean(ops.exp(x), mask)", "result is not finite on huge input"),
        ("finite", "return ops.sqrt(masked_mean(x * x, mask))", "gradient is not finite on zero"),
        ("padding", "return ops.max(x, axis=1)", "result changes"),
        ("padding", "return x[:, -1]", "result changes"),
        ("padding", "return mean[:, None]", "must give"),
        ("trains", "return ops.stop_gradient(mean)", "no gradient reaches"),
        ("trains", "return mean / 0", "diverges"),
    ],
)
def test_each_check_catches_its_fault(plugin, check, body, message):
    with pytest.raises(Broken, match=message):
        CHECKS[check](Subject(read_plugin(plugin(EXAMPLE.replace(LAST_LINE, body))), {}))


def test_a_wrong_value_and_an_option_that_is_not_saved_are_caught(plugin, monkeypatch):
    monkeypatch.setitem(FORMULAS, "l2", FORMULAS["average"])
    with pytest.raises(Broken, match="wrong on ordinary input"):
        CHECKS["values"](Subject(methods()["l2"], {}))
    forgetful = EXAMPLE + "\n    def get_config(self):\n        return {'window': self.window}\n"
    (problem,) = model_checks.reload_elsewhere(
        [Subject(read_plugin(plugin(forgetful)), {"weight": 3})]
    )
    assert "another result once loaded" in str(problem)


@pytest.mark.parametrize(
    "signature, given, expected",
    [
        ("weight=1.0", "2", 2.0),
        ("weight=1", 0.5, 0.5),
        ("*, weight: 'PositiveInt' = 1", "3", 3),
        ("weight: Literal['a', 'b'] = 'a', window=None", "b", "b"),
        ("weight=None", 4, 4),
    ],
)
def test_options_are_read_however_they_are_written(plugin, signature, given, expected):
    path = plugin(EXAMPLE.replace("weight: float = 1.0", signature))
    assert cell_of({"name": "Spread", "weight": given}, path).options["weight"] == expected


def test_a_plugin_may_extend_a_built_in_and_may_move_without_retraining(plugin):
    text = (
        "from poolbench import pooling\n\nclass ExpectationPooling(pooling.ExpectationPooling):\n"
        "    def pool(self, x, mask):\n        return -super().pool(x, mask)\n"
    )
    cell = cell_of({"name": "negated", "q": 3}, plugin(text, "negated.py"))
    assert cell.method().layer_class()(**cell.options).starts_with.size == 3
    assert cell.key == cell_of({"name": "negated", "q": 3}, cell.plugin.resolve()).key
    plugin(text + "# edited", "negated.py")
    with pytest.raises(InputError, match="edited during the run"):
        cell.method()


@pytest.mark.parametrize(
    "name, text, message",
    [
        ("max.py", EXAMPLE, "there is a method 'max' already"),
        ("spread.txt", EXAMPLE, "end in .py"),
        ("spread.py", "x = 1", "defines no subclass of"),
        ("spread.py", EXAMPLE + "def (", "spread.py, line 16"),
        ("spread.py", EXAMPLE + "class B(Pooling): ...", "defines 2 pooling layers"),
        ("spread.py", EXAMPLE.replace(" = 1.0", ""), "'weight' needs a plain default"),
        ("spread.py", EXAMPLE.replace(", **kwargs", ""), "must take **kwargs"),
        ("spread.py", EXAMPLE.replace(": float", ": np.float32"), "annotate options with"),
        ("spread.py", EXAMPLE.replace("weight:", "label:"), "the name 'label' is taken"),
    ],
    ids=lambda value: value[:20],
)
def test_a_faulty_plugin_is_refused_with_the_config(plugin, name, text, message):
    with pytest.raises(InputError, match=re.escape(message)):
        cell_of("spread", plugin(text, name))


def test_list_shows_methods_options_models_presets_and_the_projects_plugins(plugin, tmp_path):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/config.yaml").write_text(f"plugins: [{plugin()}]")
    script = "import sys, poolbench.cli as c; c.main(['list']); assert 'keras' not in sys.modules"
    listed = subprocess.check_output([sys.executable, "-c", script], text=True)
    names = re.findall(r"^  (\w+)  ", listed, re.MULTILINE)
    assert {*methods(), "spread", "motif_cnn", "barcode_cnn", "sim_barcodes"} <= set(names)
    assert "weight=1.0" in listed
    assert "above_mean=false" in listed


def test_a_subclass_of_max_pooling_sees_every_position(plugin):
    text = (
        "from poolbench.pooling import MaxPooling, masked_mean\n\nclass Half(MaxPooling):\n"
        "    def pool(self, x, m):\n        return super().pool(x, m) + masked_mean(x, m)\n"
    )
    layer = read_plugin(plugin(text, "half.py")).layer_class()()
    assert float(layer(np.array([[[1.0], [5.0]]]))[0, 0]) == 5 + 3


@pytest.mark.parametrize(
    "passed, inherited",
    [("", {"m": 1, "q": 10}), ("m=5, ", {"q": 10}), ("5, ", {"q": 10}), ("q=2, ", {"m": 1})],
)
def test_a_subclass_keeps_its_parents_options_and_their_defaults(plugin, passed, inherited):
    text = (
        "from poolbench.pooling import ExpectationPooling\n\nclass Mine(ExpectationPooling):\n"
        f"    def __init__(self, scale=2.0, **more):\n        super().__init__({passed}**more)\n"
    )
    cell = cell_of("mine", plugin(text, "mine.py"))
    assert cell.options == inherited | {
        "scale": 2,
        "learn_m": False,
        "above_mean": False,
        "window": None,
    }
    build(cell, 2, 30)


def test_a_plugin_may_have_a_base_class_and_a_helper_file_which_is_watched(plugin):
    text = EXAMPLE + (
        "\n\nfrom spread_helper import FACTOR\n\nclass Scaled(SpreadPooling):\n"
        "    def pool(self, x, mask):\n        return FACTOR * super().pool(x, mask)\n"
    )
    plugin("FACTOR = 10", "spread_helper.py")
    cell = cell_of("spread", plugin(text))
    assert (
        float(cell.method().layer_class()(**cell.options)(np.array([[[1.0], [5.0]]]))[0, 0]) == 50
    )
    plugin("FACTOR = 11", "spread_helper.py")
    assert cell_of("spread", cell.plugin).key != cell.key


PENALISED = """
from keras import constraints, ops, regularizers
from poolbench.pooling import Pooling, masked_max

class Penalised(Pooling):
    def build(self, shape):
        self.a = self.add_weight(shape[-1:], "ones", regularizer=regularizers.L2(0.3))
        self.b = self.add_weight(shape[-1:], "ones", constraint=constraints.MaxNorm(0.1))

    def pool(self, x, mask):
        self.add_loss(ops.sum(self.a * self.b))
        return (self.a + self.b) * masked_max(x, mask)
"""


@pytest.mark.parametrize("engine_class", [LookupEngine, DenseEngine])
def test_penalties_and_constraints_act_as_they_do_in_keras(plugin, engine_class):
    data, rows = small_dataset(), np.arange(96)
    cell = cell_of("penalised", plugin(PENALISED, "penalised.py")).model_copy(update={"kernels": 4})
    model, training = build(cell, 2, 40), cell.training.model_copy(update={"epochs": 1})
    engine = engine_class(model, data.sequences)
    (done,) = fit(engine, [parameters_of(model)], data.labels, rows, rows, training)
    model.compile(keras.optimizers.Adam(0.01), "binary_crossentropy", run_eagerly=True)
    for batch in epoch_batches(rows, data.labels, training, 0).rows:
        model.train_on_batch(data.sequences.one_hot(batch), data.labels[batch])
    np.testing.assert_allclose(done.best.weights, parameters_of(model).weights, atol=2e-4)


def test_an_option_that_cannot_be_part_of_a_file_name_needs_a_label(plugin):
    path = plugin(EXAMPLE.replace("weight: float = 1.0", "weight='a'"))
    with pytest.raises(InputError, match="a `label`"):
        cell_of(["spread", {"name": "spread", "weight": "../b"}], path)
