"""The package's shape, as docs/architecture.md describes it."""

import ast
from collections import defaultdict
from graphlib import TopologicalSorter

from helpers import REPOSITORY

PACKAGE = REPOSITORY / "src/poolbench"


def test_imports_run_one_way():
    needs = defaultdict(set)
    for path in set(PACKAGE.rglob("*.py")) - {PACKAGE / "__init__.py"}:
        own = path.relative_to(PACKAGE).parts[0].removesuffix(".py")
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("poolbench"):
                parts = {f"{node.module}.{alias.name}".split(".")[1] for alias in node.names}
                needs[own] |= parts - {own}
    order = list(TopologicalSorter(needs).static_order())  # raises on a cycle
    stages = ["config", "data", "analysis", "training", "motifs", "figures", "report"]
    assert [part for part in order if part in stages] == stages
