"""Has `nbgrader autograde` grade one assignment with hingekit. `hingekit nbgrader` installs it.

nbgrader would start a kernel among the student's files, with the instructor's rights. Here it
starts none: hingekit runs the code confined, and hands back a notebook that holds the scores.
This file imports nothing of hingekit's, since nbgrader may live in another environment.
"""

import subprocess
import sys
from pathlib import Path
from typing import Any

import nbformat
from nbconvert.preprocessors import ExecutePreprocessor
from nbgrader.converters import Autograde
from traitlets.utils.importstring import import_item


def configure(config: Any, assignment: str, released: str, command: list[str]) -> None:
    """`released` is relative to the course's root, which is where nbgrader works."""

    def ours(resources: Any) -> bool:
        return resources["nbgrader"]["assignment"] == assignment

    def untouched(notebook: Any, resources: Any) -> tuple[Any, Any]:
        """nbgrader's own tidying would stop at a copied, deleted or retyped cell."""
        return nbformat.read(released, 4) if ours(resources) else notebook, resources

    def graded(notebook: Any, resources: Any) -> tuple[Any, Any]:
        if not ours(resources):
            return notebook, resources
        paths = (Path(path).resolve() for path in (released, resources["metadata"]["path"]))
        run = subprocess.run([*command, *paths], capture_output=True, encoding="utf-8")
        if run.returncode:  # nbgrader then gives no score, lists the student, and goes on
            raise RuntimeError(f"hingekit gave no score: {run.stderr}")
        sys.stderr.write(run.stderr)  # whatever staff should look at
        return nbformat.reads(run.stdout, 4), resources

    def never_executing(stage: Any) -> Any:
        kind = import_item(stage) if isinstance(stage, str) else stage
        if not (isinstance(kind, type) and issubclass(kind, ExecutePreprocessor)):
            return stage

        def preprocess(self: Any, notebook: Any, resources: Any) -> tuple[Any, Any]:
            if ours(resources):
                return notebook, resources
            return kind.preprocess(self, notebook, resources)

        return type("ExecuteOtherAssignments", (kind,), {"preprocess": preprocess})

    usual, settings = Autograde(config=config), config.Autograde
    settings.sanitize_preprocessors = [untouched, *usual.sanitize_preprocessors, graded]
    settings.autograde_preprocessors = [*map(never_executing, usual.autograde_preprocessors)]
    settings.exclude_overwriting = usual.exclude_overwriting | {assignment: [f"{assignment}.py"]}
