"""Loads a student's function by running its definition and what that needs, never scratch code."""

import __future__

import ast
import builtins
import dis
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import CodeType, ModuleType
from typing import Any

from selfcheck.calls import print_if_heard
from selfcheck.imports import Inert, drop_unused_imports, importer
from selfcheck.parse import UNPARSABLE, Broken, broken, statements
from selfcheck.source import Source
from selfcheck.verdict import Place

Function = Callable[..., Any]
IMPORTS = (ast.Import, ast.ImportFrom)
ASSIGNMENTS = (ast.Assign, ast.AnnAssign, ast.AugAssign, ast.Expr, ast.For)
sys.modules["submission"] = ModuleType("submission")  # dataclasses look up their class's module


@dataclass(eq=False)
class Step:
    """A top-level statement that gives names their values."""

    order: int
    node: ast.stmt
    file: str
    condition: ast.expr | None  # of the `if` statements around it

    @cached_property
    def code(self) -> CodeType:
        node = self.node
        if self.condition:
            node = ast.fix_missing_locations(ast.If(self.condition, [node], []))
        unevaluated = __future__.annotations.compiler_flag
        return compile(ast.Module([node], []), self.file, "exec", flags=unevaluated)

    @cached_property
    def mentions(self) -> set[str]:
        """Global names and attribute names, mixed: quick to find, unlike `reads`."""
        return {name for code in _nested(self.code) for name in code.co_names}

    @cached_property
    def reads(self) -> set[str]:
        found = (step for code in _nested(self.code) for step in dis.get_instructions(code))
        return {step.argval for step in found if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}


class Program:
    def __init__(self, source: Source, siblings: Mapping[str, Source] | None = None) -> None:
        self.source = source
        self.siblings = siblings or {}  # the student's other modules, by name
        self.lines = [
            (cell, number, line)
            for cell, text in source.cells
            for number, line in enumerate(text.split("\n"), 1)
        ]
        self.steps: dict[str, list[Step]] = {}
        self.broken: dict[str, Broken] = {}
        self.stubs: dict[str, Step] = {}
        self.nodes: list[ast.stmt] = []
        for statement in statements([text for _, text in source.cells]):
            if isinstance(statement, Broken):
                self.broken[statement.name] = statement
            else:
                self.nodes.append(statement)
        self.defined = set(self.broken)
        for node, _ in _flatten(self.nodes, into_try=False):
            if not isinstance(node, ASSIGNMENTS):
                self.defined.update(() if _is_stub(node) else _bound(node))
        for order, (node, condition) in enumerate(_flatten(self.nodes, into_try=True)):
            self._add(Step(order, node, source.name, condition))

    def _add(self, step: Step) -> None:
        node, names = step.node, _bound(step.node)
        if isinstance(node, ast.FunctionDef):
            if _is_stub(node):
                self.stubs[node.name] = step
                return
            if any("import " in line for *_, line in self.lines[node.lineno : node.end_lineno]):
                drop_unused_imports(node)
            if node.decorator_list:
                names.append("*")  # a decorator may enter it in a table that others read
        elif not isinstance(node, (ast.ClassDef, *IMPORTS)) and self._is_scratch(node, names):
            return
        for name in names:
            self.steps.setdefault(name, []).append(step)

    def _is_scratch(self, node: ast.stmt, names: list[str]) -> bool:
        """Tells `l2_penalty = l2_penalty(W)` or `sum = 0` from a new definition of the name."""
        match node:
            case ast.Assign(value=ast.Lambda()) | ast.Assign(targets=[ast.Attribute()]):
                return False
            case ast.Assign(value=ast.Name(other)) if other in self.defined:
                return False
            case ast.Assign(value=ast.Call(args=[ast.Name(wrapped), *_])) if wrapped in names:
                return False
        return any(name in self.defined or hasattr(builtins, name) for name in names)

    def started(self, name: str) -> bool:
        steps = self.steps.get(name, [])
        return name in self.broken or any(not isinstance(step.node, IMPORTS) for step in steps)

    def needs(self, name: str, given: Sequence[str] = ()) -> tuple[list[Step], set[str]]:
        """The steps behind `name`, in the student's order, and all the names that they rely on."""
        needed: set[Step] = set()
        names, queue = set(), [name, "*"]
        while queue:
            if (current := queue.pop()) in names:
                continue
            names.add(current)
            fallback = [self.stubs[current]] if current in self.stubs.keys() - self.broken else []
            for step in [] if current in given else self.steps.get(current, fallback):
                try:
                    mentions = step.mentions
                except UNPARSABLE as error:  # such as `break` outside a loop
                    self.broken[current] = broken(current, error, step.node.lineno)
                    continue
                needed.add(step)
                for other in mentions:
                    if (
                        other in self.defined
                        or other in self.stubs
                        or (other in self.steps and other in step.reads)
                    ):
                        queue.append(other)
                if mentions & {"globals", "eval"}:
                    queue += self.defined
        return sorted(needed, key=lambda step: step.order), names

    def load(self, name: str, given: Mapping[str, Function] | None = None) -> Any:
        """The value of `name`, in a namespace of its own where `given` replace the student's."""
        given = given or {}
        steps, names = self.needs(name, list(given))
        errors: dict[str, BaseException] = {}  # why a name has no value
        own = {"print": print_if_heard, "breakpoint": Inert()}
        namespace: dict[str, Any] = {
            "__name__": "submission",
            "__builtins__": vars(builtins) | own | {"__import__": importer(self.siblings, Program)},
            "__program__": self,
            "__errors__": errors,
            **given,
        }
        namespace |= {other: self._refuse(other) for other in names & self.broken.keys() - {*given}}
        while True:  # cells may be out of order, so try the failures again while that helps
            failed = []
            for step in steps:
                try:
                    exec(step.code, namespace)
                except (Exception, SystemExit) as error:
                    failed.append(step)
                    cause = errors.get(error.name or "") if isinstance(error, NameError) else None
                    errors |= dict.fromkeys(_bound(step.node), cause or error)
            if len(failed) in (0, len(steps)):
                break
            steps = [step for step in failed if not namespace.keys() >= set(_bound(step.node))]
        if name not in namespace:
            raise errors.get(name) or NameError(f"{name} is not defined")
        return namespace[name]

    def _refuse(self, name: str) -> Function:
        def refuse(*args: object, **kwargs: object) -> None:
            error = SyntaxError(self.broken[name].message)
            vars(error)["place"] = self.place(self.broken[name].line)
            raise error

        return refuse

    def place(self, line: int) -> Place:
        cell, number, code = self.lines[min(max(line, 1), len(self.lines)) - 1]
        return Place(self.source.name, cell, number, code.strip()[:200])

    def loops_around(self, line: int) -> list[tuple[bool, int]]:
        """The loops around `line`, outermost first: whether each is a `for`, and its line."""
        return [
            (isinstance(node, ast.For), node.lineno)
            for top in self.nodes
            for node in ast.walk(top)
            if isinstance(node, ast.For | ast.While)
            and node.lineno <= line <= (node.end_lineno or 0)
        ]


def _flatten(
    nodes: list[ast.stmt], into_try: bool, condition: ast.expr | None = None
) -> Iterator[tuple[ast.stmt, ast.expr | None]]:
    """Takes `if` and `try` apart, so that a definition runs without the scratch code beside it."""
    for node in nodes:
        if isinstance(node, ast.If):
            for test, body in (
                (node.test, node.body),
                (ast.UnaryOp(ast.Not(), node.test), node.orelse),
            ):
                both = ast.BoolOp(ast.And(), [condition, test]) if condition else test
                yield from _flatten(body, into_try, both)
        elif isinstance(node, ast.Try) and into_try:
            # The handlers go first: they hold the fallbacks, which a working body replaces.
            fallbacks = [inner for handler in node.handlers for inner in handler.body]
            yield from _flatten(fallbacks + node.body + node.orelse, into_try, condition)
        else:
            yield node, condition


def _bound(node: ast.AST) -> list[str]:
    """The names that a statement sets or changes in place."""
    match node:
        case ast.Name(name) | ast.FunctionDef(name) | ast.ClassDef(name):
            return [name]
        case ast.Import(aliases) | ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name.partition(".")[0] for alias in aliases]
        case ast.Assign(targets) | ast.Tuple(targets) | ast.List(targets):
            return [name for target in targets for name in _bound(target)]
        case ast.AnnAssign(inner) | ast.AugAssign(inner) | ast.Subscript(inner):
            return _bound(inner)
        case ast.Attribute(inner) | ast.Expr(ast.Call(ast.Attribute(inner))):
            return _bound(inner)
        case ast.For(body=body):  # it may fill a table; a name that it merely sets is scratch
            return [
                name
                for inner, _ in _flatten(body, into_try=True)
                if not isinstance(inner, ast.AugAssign)
                and not isinstance(getattr(inner, "targets", [None])[0], ast.Name | ast.Tuple)
                for name in _bound(inner)
            ]
    return []


def _is_stub(node: ast.stmt) -> bool:
    match node:
        case ast.FunctionDef(
            body=[ast.Raise(error)] | [ast.Expr(ast.Constant()), ast.Raise(error)]
        ):
            called = error.func if isinstance(error, ast.Call) else error
            return isinstance(called, ast.Name) and called.id == "NotImplementedError"
    return False


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)
