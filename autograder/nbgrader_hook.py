"""Lets `nbgrader autograde` grade with hingekit. `hingekit nbgrader` copies it into a course.

It imports nothing of hingekit's, since nbgrader and its kernels may live in other environments.
"""

import json
import subprocess
import tempfile
from pathlib import Path
from typing import Any

FAILED = "hingekit could not grade this"


def configure(config: Any, assignment: str, released: str) -> None:
    """For nbgrader_config.py. Other assignments are graded as before."""
    import nbformat
    from nbgrader.converters import Autograde

    def keep_from_running(notebook: Any, resources: Any) -> tuple[Any, Any]:
        if resources["nbgrader"]["assignment"] == assignment:
            notebook = inert(notebook.cells, nbformat.read(released, 4))
        return notebook, resources

    def never_a_silent_zero(notebook: Any, resources: Any) -> tuple[Any, Any]:
        for output in (output for cell in notebook.cells for output in cell.get("outputs", [])):
            if resources["nbgrader"]["assignment"] == assignment and "evalue" in output:
                raise RuntimeError(output.evalue)
        return notebook, resources

    def stages(name: str) -> list[Any]:
        return list(config.Autograde.get(name) or getattr(Autograde, name).default())

    execute, *after = stages("autograde_preprocessors")
    config.Autograde.autograde_preprocessors = [execute, never_a_silent_zero, *after]
    config.Autograde.sanitize_preprocessors = [keep_from_running, *stages("sanitize_preprocessors")]
    kept = config.Autograde.get("exclude_overwriting", {})
    config.Autograde.exclude_overwriting = kept | {assignment: [f"{assignment}.py"]}
    usual = config.Execute.get("timeout", config.ExecutePreprocessor.get("timeout", 30))
    config.Execute.timeout_func = lambda cell: None if "hingekit_hook" in cell.source else usual


def inert(cells: list[Any], released: Any) -> Any:
    """The student's cells, to be read and not run, then the release's check cells.

    So no copied or deleted cell upsets nbgrader, and no student code runs unconfined.
    """
    from nbformat.v4 import new_code_cell, new_markdown_cell

    def copy(cell: Any) -> Any:
        if cell.cell_type != "code":
            return new_markdown_cell(cell.source)
        return new_code_cell(cell.source, metadata={"tags": ["skip-execution"]})

    checks = [cell for cell in released.cells if cell.metadata.get("nbgrader", {}).get("grade")]
    released.cells = [*map(copy, cells), new_code_cell("check = lambda name: None"), *checks]
    return released


def points(function: str, command: list[str], verdicts: dict[str, Any]) -> int:
    """For a check cell's hidden part. The first call grades the folder, and fills `verdicts`."""
    if not verdicts:
        with tempfile.TemporaryDirectory() as out:
            run = subprocess.run([*command, "--out", out, "."], capture_output=True, text=True)
            if run.returncode:
                raise RuntimeError(f"{FAILED}: {run.stderr}")
            result = json.loads(Path(out, "students", Path.cwd().name, "result.json").read_bytes())
        if result["status"] != "graded":
            raise RuntimeError(f"{FAILED}: {result['reason']}")
        verdicts |= result["exercises"]
    for advice in verdicts[function]["advice"]:
        print(advice["message"], advice["hint"])
    return int(verdicts[function]["score"])  # nbgrader reads anything but a plain number as a pass
