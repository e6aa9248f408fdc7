"""Puts the course inside the wheel, so that an installed hingekit needs no checkout."""

from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

COURSE = ("hingekit.toml", "constraints.txt", "assignment", "solutions", "autograder/checks")


class BundleCourse(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            build_data["force_include"] |= {path: f"autograder/bundled/{path}" for path in COURSE}
