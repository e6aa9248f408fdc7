"""Works out who handed in what, from a folder, a zip or one file."""

import re
import unicodedata
import zlib
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from pathlib import Path, PurePosixPath
from typing import Any

from msgspec.structs import replace

from autograder import UserError
from autograder.files import DAMAGED_ZIP, File, in_folder, in_zip
from autograder.layouts import LAYOUTS, Layout
from autograder.result import Student
from selfcheck.text import printable

GRADESCOPE_INDEX = "submission_metadata.yml"
NOT_A_STUDENT = re.compile(rf"README(\.\w+)?|index\.html|{GRADESCOPE_INDEX}", re.IGNORECASE)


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


def collect(
    path: Path, assignment: str, zone: tzinfo | None, skip: Path | None = None
) -> Collection:
    """`skip` is the output folder, which may lie inside `path`."""
    path = path.resolve()
    files = _list(path, skip)
    root = _unwrapped(files)
    for listing in (files, root):
        for layout in LAYOUTS:
            if found := _by_layout(layout, listing, zone):
                return _finished(found)
    if path.is_dir() and [file.path.lower()[-4:] for file in files] == [".zip"]:
        inner = collect(path / files[0].path, assignment, zone)  # a download, dropped in a folder
        if len(inner.submissions) > 1:
            return inner
    for listing in (files, root):
        if found := _nbgrader(listing, assignment, path.name):
            return _finished(found)
    if _is_one_student(path, files, root, assignment):
        return _finished(one_student(path))
    wrapped = path.is_file() and len({file.path.split("/")[0] for file in root}) > 1
    return _finished(_plain(root if wrapped else files))


def one_student(path: Path) -> Collection:
    """Everything at `path` as one submission, whatever it looks like."""
    files = list(in_folder(path)) if path.is_dir() else [File(path.name, path.stat().st_size, path)]
    name = path.name if path.is_dir() else path.stem
    return Collection("one submission", [Submission(Student(student=name), files)])


def _list(path: Path, skip: Path | None) -> list[File]:
    if path.is_dir():
        return list(in_folder(path, skip and skip.resolve()))
    if not path.is_file():
        raise UserError(f"There is no folder or file at {path}.")
    if path.suffix.lower() != ".zip":
        return []
    try:
        return in_zip(path)
    except DAMAGED_ZIP as error:
        raise UserError(f"{path} is not a readable zip ({error}). Download it again.") from None


def _unwrapped(files: list[File]) -> list[File]:
    """The same files, from inside the one folder that holds them all, if there is one."""
    tops = {file.path.partition("/")[:2] for file in files}
    if len(tops) != 1 or not tops.pop()[1]:
        return files
    return [file._replace(path=file.path.partition("/")[2]) for file in files]


def _is_one_student(path: Path, files: list[File], root: list[File], assignment: str) -> bool:
    if path.is_dir():  # by the contract a loose file is a student, unless this is the package
        return any(file.path == "selfcheck/__init__.py" for file in files)
    named = re.compile(rf"{assignment}([-_ ]?\(?\d+\)?)?\.(py|ipynb)", re.IGNORECASE)
    return path.suffix.lower() != ".zip" or any(named.fullmatch(file.path) for file in root)


def _plain(files: list[File]) -> Collection:
    students: dict[str, Submission] = {}
    notes = []
    for file in files:
        top, slash, rest = file.path.partition("/")
        if NOT_A_STUDENT.fullmatch(file.path):
            notes.append(f"Skipped {file.path}: it is not a submission.")
            continue
        key = top if slash else PurePosixPath(top).stem
        submission = students.setdefault(key, Submission(Student(student=key)))
        submission.files.append(file._replace(path=rest if slash else top))
    return Collection("a plain folder", list(students.values()), notes)


def _by_layout(layout: Layout, files: list[File], zone: tzinfo | None) -> Collection | None:
    pattern = layout.compiled([file.path for file in files])
    matches = [(pattern.fullmatch(file.path), file) for file in files]
    strays = _plain([file for match, file in matches if not match])
    uploads: dict[str, list[tuple[dict[str, Any], File]]] = {}
    for match, file in matches:
        if match:
            uploads.setdefault(match["id"], []).append((match.groupdict(), file))
    if len(uploads) <= len(strays.submissions):
        return None
    submissions = [_latest(layout, own, zone) for own in uploads.values()]
    if layout.name == "Gradescope":
        if not (index := [file for file in files if file.path == GRADESCOPE_INDEX]):
            return None
        submissions = _gradescope(submissions, index[0])
    known = {submission.who.student for submission in submissions}
    for stray in strays.submissions:
        name = stray.who.student
        if name in known:
            raise UserError(
                f"{name} is both in the {layout.name} download and beside it. Keep one."
            )
        strays.notes.append(
            f"{name} is not named as {layout.name} names files: graded by that name."
        )
    return Collection(f"a {layout.name} download", submissions + strays.submissions, strays.notes)


def _latest(
    layout: Layout, uploads: list[tuple[dict[str, Any], File]], zone: tzinfo | None
) -> Submission:
    """One student's last attempt. Where there are no times, the last upload of each file."""

    def when(fields: dict[str, Any]) -> datetime | None:
        with suppress(KeyError, ValueError):
            return datetime.strptime(" ".join(fields["time"].split()), layout.time_format)
        return None

    def slot(fields: dict[str, Any]) -> str:
        # Canvas renames a second svm.py to svm-1.py.
        return re.sub(r"-[\da-f-]+(?=\.\w+$)", "", fields["file"]) if "upload" in fields else ""

    def order(fields: dict[str, Any]) -> tuple[datetime, int]:
        return when(fields) or datetime.min, int((fields.get("upload") or "0")[:18])

    uploads.sort(key=lambda upload: order(upload[0]))
    newest = {slot(fields): order(fields) for fields, _ in uploads}
    last, time = uploads[-1][0], when(uploads[-1][0])
    submitted = time.replace(tzinfo=zone) if time and zone else None
    name, late = last.get("name") or "", bool(last.get("late"))
    submission = Submission(
        Student(student=last["id"], name=name, submitted=submitted, marked_late=late)
    )
    for fields, file in uploads:
        if fields["file"] is None:
            submission.set_aside[file.path] = f"is {layout.name}'s receipt"
        elif order(fields) < newest[slot(fields)]:
            submission.set_aside[file.path] = "is from an earlier attempt"
        else:
            submission.files.append(file._replace(path=fields["file"]))
    return submission


def _gradescope(folders: list[Submission], index: File) -> list[Submission]:
    """Each member of a group gets the group's work."""
    import yaml

    latest: dict[str, Submission] = {}
    try:
        # Every value stays text, so that a student number keeps its leading zeros.
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
        entries = yaml.load(index.read(), loader)
        dated = [(_time(entries[f.who.student][":created_at"]), f) for f in folders]
        for time, folder in sorted(
            dated, key=lambda pair: pair[0] or datetime.min.replace(tzinfo=UTC)
        ):
            for person in entries[folder.who.student][":submitters"]:
                ids = [text for key in (":sid", ":email") if (text := person.get(key))]
                key, *aliases = ids or [folder.who.student]
                who = Student(student=key, name=person[":name"], aliases=aliases, submitted=time)
                earlier = latest[key].files if key in latest else []
                set_aside = {
                    f"earlier/{file.path}": "is from an earlier attempt" for file in earlier
                }
                latest[key] = Submission(who, folder.files, set_aside)
    except (yaml.YAMLError, KeyError, TypeError, AttributeError, *DAMAGED_ZIP) as error:
        raise UserError(f"Cannot read {GRADESCOPE_INDEX} ({error!r}). Export again.") from None
    return list(latest.values())


def _nbgrader(files: list[File], assignment: str, folder: str) -> Collection | None:
    """`submitted/<student>/<assignment>/`, where other assignments may lie beside ours."""
    students = _plain(files).submissions
    stamped = [
        s for s in students if any(re.fullmatch("[^/]+/timestamp.txt", f.path) for f in s.files)
    ]
    ours = [s for s in students if any(file.path.startswith(f"{assignment}/") for file in s.files)]
    if not ours or (folder != "submitted" and 2 * len(stamped) <= len(students)):
        return None
    for submission in ours:
        files, submission.files = submission.files, []
        for file in files:
            folder, _, path = file.path.partition("/")
            if file.path == f"{assignment}/timestamp.txt" and not file.link:
                submission.who.submitted = _time(
                    file._replace(size=100).read().decode(errors="replace")
                )
            elif folder == assignment:
                submission.files.append(file._replace(path=path))
    rest = [f"{s.who.student} has no {assignment} folder." for s in students if s not in ours]
    return Collection("nbgrader's submitted folder", ours, rest)


def _time(text: str) -> datetime | None:
    """nbgrader and Gradescope write UTC unless they say otherwise."""
    with suppress(ValueError):
        time = datetime.fromisoformat(re.sub(r" ?UTC$| (?=Z$|[-+]\d\d:?\d\d$)", "", text.strip()))
        return time if time.tzinfo else time.replace(tzinfo=UTC)
    return None


def _finished(collection: Collection) -> Collection:
    """Sorts the class, with ids that are safe and distinct as folder names on any file system."""
    safe = [safe_id(submission.who.student) for submission in collection.submissions]
    counts = Counter(name.casefold() for name in safe)
    for name, submission in zip(safe, collection.submissions, strict=True):
        who = submission.who
        if counts[name.casefold()] > 1:
            name += f"~{zlib.crc32(who.student.encode(errors='replace')):08x}"
        aliases = who.aliases + [who.student] * (name != who.student)
        submission.who = replace(who, student=name, name=_one_line(who.name), aliases=aliases)
    collection.submissions.sort(key=lambda submission: submission.who.student)
    return collection


def safe_id(text: str) -> str:
    name = re.sub(r"[/\\]|^\.", "_", _one_line(text))
    return name.encode()[:200].decode(errors="ignore") or "_"


def _one_line(text: str) -> str:
    return " ".join(printable(unicodedata.normalize("NFC", text)).split())
