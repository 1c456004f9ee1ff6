import subprocess
import sys

import pytest
import yaml
from helpers import REPOSITORY, make_cell

from poolbench.cli import main
from poolbench.config import cohorts, datasets, figures, settings
from poolbench.config.bundles import bundles
from poolbench.config.cells import cells
from poolbench.config.fields import Section
from poolbench.config.load import check_yaml, load_settings
from poolbench.config.published import PublishedTable
from poolbench.errors import InputError
from poolbench.pooling.registry import methods


def load(extra="", **experiment):
    fields = {"name": "e", "datasets": "[sim_short]", "pooling": "[max]"} | experiment
    text = ", ".join(f"{key}: {value}" for key, value in fields.items() if value is not None)
    return load_settings(yaml.safe_load(f"experiments: [{{{text}}}]\n{extra}"))


@pytest.mark.parametrize(
    "change, message",
    [
        ({"kernel": "[8]"}, "experiments[0]: unknown key 'kernel'. Did you mean 'kernels'?"),
        ({"pooling": None, "poolng": "max"}, "unknown key 'poolng'. Did you mean 'pooling'?"),
        (
            {"pooling": "[max, avg]"},
            "pooling[1]: unknown pooling method 'avg'. Did you mean 'average'?",
        ),
        ({"pooling": "[base]"}, "unknown pooling method 'base'"),
        ({"pooling": "[{name: expectation, M: 2}]"}, "unknown key 'M'. Did you mean 'm'?"),
        ({"pooling": "[{name: expectation, q: 0}]"}, "pooling[0].q: should be greater than 0"),
        ({"pooling": "[{name: expectation, m: .nan}]"}, "pooling[0].m: should be a finite number"),
        ({"pooling": "[{expectation: {m: 2}}]"}, "the key 'name' is missing"),
        ({"pooling": "[max, MAX]"}, "'max' appears 2 times"),
        ({"datasets": "[sim_shrot]"}, "unknown data set 'sim_shrot'. Did you mean 'sim_short'?"),
        ({"datasets": "[]"}, "datasets: this list is empty"),
        (
            {"training": "{learningrate: 1}"},
            "training: unknown key 'learningrate'. Did you mean 'learning_rate'?",
        ),
        ({"activation": "leakyrelu"}, "unknown value 'leakyrelu'. Did you mean 'leaky_relu'?"),
        ({"epochs": 3}, "the key 'epochs' belongs under 'training'"),
        ({"extra": "datasets: {a: {format: zeng, train: '{1}', test: y}}"}, "path with braces"),
        ({"model": "zzz"}, "Choose from: als_net, barcode_cnn, motif_cnn."),
        ({"reference": "mx"}, "unknown reference 'mx'. Did you mean 'max'?"),
        ({"pooling": "[hsp]", "kernels": "[3, 8]"}, "hsp needs 4 kernels or more"),
        ({"pooling": "[{name: max, window: 0}]"}, "window: should be greater than 0"),
        ({"balance": "smot"}, "unknown value 'smot'. Did you mean 'smote'?"),
        ({"balance": "{name: class_weight, threshold: 5}"}, "only smote and oversample take"),
        ({"baselines": "nearest_neighbor"}, "Did you mean 'nearest_neighbour'?"),
        ({"extra": "plugins: [gone.py]"}, "plugins: there is no file 'gone.py'"),
        ({"extra": "datasets: {a: {format: bold}}"}, "either the `path` of a file or a `taxon`"),
        ({"extra": "datasets: {a: {format: bold, taxon: ../up}}"}, "cannot name a folder"),
        (
            {"extra": "datasets: {a: {format: fasta, path: x, label_pattern: '(a'}}"},
            "label_pattern: this is not a regular expression",
        ),
        (
            {"extra": "datasets: {a: {format: fasta, path: x, label_pattern: a, length: 5}}"},
            "datasets.a.length: should be greater than or equal to 30",
        ),
        (
            {
                "extra": "datasets: {a: {format: bold, taxon: X, protocol: smote_before_split}}",
                "datasets": "a",
                "balance": "smote",
            },
            "'a' is balanced before its split",
        ),
        ({"seeds": "5"}, "seeds: should be a list in square brackets"),
        ({"seeds": "[1, 1]"}, "1 appears 2 times"),
        ({"name": "../up"}, "cannot name a folder"),
        ({"name": "Models"}, "has another use"),
        ({"name": None}, "experiments[0].name: this is missing"),
        ({"extra": "figure: {}"}, "unknown key 'figure'. Did you mean 'figures'?"),
        (
            {"extra": "datasets: {a: {format: zheng}}"},
            "datasets.a: unknown format 'zheng'. Did you mean 'zeng'?",
        ),
        (
            {"extra": "datasets: {a: {fromat: zeng}}"},
            "unknown key 'fromat'. Did you mean 'format'?",
        ),
        (
            {"extra": "datasets: {a: {format: zeng, trian: x, test: y}}"},
            "datasets.a: unknown key 'trian'",
        ),
        ({"extra": "datasets: {sim_long: {format: simulated, motifs: long}}"}, "is a preset"),
        (
            {
                "extra": "datasets: {a: {format: simulated, motifs: long,"
                " split: {fractions: [7, 1, 2]}}}"
            },
            "datasets.a.split.fractions: the shares of train, validation and test must add up to 1",
        ),
    ],
)
def test_a_mistake_gives_one_message_that_names_it(change, message):
    with pytest.raises(InputError) as error:
        load(**change)
    _, problem = str(error.value).splitlines()
    assert message in problem


def test_a_missing_file_is_reported_only_when_an_experiment_uses_it(tmp_path):
    (tmp_path / "train.data.gz").touch()
    extra = f"datasets: {{a: {{format: zeng, train: {tmp_path}/train.data, test: {__file__}}}}}"
    assert list(load(extra).used_datasets) == ["sim_short"]
    with pytest.raises(InputError, match=r"Did you mean 'train\.data\.gz'"):
        load(extra, datasets="[a]")


@pytest.mark.parametrize(
    "last_line, message", [("  name: f", "line 4: 'name' is set twice"), ("\tseeds: [1]", "line 4")]
)
def test_faulty_yaml_is_refused_with_its_line(tmp_path, last_line, message):
    (tmp_path / "config.yaml").write_text(f"experiments:\n- name: e\n  pooling: max\n{last_line}\n")
    with pytest.raises(InputError, match=message):
        check_yaml(tmp_path / "config.yaml")


def test_a_config_as_people_type_it_gives_the_same_cells():
    clean = load(pooling="[{name: expectation, m: 1.0, q: 10}]", training="{learning_rate: 0.01}")
    typed = load(
        "datasets:\nfigures:",
        datasets="sim_short",
        pooling="Expectation",
        kernels="'128'",
        activation="Leaky_ReLU",
        training="{learning_rate: 1e-2, epochs: }",
    )
    assert bundles(typed.experiments[0]) == bundles(clean.experiments[0])
    assert load(name="e\u0301te\u0301").experiments[0].name == "été"
    assert load(training="{patience: null}").experiments[0].training.patience is None


def test_a_model_brings_its_own_defaults():
    (experiment,) = load(
        model="Barcode_CNN",
        pooling="[expectation, {name: max, window: null}]",
        training="{epochs: 3, batch_size: }",
    ).experiments
    soft, whole = dict(cells(experiment)).values()
    assert (soft.kernels, soft.kernel_length, soft.activation) == (64, 3, "relu")
    assert soft.training.model_dump(exclude_defaults=True) == {
        "epochs": 3,
        "patience": None,
        "batch_size": 128,
        "learning_rate": 0.001,
    }
    assert (soft.options["q"], soft.options["window"], whole.options["window"]) == (1, 4, None)


def test_variants_of_a_method_get_labels_of_their_own():
    entries = (
        "[expectation, {name: expectation, m: 3}, {name: expectation, label: soft, m: 0.5}, max]"
    )
    (experiment,) = load(pooling=entries).experiments
    assert experiment.labels == ["expectation", "expectation m=3", "soft", "max"]
    assert experiment.reference_label == "max"


def test_all_that_decides_a_model_changes_its_key():
    changes = [{"kernels": 9}, {"kernel_length": 9}, {"activation": "relu"}, {"seeds": [2]}]
    changes += [{"strands": "both"}, {"start": "words"}, {"hidden": 2}, {"dropout": 0.1}, {"l1": 1}]
    values = {"decay": 0.5, "optimiser": "sgd", "average_weights": True, "fresh_shuffles": True}
    changes += [{"training": {key: values.get(key, 7)}} for key in settings.Training.model_fields]
    cells = [make_cell("expectation", **change) for change in [{}, *changes]]
    cells += map(
        make_cell, ["max", {"name": "expectation", "m": 2}, {"name": "expectation", "q": 2}]
    )
    edits = [{"pooling_source": "edited"}, {"training_version": 0}]
    cells += [cells[0].model_copy(update=edit) for edit in edits]
    assert len({cell.key for cell in cells}) == len(cells)
    assert make_cell({"name": "expectation", "label": "mine"}, metric="f1").key == cells[0].key


@pytest.mark.parametrize(
    "datasets, size, sizes",
    [
        (690, None, [80, 40]),
        (3, None, [40] + [20] * 4),
        (1, None, [20] + [10] * 4 + [6, 7, 7] * 2 + [5] * 4),
        (1, 1, [1] * 120),
    ],
)
def test_bundles_hold_every_cell_once_and_fill_several_cores(datasets, size, sizes):
    (experiment,) = load(
        pooling="[max, average]", kernels="[8, 16, 32]", seeds=list(range(20))
    ).experiments
    dealt = bundles(experiment.model_copy(update={"datasets": ["a"] * datasets}), size=size)
    assert [len(bundle.cells) for bundle in dealt.values()] == sizes
    assert len({key for bundle in dealt.values() for key in bundle.keys}) == 120


def test_the_manual_names_every_key_and_method():
    defined = [
        *vars(settings).values(),
        *vars(datasets).values(),
        *vars(cohorts).values(),
        *vars(figures).values(),
        PublishedTable,
    ]
    sections = [each for each in defined if isinstance(each, type) and issubclass(each, Section)]
    names = {key for section in sections for key in section.model_fields}
    names |= {name for method in methods().values() for name in [method.name, *method.options]}
    manual = "".join(
        (REPOSITORY / p).read_text()
        for p in ["config/README.md", "docs/pooling.md", "docs/genotypes.md", "docs/own-data.md"]
    )
    assert {name for name in names if f"`{name}`" not in manual} == set()


def test_only_models_and_training_import_keras():
    script = (
        "import importlib, pkgutil, sys\n"
        "all = 'config data genotypes analysis baselines figures motifs terminal report scoring'\n"
        "for part in all.split():\n"
        "    package = importlib.import_module(f'poolbench.{part}')\n"
        "    for module in pkgutil.iter_modules(package.__path__, f'{package.__name__}.'):\n"
        "        importlib.import_module(module.name)\n"
        "print({'keras', 'tensorflow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


def test_init_never_replaces_a_users_file(tmp_path):
    main(["init", str(tmp_path)])
    assert (tmp_path / "profiles/default/profile.yaml").is_file()
    (tmp_path / "Snakefile").unlink()
    (tmp_path / "config/config.yaml").write_text("mine")
    with pytest.raises(SystemExit, match=r"config\.yaml exists already"):
        main(["init", str(tmp_path)])
    assert (tmp_path / "config/config.yaml").read_text() == "mine"
    assert not (tmp_path / "Snakefile").exists()


def test_a_list_of_values_sweeps_an_option():
    entries = "[max, {name: expectation, m: [0, 0.5]}, {name: gem, label: g, window: [2, null]}]"
    (experiment,) = load(pooling=entries).experiments
    assert experiment.sweeps == {
        "m": {"expectation m=0": ("expectation", "0"), "expectation m=0.5": ("expectation", "0.5")},
        "window": {"g window=2": ("g", "2"), "g window=null": ("g", "null")},
    }
    swept = [cell for label, cell in cells(experiment) if label == "expectation m=0.5"]
    (alone,) = load(pooling="[{name: expectation, m: 0.5}]").experiments
    assert swept == [cell for _, cell in cells(alone)]


def test_two_lists_sweep_every_combination():
    (experiment,) = load(pooling="[{name: expectation, m: [1, 2], q: [3, 4, 5]}]").experiments
    assert len(experiment.labels) == 6
    assert experiment.sweeps["q"]["expectation m=2 q=5"] == ("expectation m=2", "5")


@pytest.mark.parametrize(
    "keys, message",
    [
        ({"pooling": "[{name: expectation, m: [1, -1]}]"}, "m: .*found -1"),
        ({"pooling": "[{name: expectation, m: []}]"}, "a sweep takes from 1"),
        ({"pooling": "[{name: expectation, m: [1, 1.0]}]"}, "appears 2 times"),
        ({"model": "barcode_cnn", "recipe": "tuned"}, "no tuned recipe"),
        ({"model": "barcode_cnn", "strands": "both"}, "one strand"),
        ({"metric": "motif_recovery", "motifs": "false"}, "needs `motifs`"),
    ],
)
def test_settings_that_cannot_work_together_are_refused(keys, message):
    with pytest.raises(InputError, match=message):
        load(**keys)


def test_a_recipe_gives_defaults_that_the_experiment_can_override():
    (experiment,) = load(recipe="Tuned", kernels=8, training="{epochs: 7}").experiments
    assert (experiment.strands, experiment.kernels) == ("both", [8])
    assert (experiment.training.epochs, experiment.training.fresh_shuffles) == (7, True)


def test_the_simulated_study_has_the_papers_settings():
    config = yaml.safe_load((REPOSITORY / "config/studies/expectation_simulated.yaml").read_text())
    main, sweeps = load_settings(config).experiments
    cells = [cell for bundle in bundles(main).values() for cell in bundle.cells]
    assert len(cells) == 3 * 20
    assert {(c.kernels, c.kernel_length, c.training.patience) for c in cells} == {(128, 24, None)}
    assert set(sweeps.sweeps) == {"m", "q"}
