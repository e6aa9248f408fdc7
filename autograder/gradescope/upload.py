"""Builds the zip that Gradescope makes its image from."""

import re
import sys
from pathlib import Path

from autograder import SETTINGS, UserError
from autograder.course import Course
from autograder.output import output_to, zipped
from autograder.plan import plan_for
from autograder.policy import Policy
from autograder.result import Student
from autograder.settings import Settings
from autograder.standalone import standalone

ZIP = "gradescope.zip"
NAMES_A_SHEET = re.compile(r"""(?m)^[ \t]*["']?(roster|adjustments)["']?[ \t]*=.*""")


def build(course: Course, settings: Settings, settings_file: Path | None, out: Path) -> Path:
    _check_emails(Policy.load(settings))
    plan_for(course)  # a faulty course is refused here, not after the upload
    files = standalone(course)
    for script in ("setup.sh", "run_autograder"):
        files[script] = Path(__file__).with_name(script).read_bytes()
    files[".python-version"] = "{}.{}\n".format(*sys.version_info).encode()
    # The sheets may lie anywhere here. There they have the names that need no setting.
    text = settings_file.read_text(encoding="utf-8-sig") if settings_file else ""
    files[SETTINGS] = NAMES_A_SHEET.sub("", text).encode()
    for name, sheet in {"roster": settings.roster, "adjustments": settings.adjustments}.items():
        if sheet:
            files[name + (".xlsx" if sheet.suffix.lower() == ".xlsx" else ".csv")] = (
                sheet.read_bytes()
            )
    with output_to(out, [ZIP]) as output:
        output.add({ZIP: zipped(files)})
        output.commit([ZIP])
    return out / ZIP


def _check_emails(policy: Policy) -> None:
    """Otherwise a student would lose their extension, and nobody would be told."""
    for row in (row for rows in policy.adjustments.values() for row in rows):
        who = policy.identify(Student(student=row.ids[0], aliases=row.ids[1:]))
        if not any("@" in text for text in (who.student, *who.aliases)):
            raise UserError(
                f"Adjustments, line {row.line}: Gradescope knows students by email address. "
                f'Give "{who.student}" one, in that sheet or in the roster.'
            )
