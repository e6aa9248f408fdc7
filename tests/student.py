"""A student's side of things: the package, and the handout with answers typed into it."""

import json
import re
import subprocess
import sys
import venv
from importlib.metadata import distribution

import nbformat
from nbclient import NotebookClient
from packaging.requirements import Requirement

from tests.kit import ROOT, tree


def package():
    """The committed assignment/, less what tools leave there."""
    litter = re.compile(r"(^|/)(__pycache__|\.venv|\.hypothesis|\.ipynb_checkpoints)/")
    return {n: data for n, data in tree(ROOT / "assignment").items() if not litter.search(n)}


def filled_in(handout, code, *scratch):
    """Each function of `code` goes in its stub's cell, and any helpers in the first of those."""
    notebook = json.loads(handout)
    pieces = re.split(r"(?m)^(?=def )", code)
    stubs = [c for c in notebook["cells"] if c["metadata"].get("nbgrader", {}).get("solution")]
    for cell in stubs:
        start = f"def {cell['metadata']['nbgrader']['grade_id']}("
        for piece in [piece for piece in pieces if piece.startswith(start)]:
            cell["source"] = piece.rstrip()
            pieces.remove(piece)
    stubs[0]["source"] = "".join([*pieces, *stubs[0]["source"]])
    blank = {"cell_type": "code", "metadata": {}, "outputs": [], "execution_count": None}
    notebook["cells"] += [blank | {"id": f"own-{i}", "source": s} for i, s in enumerate(scratch)]
    return json.dumps(notebook, indent=1)


def selfcheck(folder, *args, code, python=sys.executable):
    run = subprocess.run(
        [python, "-m", "pytest", *args], cwd=folder, capture_output=True, text=True, timeout=120
    )
    assert run.returncode == code, run.stdout + run.stderr
    return run.stdout + run.stderr


def fresh_environment(folder, requirements):
    """A Python that has these packages and what they need, and so no hingekit.

    They are linked from this environment, since installing them takes a network and a minute.
    """
    venv.create(folder, symlinks=True)
    (site,) = folder.glob("lib/python*/site-packages")
    wanted, seen = [Requirement(line) for line in requirements], set()
    for requirement in wanted:
        found = distribution(requirement.name)
        assert found.version in requirement.specifier
        if found.name not in seen:
            seen.add(found.name)
            needs = map(Requirement, found.requires or [])
            wanted += [need for need in needs if not need.marker or need.marker.evaluate()]
            for top in {file.parts[0] for file in found.files} - {"..", "__pycache__"}:
                if not (site / top).exists():
                    (site / top).symlink_to(found.locate_file(top))
    return folder / "bin/python"


def executed(text, folder, python):
    """Runs a notebook in a real kernel of that Python. Any error fails the test."""
    notebook = nbformat.reads(text, 4)
    client = NotebookClient(notebook, timeout=120, resources={"metadata": {"path": folder}})
    client.km = client.create_kernel_manager()
    client.km.kernel_spec.argv[0] = str(python)
    client.execute(cleanup_kc=True)
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


def printed(*cells):
    return "".join(output.get("text", "") for cell in cells for output in cell.outputs)
