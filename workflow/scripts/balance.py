from poolbench.config.settings import Balance
from poolbench.data.balance import balance
from poolbench.data.dataset import Dataset
from poolbench.files import write_json
from poolbench.terminal.journal import job, tell
from poolbench.terminal.notices import of_balance

name = snakemake.wildcards.dataset
with job(snakemake.log[0], f"balancing {name!r}"):
    settings = Balance.model_validate_json(snakemake.params.settings)
    balanced, report = balance(Dataset.load(snakemake.input.data), settings)
    balanced.save(snakemake.output.data)
    write_json(snakemake.output.audit, report)
    tell(f"Data set {name!r}", of_balance(report), snakemake.output.audit)
