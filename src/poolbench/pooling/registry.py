"""Finds pooling methods and their options by reading their source, so Keras stays unimported.

A method is a file in this folder with a subclass of `Pooling`. Its name is the file's stem, and
its options are the annotated arguments of its `__init__`, which all have literal defaults.
"""

import ast
import importlib
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from poolbench.files import digest


@dataclass(frozen=True)
class Method:
    name: str
    class_name: str
    options: dict[str, tuple[str, Any]]  # name -> (annotation, default)
    source_hash: str

    def layer_class(self) -> Any:
        return getattr(importlib.import_module(f"{__package__}.{self.name}"), self.class_name)


@cache
def methods() -> dict[str, Method]:
    found = map(_read, sorted(Path(__file__).parent.glob("*.py")))
    return {method.name: method for method in found if method}


def _read(path: Path) -> Method | None:
    source = path.read_bytes()
    for node in ast.parse(source).body:
        if isinstance(node, ast.ClassDef) and "Pooling" in map(ast.unparse, node.bases):
            return Method(path.stem, node.name, _options(node), digest(source))
    return None


def _options(layer: ast.ClassDef) -> dict[str, tuple[str, Any]]:
    return {
        argument.arg: (ast.unparse(argument.annotation), ast.literal_eval(default))
        for node in layer.body
        if isinstance(node, ast.FunctionDef) and node.name == "__init__"
        for argument, default in zip(node.args.args[1:], node.args.defaults, strict=True)
        if argument.annotation
    }
