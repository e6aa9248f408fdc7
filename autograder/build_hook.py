"""Puts the course inside the packages, so that an installed hingekit needs no checkout."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleCourse(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        bundle = runpy.run_path(str(Path(self.root, "autograder", "bundle.py")))
        files = bundle["files_in"](Path(self.root), bundle["COURSE"] + bundle["PROJECT"])
        for name, path in files.items():
            if self.target_name == "sdist":
                build_data["force_include"][str(path)] = name
            # In a wheel, selfcheck is a package of its own, and no file can go in twice.
            elif version != "editable" and not name.startswith("assignment/selfcheck/"):
                build_data["force_include"][str(path)] = f"autograder/bundled/{name}"
