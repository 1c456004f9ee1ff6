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
    TopologicalSorter(needs).prepare()  # raises on a cycle
    stages = ["config", "data", "analysis", "training", "motifs", "figures", "report"]
    for number, stage in enumerate(stages[1:], start=1):
        assert needs[stage] & set(stages[:number])
        assert not needs[stage] & set(stages[number:])
