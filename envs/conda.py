"""Write cpu.yaml and gpu.yaml from the dependencies in pyproject.toml. `make pins` runs this."""

import tomllib
from pathlib import Path

import yaml

FOLDER = Path(__file__).parent
# A job also sees the launching environment's packages, and TensorFlow imports any JAX that it
# finds. So each environment has its own.
EXTRAS = {"cpu": ["jax"], "gpu": ["jax", "cuda"]}


def environment(device):
    """The libraries come through pip, as conda-forge's Keras and TensorFlow lag behind ours."""
    project = tomllib.loads((FOLDER.parent / "pyproject.toml").read_text())["project"]
    extra = [name for key in EXTRAS[device] for name in project["optional-dependencies"][key]]
    packages = ["python=3.12", "pip", {"pip": project["dependencies"] + extra}]
    return {"channels": ["conda-forge"], "dependencies": packages}


if __name__ == "__main__":
    for device in EXTRAS:
        text = "# Written by conda.py.\n" + yaml.safe_dump(environment(device))
        (FOLDER / f"{device}.yaml").write_text(text)
