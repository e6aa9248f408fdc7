"""Works out who handed in what, from a folder, a zip or one file."""

import os
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, tzinfo
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from autograder import UserError
from autograder.files import DAMAGED_ZIP, File, in_folder, in_zip
from autograder.layouts import LAYOUTS, UNDATED, Upload, moment
from autograder.output import MANIFEST
from autograder.result import Student
from autograder.sheets import id_key
from selfcheck.text import printable

NOT_A_STUDENT = re.compile(r"README(\.\w+)?|index\.html|[^/]*\.(csv|xlsx?|toml|yml)", re.IGNORECASE)
MAY_HOLD_CODE = re.compile(r"\.(py|ipynb|zip)\b", re.IGNORECASE)
# Canvas renames a second svm.py to svm-1.py, and in the end to svm-<uuid>.py.
RENAMED = re.compile(r"-(\d+|[\da-f-]{36})(?=\.\w+$)")
MOST_WRAPPERS = 3


@dataclass
class Submission:
    who: Student
    files: list[File] = field(default_factory=list)  # with paths as the student named them
    set_aside: dict[str, str] = field(default_factory=dict)  # files that do not count, and why


@dataclass
class Collection:
    layout: str
    submissions: list[Submission]
    notes: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        ids = Counter(id_key(submission.who.student) for submission in self.submissions)
        self.submissions.sort(key=lambda s: (s.who.student, s.who.name, s.who.aliases))
        self.notes += [
            f'{count} submissions have the id "{key}". They were kept apart, so check who is who.'
            for key, count in sorted(ids.items())
            if count > 1
        ]
        give_folder_names(self.submissions)


def collect(
    path: Path, assignment: str, zone: tzinfo | None, skip: Path | None = None
) -> Collection:
    """`skip` is the output folder, which may lie inside `path`."""
    path = path.resolve()
    files = _list(path, skip)
    if found := _recognised(files, path.name, assignment, zone):
        return found
    if path.is_dir():
        return _folder(path, files, assignment, zone)
    *_, (_, root) = _levels(files, path.name)
    if _is_one_students(root, assignment):
        return one_student(path)
    return Collection("a zip of a plain folder", *_plain(root))


def _is_one_students(files: list[File], assignment: str) -> bool:
    """All the code is in one place, or the assignment's file lies at the top.

    A blank copy of that file may also lie at the top of a class, beside the students' own.
    """
    named = re.compile(rf"{assignment}([-_ ]?\(?\d+\)?)?\.(py|ipynb)", re.IGNORECASE)
    with_code = {file.path.split("/")[0] for file in files if MAY_HOLD_CODE.search(file.path)}
    like_students = {
        file.path.split("/")[0]
        for file in files
        if file.name.lower().endswith(".zip") or ("/" in file.path and named.fullmatch(file.name))
    }
    at_the_top = any(named.fullmatch(file.path) for file in files)
    return len(with_code) < 2 or (at_the_top and len(like_students) < 2)


def is_download(files: list[File]) -> bool:
    """Whether these are an LMS's names for several students' code. A student may have chosen them,
    so nothing is parsed."""
    for _, inside in _levels(files, ""):
        code = [file for file in inside if MAY_HOLD_CODE.search(file.name)]
        for layout in LAYOUTS:
            if layout.metadata in ("", *(file.path for file in inside)):
                uploads = layout._replace(metadata="").uploads(code, None)
                if len({u.who.student for u in uploads}) > 1 and 2 * len(uploads) > len(code):
                    return True
    return False


def one_student(path: Path, files: list[File] | None = None) -> Collection:
    """Everything at `path` as one submission, whatever it looks like."""
    if path.is_dir():
        name, files = path.name, files or in_folder(path)
    else:
        name, files = path.stem, [File(printable(path.name), path.stat().st_size, path)]
    return Collection("one submission", [Submission(Student(student=name), files)])


def give_folder_names(submissions: list[Submission], beside: Sequence[Submission] = ()) -> None:
    """Makes the ids safe and distinct as folder names, even where case and Unicode form are not
    told apart. An id that needs no change keeps its name; after that, the first to ask does."""
    taken = Counter[str]()

    def take(name: str) -> int:
        key = unicodedata.normalize("NFD", name).casefold()
        taken[key] += 1
        return taken[key]

    for submission in beside:
        take(submission.who.student)
    for submission in sorted(submissions, key=lambda s: _safe(s.who.student) != s.who.student):
        who, name = submission.who, _safe(submission.who.student)
        while (count := take(name)) > 1:
            name += f"~{count}"
        # The alias is what the roster and the gradebook know this student by.
        aliases = who.aliases + [printable(who.student)] * (name != who.student)
        submission.who = replace(who, student=name, name=_one_line(who.name), aliases=aliases)
    submissions.sort(key=lambda submission: submission.who.student)


def _safe(text: str) -> str:
    name = re.sub(r"[/\\]|^\.", "_", _one_line(text))
    return name.encode()[:200].decode(errors="ignore").strip() or "_"


def _one_line(text: str) -> str:
    return " ".join(printable(unicodedata.normalize("NFC", text)).split())


def _list(path: Path, skip: Path | None = None) -> list[File]:
    if not path.is_dir() and not path.is_file():
        raise UserError(f"There is no folder or file at {path}.")
    try:
        if path.is_dir():
            return in_folder(path, skip and skip.resolve())
        return in_zip(path) if path.suffix.lower() == ".zip" else []
    except PermissionError as error:
        raise UserError(f"{path}: {error.strerror}.") from None
    except DAMAGED_ZIP as error:
        raise UserError(f"{path} cannot be read ({error}). Download it again.") from None


def _levels(files: list[File], folder: str) -> Iterator[tuple[str, list[File]]]:
    """The files as they are, and then from inside each folder that holds them all."""
    yield folder, files
    for _ in range(MOST_WRAPPERS):
        tops = {file.path.partition("/")[:2] for file in files}
        if len(tops) != 1 or not (top := tops.pop())[1]:
            return
        files = [file._replace(path=file.path.partition("/")[2]) for file in files]
        yield top[0], files


def _recognised(
    files: list[File], name: str, assignment: str, zone: tzinfo | None
) -> Collection | None:
    for folder, inside in _levels(files, name):
        if found := _download(inside, zone) or _nbgrader(inside, folder, assignment, zone):
            return found
    return None


def _folder(path: Path, files: list[File], assignment: str, zone: tzinfo | None) -> Collection:
    is_package = any(file.path == "selfcheck/__init__.py" for file in files)
    if is_package and _is_one_students(files, assignment):
        return one_student(path, files)
    tops = {file.path.split("/")[0] for file in files if "/" in file.path}
    results = {top for top in tops if os.path.exists(path / top / MANIFEST)}  # noqa: PTH110
    files = [file for file in files if file.path.split("/")[0] not in results]
    students, notes = _plain(files)
    notes += [f"Skipped {top}/: hingekit wrote it." for top in sorted(results)]
    work = [file for file in files if "/" in file.path or MAY_HOLD_CODE.search(file.path)]
    if work and all(re.fullmatch(r"(?i)[^/]+\.zip", f.path) and not f.link for f in work):
        # Either each student's zip, or the whole class in a zip that was dropped in here.
        zips = [file.origin for file in work if isinstance(file.origin, Path)]
        several = False
        with suppress(UserError):
            several = len(zips) > 1 and all(is_download(_list(archive)) for archive in zips)
            found = collect(zips[0], assignment, zone) if len(zips) == 1 else None
            if found and found.layout != "one submission":
                found.notes += [_skipped(file) for file in files if file not in work]
                return found
        if several:
            raise UserError(f"{path} holds several downloads. Name the newest one instead.")
    return Collection("a plain folder", students, notes)


def _skipped(file: File) -> str:
    return f"Skipped {file.path}: it is not a submission."


def _plain(files: list[File]) -> tuple[list[Submission], list[str]]:
    """Each folder, or each loose file, is one student."""
    students: dict[str, Submission] = {}
    notes = []
    for file in files:
        top, slash, rest = file.path.partition("/")
        if NOT_A_STUDENT.fullmatch(file.path):
            notes.append(_skipped(file))
            continue
        key = top if slash else PurePosixPath(top).stem
        if key not in students:
            students[key] = Submission(Student(student=key))
        students[key].files.append(file._replace(path=rest if slash else top))
    return list(students.values()), notes


def _download(files: list[File], zone: tzinfo | None) -> Collection | None:
    """The LMS whose names fit the most files, if they fit more students than they leave over."""
    layout, uploads = max(
        ((layout, layout.uploads(files, zone)) for layout in LAYOUTS),
        key=lambda pair: len({upload.file.path for upload in pair[1]}),
    )
    if not uploads:
        return None
    # One id under two names is a misreading or a typo. Neither may merge two students' work.
    people = defaultdict(list)
    for upload in uploads:
        people[upload.who.student, _one_line(upload.who.name), *upload.who.aliases].append(upload)
    placed = {upload.file.path for upload in uploads} | {layout.metadata}
    strays, notes = _plain([file for file in files if file.path not in placed])
    if len(people) <= len(strays):
        return None
    notes += [
        f"{stray.who.student} names no {layout.name} student, so it was graded under that name."
        for stray in strays
    ]
    if "<date>" in layout.pattern and any(upload.time == UNDATED for upload in uploads):
        notes.append(
            "Some times in the download could not be read. Where that hides which attempt is the "
            "latest, the best counts. Download it again with dates in English."
        )
    submissions = [_latest(own, notes) for own in people.values()]
    return Collection(f"a {layout.name} download", submissions + strays, notes)


def _latest(uploads: list[Upload], notes: list[str]) -> Submission:
    """One student's last attempt with code. Where there are no times, each file's last upload."""
    uploads.sort(key=lambda upload: (upload.time, upload.number))
    last = ([u for u in uploads if MAY_HOLD_CODE.search(u.name or "")] or uploads)[-1]
    if last.time < uploads[-1].time:
        notes.append(
            f"The last attempt of {last.who.student} has no code, so the one before counts."
        )
    newest = {RENAMED.sub("", upload.name or ""): upload.number for upload in uploads}
    submission = Submission(last.who)
    for upload in uploads:
        if upload.name is None:
            submission.set_aside[upload.file.path] = "is a receipt"
        elif upload.time > last.time:
            submission.set_aside[upload.file.path] = "is from a later attempt that has no code"
        elif upload.time < last.time or upload.number < newest[RENAMED.sub("", upload.name)]:
            submission.set_aside[upload.file.path] = "is from an earlier attempt"
        else:
            submission.files.append(upload.file._replace(path=upload.name))
    return submission


def _nbgrader(
    files: list[File], folder: str, assignment: str, zone: tzinfo | None
) -> Collection | None:
    """`submitted/<student>/<assignment>/`, where other assignments may lie beside ours."""
    paths = [file.path.split("/", 2) for file in files]
    stamped = {parts[0] for parts in paths if parts[2:] == ["timestamp.txt"]}
    if not any(len(parts) == 3 and parts[1] == assignment for parts in paths) or (
        folder != "submitted" and 2 * len(stamped) <= len({parts[0] for parts in paths})
    ):
        return None
    students, notes = _plain(files)
    others = set()
    for submission in students:
        own, submission.files = submission.files, []
        for file in own:
            top, slash, path = file.path.partition("/")
            if slash and top != assignment:
                others.add(top)
            elif path == "timestamp.txt":
                # nbgrader writes UTC, unless the stamp names another zone.
                stamp = file.first_line()
                submission.who.submitted = moment(stamp, zone if stamp[-1:].isalpha() else UTC)
            elif slash:
                submission.files.append(file._replace(path=path))
            elif top:
                submission.set_aside[top] = f"is outside the {assignment} folder"
    if others:
        notes.append(f"Skipped the other assignments: {', '.join(sorted(others))}.")
    return Collection("nbgrader's submitted folder", students, notes)
