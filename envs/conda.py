"""Write cpu.yaml and gpu.yaml from the dependencies in pyproject.toml. `make pins` runs this."""

import re
import tomllib
from pathlib import Path

import yaml

FOLDER = Path(__file__).parent
RENAMED = {"matplotlib": "matplotlib-base"}
FROM_PYPI = {"bed-reader", "cyvcf2", "memelite", "pyjaspar", "xopen"}


def environment(device):
    project = tomllib.loads((FOLDER.parent / "pyproject.toml").read_text())["project"]
    conda, pip = ["python>=3.11,<3.13", "pip"], []
    for requirement in project["dependencies"]:
        name, versions = re.fullmatch(r"([\w-]+)(?:\[\w+\])?(.*)", requirement).groups()
        if name == "tensorflow":
            conda.append(f"tensorflow-{device}{versions}")
        elif name in FROM_PYPI:
            pip.append(requirement)
        elif not name.startswith("snakemake"):  # jobs find the one that started them
            conda.append(RENAMED.get(name, name) + versions)
    return {"channels": ["conda-forge"], "dependencies": [*conda, {"pip": pip}]}


if __name__ == "__main__":
    for device in "cpu", "gpu":
        text = "# Written by conda.py.\n" + yaml.safe_dump(environment(device))
        (FOLDER / f"{device}.yaml").write_text(text)
