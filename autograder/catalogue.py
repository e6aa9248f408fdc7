"""Known mistakes as small edits to the reference, which combine without being written out."""

import ast
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from types import CodeType
from typing import Any, NamedTuple

from selfcheck.program import Function


class Edit(NamedTuple):
    old: str
    new: str
    insert: bool = False

    def apply(self, code: str) -> str:
        if not self.insert:
            return code.replace(self.old, self.new)
        line = re.compile(rf"^( *).*{re.escape(self.old)}", re.MULTILINE)
        return line.sub(lambda found: f"{found[1]}{self.new}\n{found[0]}", code, count=1)


@dataclass(frozen=True)
class Form:
    """One way to make a mistake. It applies to every function that holds all the edited text."""

    edits: tuple[Edit, ...]
    functions: tuple[str, ...] = ()

    def __and__(self, other: "Form") -> "Form":
        return Form(self.edits + other.edits, self.functions + other.functions)

    def fits(self, name: str, code: str) -> bool:
        return name in (self.functions or [name]) and all(edit.old in code for edit in self.edits)


def swap(old: str, new: str) -> Form:
    return Form((Edit(old, new),))


def before(text: str, line: str) -> Form:
    """Inserts a line above the first one that holds `text`."""
    return Form((Edit(text, line, insert=True),))


def only(*functions: str) -> Form:
    return Form((), functions)


@dataclass(frozen=True)
class Mistake:
    id: str
    message: str
    hint: str
    section: str  # of the handout; empty for the exercise's own
    forms: list[Form] = field(default_factory=list)


class InputKind(NamedTuple):
    """Completes "It only goes wrong when ...". `test` names the arguments that it needs."""

    description: str
    test: Callable[..., Any]
    mistake: str = ""  # what failing on this kind alone proves


class Reference:
    """The reference solution as text, one function at a time, ready to be edited."""

    def __init__(self, source: str) -> None:
        self.functions: dict[str, str] = {}
        lines, rest = source.split("\n"), []
        for node in ast.parse(source).body:
            text = lines[node.lineno - 1 : node.end_lineno]
            if not isinstance(node, ast.FunctionDef):
                rest += text
                continue
            if ast.get_docstring(node):
                start, end = node.body[0].lineno, node.body[0].end_lineno or 0
                del text[start - node.lineno : end - node.lineno + 1]
            self.functions[node.name] = "\n".join(line for line in text if "### " not in line)
        self.preamble = "\n".join(rest)
        self.reach = {name: self._reach(name) for name in self.functions}

    def _reach(self, name: str) -> list[str]:
        """A function and those that it calls."""
        found = [name]
        for caller in found:
            called = set(re.findall(r"\w+", self.functions[caller])) - set(found)
            found += [other for other in self.functions if other in called]
        return found

    def edited(self, forms: Iterable[Form], names: Iterable[str]) -> dict[str, str] | None:
        """These functions with the edits made, or None if the edits get in each other's way."""
        functions = {name: self.functions[name] for name in names}
        for form in forms:
            for name, code in functions.items():
                if form.fits(name, self.functions[name]):
                    if not form.fits(name, code):
                        return None
                    for edit in form.edits:
                        code = edit.apply(code)
                    functions[name] = code
        return functions

    def source(self, functions: Mapping[str, str]) -> str:
        """A whole module, in which `functions` replace the reference's own."""
        return "\n\n\n".join([self.preamble, *(self.functions | dict(functions)).values()]) + "\n"

    def load(self, name: str, functions: Mapping[str, str] | None = None) -> Function:
        namespace: dict[str, Any] = {}
        for code in (self.preamble, *(functions or self.functions).values()):
            exec(_compiled(code), namespace)
        return namespace[name]


@cache
def _compiled(code: str) -> CodeType:
    return compile(code, "<reference>", "exec")
