import json
import os
import sys
from pathlib import Path

from poolbench.config import costs
from poolbench.config.briefs import comparison, drawing, effective
from poolbench.config.bundles import bundles
from poolbench.config.cells import TRAINING_VERSION
from poolbench.config.cohorts import CohortSource
from poolbench.config.datasets import ENCODE_FILES
from poolbench.config.figures import MOST_DATASETS, TABLE_FORMATS
from poolbench.config.figures import PRINTED_TABLES
from poolbench.config.load import CONFIG_FILE, check_yaml, load_published, load_settings
from poolbench.data.fitness import needs
from poolbench.errors import InputError
from poolbench.files import digest, source_hash, stamp
from poolbench.layout import REPORT, RESULTS, TABLES, VERDICT
from poolbench.outdated import remove_outdated
from poolbench.project import ENVS, SOURCE, WORKFLOW
from poolbench.terminal.monitor import Monitor

try:
    for path in [CONFIG_FILE, *workflow.configfiles]:
        check_yaml(Path(path))
    workflow.configfile(str(CONFIG_FILE))
    SETTINGS = load_settings(config, workflow.config_settings.overwrite_config)
    PUBLISHED = load_published(SETTINGS)
except InputError as error:
    sys.exit(str(error))

if SOURCE and workflow.deployment_settings.deployment_method:
    # Snakemake shows a job's own environment the launcher's site-packages, but not a checkout.
    os.environ.update(PYTHONPATH=str(SOURCE))

DATASETS = SETTINGS.used_datasets
COHORTS = [name for name, source in DATASETS.items() if isinstance(source, CohortSource)]
EXPERIMENTS = {experiment.name: experiment for experiment in SETTINGS.experiments}
BUNDLES = {
    name: bundles(e, SETTINGS.backend, SETTINGS.bundle_size) for name, e in EXPERIMENTS.items()
}
NEEDS = {name: needs(each, DATASETS) for name, each in EXPERIMENTS.items()}
MOST_BEHIND_A_BARRIER = 20  # data sets
ASKS_FOR_GPU = SETTINGS.device == "gpu" or (
    not SETTINGS.device
    and {"gpu", "gres"} & set(workflow.resource_settings.overwrite_resources.get("train", {}))
)
DRAWINGS = {name: drawing(SETTINGS, each) for name, each in EXPERIMENTS.items()}
DRAWING = {
    "figures": SETTINGS.figures.model_dump_json(exclude={"plots", "metric", "order", "palette"}),
    "code": source_hash("figures/*"),
}
BALANCES = {each.balance.stem: each.balance for each in SETTINGS.experiments}
DATA_CODE = source_hash("text", "data/*", "genotypes/*")
CPU_ENV, GPU_ENV = (str(ENVS / f"{device}.yaml") for device in ("cpu", "gpu"))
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


# Snakemake compares a rule's params as an unnamed set of strings, so related settings go as one.


def get_download(kind, name):
    """Snakemake tracks no function of resources, so a new mirror reruns nothing."""
    mirror = getattr(SETTINGS.mirrors, kind)
    return lambda wildcards, resources: [kind, mirror, name.format(**wildcards)]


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


def get_needs(wildcards):
    return NEEDS[wildcards.experiment]


def get_barrier(wildcards):
    """A new file reruns each job behind it, so a large study relies on priorities instead.

    `ancient` would not help: Snakemake then overlooks a job's own reasons to run again.
    """
    few = len(get_needs(wildcards).datasets) <= MOST_BEHIND_A_BARRIER
    return expand(rules.check.output, experiment=wildcards.experiment) if few else []


def get_bundle(wildcards):
    return BUNDLES[wildcards.experiment][wildcards.bundle]


def get_training_priority(wildcards):
    """The longest first, so that cores finish together; but below 1, which data has."""
    return 1 - 1 / costs.seconds(get_bundle(wildcards).cells, costs.USUAL_BASES)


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
    name = wildcards.experiment
    return comparison(SETTINGS, EXPERIMENTS[name], PUBLISHED[name]).model_dump_json()


def get_device(wildcards, resources):
    """A job that was given a card uses it."""
    given = resources.get("gpu") or "gpu" in str(resources.get("gres"))
    return SETTINGS.device or ("gpu" if given else "cpu")


def of_training(cost):
    return lambda wildcards, input, attempt: cost(
        get_bundle(wildcards).cells, get_size(input.data), attempt
    )


def get_screening_minutes(wildcards, input, attempt):
    share = get_size(input.cohort) / int(wildcards.shards)
    return costs.screening_minutes(get_screening(wildcards), share) * attempt


def get_size(path):
    return os.path.getsize(path) if os.path.exists(path) else 0


def get_data_megabytes(wildcards, attempt):
    return costs.data_megabytes(DATASETS[wildcards.dataset]) * attempt


def get_table_megabytes(name):
    return costs.table_megabytes(EXPERIMENTS[name].size * len(EXPERIMENTS[name].datasets))


def get_formats(stem, kind, category, title):
    """A figure in each format. The first also goes into Snakemake's own report."""
    first, *others = (f"{stem}.{extension}" for extension in SETTINGS.figures.saved_formats)
    return [reported(first, kind, category, title), *others]


def reported(path, kind, category, title):
    caption = str(WORKFLOW.parent / "report" / f"{kind}.rst")
    return report(path, caption=caption, category=category, labels={"kind": kind, "name": title})


def get_figure_outputs(name):
    figures = [
        path
        for stem, kind in DRAWINGS[name].stems.items()
        for path in get_formats(f"results/{name}/figures/{stem}", kind, name, stem)
    ]
    tables = [f"{table}.{extension}" for table in PRINTED_TABLES for extension in TABLE_FORMATS]
    return figures + [reported(f"results/{name}/tables/{t}", "table", name, t) for t in tables]


def get_logo_datasets(name):
    return EXPERIMENTS[name].datasets[:MOST_DATASETS] if EXPERIMENTS[name].motifs else []


def get_definitions(datasets):
    return json.dumps([DATASETS[name].model_dump_json() for name in datasets])


def get_logo_inputs(name, datasets):
    tables = {table: rules.collect.output.get(table) for table in ("runs", "summary")}
    return {table: path.format(experiment=name) for table, path in tables.items()} | {
        kind: expand(path, experiment=name, dataset=datasets)
        for kind, path in rules.motifs.output.items()
    }


def get_logo_outputs(name, datasets):
    return [
        path
        for dataset in datasets
        for path in get_formats(f"results/{name}/motifs/{dataset}/logos", "logos", name, dataset)
    ]


def get_pictures(wildcards=None):
    yield from expand(rules.manhattan.output, dataset=COHORTS)
    for name in EXPERIMENTS:
        yield from map(
            str, get_figure_outputs(name) + get_logo_outputs(name, get_logo_datasets(name))
        )


def get_motif_files(wildcards=None):
    for name, experiment in EXPERIMENTS.items():
        if experiment.motifs:
            yield from expand(rules.motifs.output, experiment=name, dataset=experiment.datasets)


def get_all_bundle_files(wildcards):
    for name, experiment in EXPERIMENTS.items():
        names = {"experiment": name, "dataset": experiment.datasets, "bundle": BUNDLES[name]}
        yield from expand(rules.train.output.runs, **names)
