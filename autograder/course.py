"""Where a course keeps its files, and its rubric."""

import hashlib
import runpy
import sys
import tomllib
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Annotated, Any

import msgspec

import selfcheck
from autograder import UserError

ENGINE = Path(__file__).parent
SELFCHECK = Path(selfcheck.__file__).parent
BUNDLED = ENGINE / "bundled" if (ENGINE / "bundled").is_dir() else ENGINE.parent


class Exercise(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    points: Annotated[int, msgspec.Meta(ge=0)]
    section: str
    returns: tuple[str, ...] = ("loss",)
    may_call: tuple[str, ...] = ()


@dataclass(frozen=True)
class Course:
    root: Path

    @classmethod
    def beside(cls, settings: Path) -> "Course":
        """A settings file with no course beside it goes with the course that hingekit ships."""
        folder = settings.resolve().parent
        return cls(folder if (folder / "autograder" / "checks").is_dir() else BUNDLED)

    @property
    def assignment(self) -> Path:
        return self.root / "assignment"

    @property
    def solutions(self) -> Path:
        return self.root / "solutions"

    @property
    def public_checks(self) -> Path:
        return self.assignment / "checks"

    @property
    def hidden_checks(self) -> Path:
        return self.root / "autograder" / "checks"

    @cached_property
    def reference(self) -> Path:
        """The one file in solutions/ that has solution markers."""
        found = [p for p in self.solutions.glob("*.py") if b"BEGIN SOLUTION" in p.read_bytes()]
        if len(found) != 1:
            raise UserError(
                f"{self.solutions} must hold exactly one .py file with solution markers."
            )
        return found[0]

    @property
    def name(self) -> str:
        return self.reference.stem

    @cached_property
    def rubric(self) -> dict[str, Exercise]:
        path = self.hidden_checks / "rubric.toml"
        rubric, name = {}, ""
        try:
            tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            if not tables:
                raise ValueError("it lists no exercise")
            for name, table in tables.items():
                rubric[name] = msgspec.convert(table, Exercise, strict=False)
                if unknown := set(rubric[name].may_call) - tables.keys():
                    raise ValueError(f"may_call names {min(unknown)}, which is not an exercise")
        except (OSError, ValueError) as error:
            raise UserError(f"{path}: {name and f'[{name}]: '}{error}") from None
        return rubric

    @property
    def max_score(self) -> int:
        return sum(exercise.points for exercise in self.rubric.values())

    def table(self, file: str) -> dict[str, Any]:
        """What one of the Python files in solutions/ defines."""
        return runpy.run_path(str(self.solutions / file))

    @cached_property
    def fingerprint(self) -> str:
        """Changes with anything that could change an example, an expected answer or a verdict."""
        libraries = [sys.version, *map(version, ("hypothesis", "numpy", "pytest"))]
        digest = hashlib.sha256(repr((libraries, self.rubric)).encode())
        folders = (self.solutions, self.public_checks, self.hidden_checks, SELFCHECK, ENGINE)
        for folder in (*folders, ENGINE / "sandbox"):
            for path in sorted(folder.glob("*.py")):
                digest.update(f"\0{path.name}\0".encode() + path.read_bytes())
        return digest.hexdigest()[:32]
