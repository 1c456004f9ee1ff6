import json
import sys
from pathlib import Path

from poolbench.config.cells import TRAINING_VERSION, bundles
from poolbench.config.cohorts import CohortSource
from poolbench.config.datasets import ENCODE_FILES, ENCODE_FOLDER
from poolbench.config.load import CONFIG_FILE, check_yaml, load_published, load_settings
from poolbench.errors import InputError
from poolbench.files import canonical, source_hash, stamp
from poolbench.outdated import remove_outdated
from poolbench.project import WORKFLOW
from poolbench.terminal.monitor import Monitor

try:
    for path in [CONFIG_FILE, *workflow.configfiles]:
        check_yaml(Path(path))
    workflow.configfile(str(CONFIG_FILE))
    SETTINGS = load_settings(config, workflow.config_settings.overwrite_config)
    PUBLISHED = load_published(SETTINGS)
except InputError as error:
    sys.exit(str(error))

SCRIPTS = str(WORKFLOW.parent / "scripts")
DATASETS = SETTINGS.used_datasets
COHORTS = [name for name, source in DATASETS.items() if isinstance(source, CohortSource)]
EXPERIMENTS = {experiment.name: experiment for experiment in SETTINGS.experiments}
BUNDLES = {name: bundles(each, SETTINGS.backend) for name, each in EXPERIMENTS.items()}
BALANCES = {each.balance.stem: each.balance for each in SETTINGS.experiments}
DATA_CODE = "".join(map(source_hash, ["data", "genotypes", "motifs"]))
MOST_LOGOS = 24  # data sets of an experiment; any other's are drawn when asked for by path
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
    name="[^/]+",
    group="[^/]+",
    option="[^/]+",


# Snakemake compares a rule's params as an unnamed set of strings, so related settings go as one.


def get_definition(wildcards):
    return DATASETS[wildcards.dataset].model_dump_json()


def get_sources(wildcards):
    return DATASETS[wildcards.dataset].files() + DATASETS[wildcards.dataset].downloads()


def get_source_stamps(wildcards):
    return [stamp(path) for path in DATASETS[wildcards.dataset].files()]


def get_material(wildcards):
    if wildcards.dataset in COHORTS:
        paths = {**rules.windows.output, **rules.promoters.output}
        return {name: path.format(**wildcards) for name, path in paths.items()}
    return {"files": get_sources(wildcards), "began": RECORDS_BEGAN}


def get_cohort_definition(wildcards):
    return DATASETS[wildcards.dataset].model_dump_json(exclude={"screening"})


def get_screening(wildcards):
    return DATASETS[wildcards.dataset].screening


def get_shards(wildcards):
    shards = get_screening(wildcards).shards
    return expand(rules.screen.output, shard=range(1, shards + 1), shards=shards, **wildcards)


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
        *expand(rules.baseline.output.runs, baseline=experiment.all_baselines, **names),
    ]


def get_bundle_files(wildcards):
    return expand(rules.train.output.runs, bundle=BUNDLES[wildcards.experiment], **wildcards)


def get_jaspar(wildcards):
    return rules.jaspar.output[0].format(group=EXPERIMENTS[wildcards.experiment].motifs.jaspar)


def get_planted(wildcards):
    names = EXPERIMENTS[wildcards.experiment].datasets
    return [name for name in names if DATASETS[name].format == "simulated"]


def get_recovery_files(wildcards):
    scored = get_planted(wildcards) if EXPERIMENTS[wildcards.experiment].motifs else []
    return expand(rules.motifs.output.recovery, dataset=scored, **wildcards)


def get_comparison(wildcards):
    experiment = EXPERIMENTS[wildcards.experiment]
    return canonical(
        {
            "metric": experiment.metric,
            "reference": experiment.reference_label,
            "order": [experiment.datasets, experiment.labels],
            "published": PUBLISHED[experiment.name],
            "split_here": [n for n in experiment.datasets if not DATASETS[n].keeps_its_test_set],
            "simulated": [n for n in experiment.datasets if "simulated" in DATASETS[n].format],
        }
    )


def get_sweep(wildcards):
    return json.dumps(EXPERIMENTS[wildcards.experiment].sweeps[wildcards.option])


def get_optional_outputs(wildcards=None):
    for name, experiment in EXPERIMENTS.items():
        yield from expand(rules.sweep.output, experiment=name, option=experiment.sweeps)
        if len(experiment.datasets) > 1 and len(experiment.pooling) > 1:
            yield from expand(rules.differences.output, experiment=name)
        if experiment.motifs:
            drawn = experiment.datasets[:MOST_LOGOS]
            yield from expand(rules.motifs.output, experiment=name, dataset=experiment.datasets)
            yield from expand(rules.logos.output, experiment=name, dataset=drawn)
