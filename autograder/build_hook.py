"""Puts the course inside the wheel, so that an installed hingekit needs no checkout."""

import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundleCourse(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            bundle = runpy.run_path(str(Path(self.root, "autograder", "bundle.py")))
            names = bundle["files_in"](Path(self.root), bundle["COURSE"] + bundle["PROJECT"])
            build_data["force_include"] |= {
                name: f"autograder/bundled/{name}"
                for name in names
                if not name.startswith("assignment/selfcheck/")  # a package of its own in the wheel
            }
