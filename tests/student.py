"""A student's side of things: the package, and the handout with answers typed into it."""

import json
import re
import subprocess
import sys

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
