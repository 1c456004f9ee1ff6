import sys
from pathlib import Path

from poolbench.config.cells import bundles
from poolbench.config.load import CONFIG_FILE, check_yaml, load_settings
from poolbench.errors import InputError
from poolbench.files import canonical, source_hash, stamp
from poolbench.project import WORKFLOW
from poolbench.terminal.monitor import Monitor

try:
    for path in [CONFIG_FILE, *workflow.configfiles]:
        check_yaml(Path(path))
    workflow.configfile(str(CONFIG_FILE))
    SETTINGS = load_settings(config, workflow.config_settings.overwrite_config)
except InputError as error:
    sys.exit(str(error))

SCRIPTS = str(WORKFLOW.parent / "scripts")
DATASETS = SETTINGS.used_datasets
EXPERIMENTS = {experiment.name: experiment for experiment in SETTINGS.experiments}
BUNDLES = {name: bundles(experiment) for name, experiment in EXPERIMENTS.items()}
BALANCES = {each.balance.stem: each.balance for each in SETTINGS.experiments}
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
    balance="[^/]+",
    baseline="[^/]+",
    taxon="[^/]+",


# Snakemake compares a rule's params as an unnamed set of strings, so related settings go as one.


def get_definition(wildcards):
    return DATASETS[wildcards.dataset].model_dump_json()


def get_sources(wildcards):
    return DATASETS[wildcards.dataset].files() + DATASETS[wildcards.dataset].downloads()


def get_source_stamps(wildcards):
    return [stamp(path) for path in DATASETS[wildcards.dataset].files()]


def get_bundle(wildcards):
    return BUNDLES[wildcards.experiment][wildcards.bundle]


def get_training_data(wildcards):
    balance = EXPERIMENTS[wildcards.experiment].balance
    made_by = rules.prepare if balance.name == "none" else rules.balance
    return made_by.output.data.format(dataset=wildcards.dataset, balance=balance.stem)


def get_run_files(wildcards):
    experiment = EXPERIMENTS[wildcards.experiment]
    names = {"experiment": experiment.name, "dataset": experiment.datasets}
    return [
        *expand(rules.train.output.runs, bundle=BUNDLES[experiment.name], **names),
        *expand(rules.baseline.output.runs, baseline=experiment.baselines, **names),
    ]


def get_comparison(wildcards):
    experiment = EXPERIMENTS[wildcards.experiment]
    order = [experiment.datasets, experiment.labels]
    return canonical(
        {"metric": experiment.metric, "reference": experiment.reference_label, "order": order}
    )
