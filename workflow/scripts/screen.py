from poolbench import store
from poolbench.config.cohorts import PromoterTraining
from poolbench.files import write_json
from poolbench.genotypes.cohort import Cohort
from poolbench.screening.shards import screen, shard
from poolbench.terminal.journal import job, note

names = snakemake.wildcards
with job(snakemake.log[0], f"screening {names.dataset!r}"):
    cohort, scores = Cohort.load(snakemake.input.cohort), {}
    training = PromoterTraining.model_validate_json(snakemake.params.training)
    promoters = shard(len(cohort.promoters), int(names.shard), int(names.shards))
    for promoter, found in screen(cohort, promoters, training, store.ROOT):
        scores[promoter] = found
        note(screened=names.dataset, promoter=promoter, total=len(cohort.promoters))
    write_json(snakemake.output.scores, [scores[promoter] for promoter in promoters])
