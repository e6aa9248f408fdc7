"""Finds the student's code among their files, by content, and accounts for the others."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from autograder.collect import Submission, is_download
from autograder.course import Course
from autograder.files import DAMAGED_ZIP, File, in_zip
from autograder.result import Status
from autograder.settings import Limits
from selfcheck.source import Source, read_source

MOST_VERSIONS = 8
CODE = re.compile(r".*\.(py|ipynb)(\.txt|\.json)?|[^.]*(\.txt|\.json)?", re.IGNORECASE | re.DOTALL)
# Parts of the student package that are often handed in along with the work.
SUPPLIED = re.compile(r"(^|/)(selfcheck/\w+\.py|checks/(\w+\.py|recorded\.json))$")


@dataclass
class NotGradable(Exception):
    status: Status
    reason: str


@dataclass
class Work:
    candidates: list[Source] = field(default_factory=list)
    modules: list[Source] = field(default_factory=list)
    damaged: list[str] = field(default_factory=list)

    def siblings(self, source: Source) -> dict[str, Source]:
        """The student's own modules that `source` may import."""
        code = source.code if self.modules else ""
        folder = PurePosixPath(source.name).parent
        return {
            path.stem: module
            for module in self.modules
            if (path := PurePosixPath(module.name)).parent == folder and module is not source
            if re.search(rf"(?:import|from) +{re.escape(path.stem)}\b", code)
        }


def extract(submission: Submission, course: Course, limits: Limits, others: dict[str, str]) -> Work:
    """Notes in `others` why each file that is not a candidate is not."""
    if not submission.files and not submission.set_aside:
        raise NotGradable("missing", "Nothing was handed in.")
    others |= submission.set_aside
    reader, work = _Reader(limits, others), Work()
    for file, data in reader.contents(submission.files, depth=0):
        try:
            source = read_source(file.path, data)
        except ValueError as error:
            reader.fail(file, str(error))
            continue
        if sum(len(text) for _, text in source.cells) > limits.code_kb * 1000:
            reader.fail(file, f"its code is over {limits.code_kb} kB (limits.code_kb)", True)
            continue
        if file.path.endswith(".py"):
            work.modules.append(source)
        if not source.defines(list(course.rubric)):
            others[file.path] = "defines none of the functions"
        elif twin := next((c for c in work.candidates if c.cells == source.cells), None):
            others[file.path] = f"holds the same code as {twin.name}"
        elif len(work.candidates) < MOST_VERSIONS:
            work.candidates.append(source)
        else:
            raise NotGradable(
                "ambiguous",
                f"More than {MOST_VERSIONS} files hold different work. Remove the extra ones, "
                "or, if this is a whole class, grade it by its own path.",
            )
    work.damaged = reader.failed
    if work.candidates:
        work.candidates.sort(key=lambda source: PurePosixPath(source.name).stem != course.name)
        return work
    if reader.failed:
        status: Status = "too-large" if reader.too_large else "unreadable"
        raise NotGradable(status, f"Could not read {reader.failed[0]}.")
    found = "; ".join(f"{path} {why}" for path, why in list(others.items())[:3])
    wanted = f"{course.name}.py or {course.name}.ipynb"
    raise NotGradable("no-work", f"No {wanted} was found: {found or 'the folder is empty'}.")


class _Reader:
    """Reads one student's files and archives, within the limits."""

    def __init__(self, limits: Limits, others: dict[str, str]) -> None:
        self.limits, self.others = limits, others
        self.bytes_left, self.files_left = limits.file_mb * 10**6, limits.archive_files
        self.failed: list[str] = []
        self.too_large = False

    def fail(self, file: File, why: str, too_large: bool = False) -> None:
        self.others[file.path] = f"could not be read: {why}"
        if not re.search(r"(^|/)(__init__\.py|[^.]*)$|\.(txt|json)$", file.path) or file.link:
            self.failed.append(f"{file.path}: {why}")
            self.too_large |= too_large

    def contents(self, files: list[File], depth: int) -> Iterator[tuple[File, bytes]]:
        # The likeliest work goes first, so that a huge stray file cannot use up its allowance.
        for file in sorted(
            files, key=lambda f: (not f.path.lower().endswith((".py", ".ipynb")), f.size)
        ):
            archive = file.path.lower().endswith(".zip")
            if not file.name:
                continue
            if file.link:
                self.fail(file, "it is a link, and links are not followed")
            elif SUPPLIED.search(file.path):
                self.others[file.path] = "is part of the self-check"
            elif not (archive or CODE.fullmatch(file.name)):
                self.others[file.path] = "is not a Python file, a notebook or a zip"
            elif file.size > self.bytes_left:
                self.fail(
                    file, f"the files are over {self.limits.file_mb} MB (limits.file_mb)", True
                )
            elif archive and depth == self.limits.archive_depth:
                self.fail(file, "zips are nested too deeply (limits.archive_depth)", True)
            else:
                yield from self._read(file, archive, depth)

    def _read(self, file: File, archive: bool, depth: int) -> Iterator[tuple[File, bytes]]:
        self.bytes_left -= file.size
        try:
            data = file.read()
            inside = in_zip(data, file.path + "/") if archive else []
        except DAMAGED_ZIP as error:
            self.fail(file, getattr(error, "strerror", None) or str(error).lower())
            return
        self.files_left -= len(inside)
        if not archive:
            yield file, data
        elif self.files_left < 0:
            self.fail(file, "it holds too many files (limits.archive_files)", True)
        elif is_download([f._replace(path=f.path[len(file.path) + 1 :]) for f in inside]):
            raise NotGradable(
                "ambiguous",
                f"{file.path} is a whole class's download. Grade it by its own path, or unzip it.",
            )
        else:
            yield from self.contents(inside, depth + 1)
