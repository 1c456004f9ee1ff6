"""Finds pooling methods and their options by reading their source, so Keras stays unimported.

A method is a file, in this folder or a user's plug-in, with one subclass of `Pooling` or of a
built-in method. Its name is the file's stem, and its options are the arguments of its `__init__`.
"""

import ast
import re
import sys
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from poolbench.errors import InputError
from poolbench.files import digest

Options = dict[str, tuple[str, Any]]  # name -> (annotation, default)

_SET_BY_US = {"window", "name", "dtype", "trainable", "n_classes", "own_poses"}


@dataclass(frozen=True)
class Method:
    name: str
    class_name: str
    summary: str  # the first paragraph of its docstring
    options: Options = field(compare=False)
    fewest_channels: int
    sources: dict[str, bytes] = field(repr=False, compare=False)  # by file name
    source_hash: str
    plugin: Path | None
    extends: "Method | None"  # the built-in method that a plug-in subclasses

    @cache  # noqa: B019
    def module(self) -> ModuleType:
        if self.plugin is None:
            return import_module(f"{__package__}.{self.name}")
        # The text that was hashed is the text that runs: no later edit, and no stale bytecode.
        module = ModuleType(f"poolbench_plugins.{self.name}")
        module.__file__, sys.modules[module.__name__] = str(self.plugin), module
        sys.path.append(str(self.plugin.parent.resolve()))
        exec(compile(self.sources[self.plugin.name], self.plugin, "exec"), vars(module))
        return module

    def layer_class(self) -> Any:
        return getattr(self.module(), self.class_name)


def methods(plugins: Iterable[str | Path] = ()) -> dict[str, Method]:
    """The built-in methods and those of `plugins`, by name."""
    found = dict(_built_in())
    for path in map(Path, dict.fromkeys(plugins)):
        method = read_plugin(path)
        if method.name in found:
            raise InputError(f"{path}: there is a method {method.name!r} already. Rename the file.")
        found[method.name] = method
    return found


def read_plugin(path: Path) -> Method:
    if not path.is_file():
        raise InputError(f"there is no file {str(path)!r}. Paths start from {Path.cwd()}.")
    if not re.fullmatch(r"\w[\w-]*\.py", path.name):
        raise InputError(f"{path}: name a plug-in with letters, digits, _ and -, and end in .py.")
    try:
        method = _read(path, {m.class_name: m for m in _built_in().values()}, plugin=path)
    except SyntaxError as error:
        raise InputError(f"{error.filename}, line {error.lineno}: {error.msg}.") from None
    if method is None:
        raise InputError(f"{path} defines no subclass of poolbench.pooling.Pooling.")
    return method


@cache
def _built_in() -> dict[str, Method]:
    found = (_read(path, {}, None) for path in sorted(Path(__file__).parent.glob("*.py")))
    return {method.name: method for method in found if method}


def _read(path: Path, built_in: Mapping[str, Method], plugin: Path | None) -> Method | None:
    """The file's pooling layer. Any others in it must be its own base classes."""
    sources = _with_imports(path, {}) if plugin else {path.name: path.read_bytes()}
    classes = dict(built_in)
    leaves: dict[str, Method] = {}
    for node in ast.parse(sources[path.name], path).body:
        if not isinstance(node, ast.ClassDef):
            continue
        bases = [ast.unparse(base).rpartition(".")[2] for base in node.bases]
        parent = next((classes[base] for base in bases if base in classes), None)
        if parent or "Pooling" in bases:
            leaves.pop(parent.class_name if parent else "", None)
            leaves[node.name] = classes[node.name] = Method(
                name=path.stem.lower(),
                class_name=node.name,
                summary=" ".join((ast.get_docstring(node) or "").split("\n\n")[0].split()),
                options=_options(path, node, parent.options if parent else {}),
                fewest_channels=_fewest_channels(node, parent.fewest_channels if parent else 1),
                sources=sources,
                source_hash=digest(*sources.values(), *(parent.sources.values() if parent else [])),
                plugin=plugin,
                extends=parent and (parent.extends if parent.plugin else parent),
            )
    if len(leaves) > 1:
        raise InputError(f"{path} defines {len(leaves)} pooling layers. Give each its own file.")
    return next(iter(leaves.values()), None)


def _with_imports(path: Path, found: dict[str, bytes]) -> dict[str, bytes]:
    """Adds a file's text, and that of the files beside it that it imports."""
    found[path.name] = path.read_bytes()
    for node in ast.walk(ast.parse(found[path.name], path)):
        match node:
            case ast.alias(name) | ast.ImportFrom(str(name)):
                other = path.with_name(f"{name}.py")
                if other.name not in found and other.is_file():
                    _with_imports(other, found)
    return found


def _fewest_channels(layer: ast.ClassDef, inherited: int) -> int:
    for node in layer.body:
        match node:
            case ast.Assign([ast.Name("fewest_channels")], ast.Constant(int(count))):
                return count
    return inherited


def _options(path: Path, layer: ast.ClassDef, inherited: Options) -> Options:
    for node in layer.body:
        if isinstance(node, ast.FunctionDef) and node.name == "__init__":
            break
    else:
        return inherited
    if node.args.kwarg is None:
        raise InputError(
            f"{path}, line {node.lineno}: __init__ must take **kwargs, and pass them to "
            "super().__init__."
        )
    positional = node.args.args[1:]
    defaults = [None] * (len(positional) - len(node.args.defaults)) + node.args.defaults
    # A parent's options pass through **kwargs, except those that this class sets itself.
    calls = [
        c for c in ast.walk(node) if isinstance(c, ast.Call) and "__init__" in ast.unparse(c.func)
    ]
    fixed = {keyword.arg for call in calls for keyword in call.keywords}
    fixed |= {name for call in calls for name in list(inherited)[: len(call.args)]}
    options = {name: option for name, option in inherited.items() if name not in fixed}
    for argument, written in zip(
        positional + node.args.kwonlyargs, defaults + node.args.kw_defaults, strict=True
    ):
        if argument.arg in _SET_BY_US:
            continue
        try:
            default = ast.literal_eval(written)  # type: ignore[arg-type]
        except ValueError:
            raise InputError(
                f"{path}, line {argument.lineno}: the option {argument.arg!r} needs a plain "
                "default, such as 1.0."
            ) from None
        implied = {type(None): "Any", int: "int | float"}.get(type(default), type(default).__name__)
        annotation = ast.unparse(argument.annotation) if argument.annotation else implied
        options[argument.arg] = annotation, default
    return options
