"""Which files make up the kit. The build runs this too, so it needs only the standard library."""

import re
from collections.abc import Iterable
from pathlib import Path

COURSE = ("hingekit.toml", "assignment", "solutions", "autograder/checks")
PROJECT = (
    *("pyproject.toml", "constraints.txt", "Makefile", "README.md", "LICENSE", "docs"),
    *(".gitignore", ".github/workflows/grade.yml"),
)
LITTER = re.compile(r"__pycache__|bundled|.*~|\.(?!(github|gitlab-ci\.yml|gitignore)$).*")


def files_in(root: Path, parts: Iterable[str]) -> dict[str, Path]:
    """These files and folders' files, by their paths from `root`, without what tools leave."""
    found: dict[str, Path] = {}
    for part in parts:
        if (path := root / part).is_dir() and not (path / "pyvenv.cfg").exists():
            names = sorted(entry.name for entry in path.iterdir())
            found |= files_in(root, (f"{part}/{n}" for n in names if not LITTER.fullmatch(n)))
        elif path.is_file():
            found[part] = path
    return found
