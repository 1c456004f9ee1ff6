"""Where the workflow's files are, and how a new project is made from them."""

from pathlib import Path

from poolbench.errors import InputError

_PACKAGE = Path(__file__).parent
# A wheel carries the checkout's workflow/, envs/, config/, profiles/ and docs/ inside the package.
_ROOT = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parents[1]
WORKFLOW = _ROOT / "workflow" / "Snakefile"
ENVS = _ROOT / "envs"
SOURCE = None if _ROOT.parent == _PACKAGE else _PACKAGE.parent  # of a checkout

_SNAKEFILE = b"""from poolbench.project import WORKFLOW

workflow.include(str(WORKFLOW), overwrite_default_target=True)
"""


def init(folder: Path, config: bytes | None = None) -> list[Path]:
    """Write a project into `folder`, or nothing if that would replace a different file."""
    shipped = [
        path for name in ("config", "profiles", "docs") for path in (_ROOT / name).rglob("*")
    ]
    files = {folder / "Snakefile": _SNAKEFILE} | {
        folder / path.relative_to(_ROOT): path.read_bytes()
        for path in sorted(shipped)
        if path.is_file()
    }
    if config:
        files[folder / "config/config.yaml"] = config
    for path, content in files.items():
        if path.exists() and path.read_bytes() != content:
            raise InputError(f"{path} exists already. Move it, or choose another folder.")
    for path, content in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
    return list(files)
