import sys
from pathlib import Path

from poolbench.config.cells import bundles
from poolbench.config.load import check_yaml, load_settings
from poolbench.errors import InputError
from poolbench.files import canonical, source_hash, stamp
from poolbench.terminal.monitor import Monitor

CONFIG_FILE = "config/config.yaml"

try:
    for path in [CONFIG_FILE, *workflow.configfiles]:
        check_yaml(Path(path))
    workflow.configfile(CONFIG_FILE)
    SETTINGS = load_settings(config, workflow.config_settings.overwrite_config)
except InputError as error:
    sys.exit(str(error))

DATASETS = SETTINGS.used_datasets
EXPERIMENTS = {experiment.name: experiment for experiment in SETTINGS.experiments}
BUNDLES = {name: bundles(experiment) for name, experiment in EXPERIMENTS.items()}
monitor = Monitor()

# Snakemake notices new settings only by its records in .snakemake. Should those be lost, this
# file is made anew, and every job runs again; the model store keeps that cheap.
RECORDS_BEGAN = Path(".snakemake/records-began")
if not RECORDS_BEGAN.exists():
    RECORDS_BEGAN.parent.mkdir(exist_ok=True)
    RECORDS_BEGAN.touch()


wildcard_constraints:
    experiment="[^/]+",
    dataset="[^/]+",
    bundle="[^/]+",


# Snakemake compares a rule's params as an unnamed set of strings, so related settings go as one.


def get_definition(wildcards):
    return DATASETS[wildcards.dataset].model_dump_json()


def get_sources(wildcards):
    return DATASETS[wildcards.dataset].files()


def get_source_stamps(wildcards):
    return [stamp(path) for path in get_sources(wildcards)]


def get_bundle(wildcards):
    return BUNDLES[wildcards.experiment][wildcards.bundle]


def get_bundle_files(wildcards):
    return expand(
        rules.train.output.runs,
        experiment=wildcards.experiment,
        dataset=EXPERIMENTS[wildcards.experiment].datasets,
        bundle=BUNDLES[wildcards.experiment],
    )


def get_comparison(wildcards):
    experiment = EXPERIMENTS[wildcards.experiment]
    order = [experiment.datasets, experiment.labels]
    return canonical(
        {"metric": experiment.metric, "reference": experiment.reference_label, "order": order}
    )
