"""What a submission may import. The answer must not depend on what the grader has installed."""

import ast
import builtins
import sys
from collections.abc import Callable, Mapping
from types import ModuleType, SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np

from selfcheck.source import Source

if TYPE_CHECKING:
    from selfcheck.program import Program

# These only display things, so a leftover call can do nothing without changing any answer.
DISPLAY_ONLY = {"IPython", "ipdb", "matplotlib", "pdb", "seaborn", "tqdm"}
LIBRARIES = {"numpy", *sys.stdlib_module_names}
ALLOWED = LIBRARIES | DISPLAY_ONLY


class Inert:
    """Stands in for a display module and all its contents. `tqdm(items)` gives the items back."""

    __all__ = ()

    def __getattr__(self, name: str) -> Any:
        return range if name == "trange" else self

    def __call__(self, first: object = None, *args: object, **kwargs: object) -> object:
        return first if hasattr(first, "__iter__") else self


def check_allowed(module: str) -> None:
    package = module.partition(".")[0]
    if package not in ALLOWED:
        raise ModuleNotFoundError(
            f"{package} is not available when grading: use numpy and the standard library only"
        )


def importer(siblings: Mapping[str, Source], program: "type[Program]") -> Callable[..., Any]:
    def import_(
        name: str, globals: Any = None, locals: Any = None, names: Any = (), level: int = 0
    ) -> Any:
        if name.partition(".")[0] in DISPLAY_ONLY:
            return Inert()
        if name in siblings and name not in ALLOWED:
            others = {other: source for other, source in siblings.items() if other != name}
            sibling, module = program(siblings[name], others), ModuleType(name)
            public = [n for n in sibling.steps if sibling.started(n) and n in sibling.defined]
            vars(module).update(__getattr__=sibling.load, __all__=public, __path__=[])
            return module
        check_allowed(name)
        if name == "numpy" and "*" in (names or ()):  # would load its build and testing tools too
            return SimpleNamespace(**{n: vars(np)[n] for n in np.__all__ if n in vars(np)})
        return builtins.__import__(name, globals, locals, names, level)

    return import_


def drop_unused_imports(function: ast.FunctionDef) -> None:
    """A leftover `import scipy` inside a function must not fail it."""
    used = {node.id for node in ast.walk(function) if isinstance(node, ast.Name)}

    class Drop(ast.NodeTransformer):
        def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.stmt:
            node.names = [a for a in node.names if (a.asname or a.name.partition(".")[0]) in used]
            return node if node.names else ast.copy_location(ast.Pass(), node)

        visit_ImportFrom = visit_Import

    Drop().visit(function)
