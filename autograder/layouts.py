"""How each LMS names the files in its bulk download, and what those names say."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import Any, NamedTuple

from autograder import UserError, dates
from autograder.files import DAMAGED_ZIP, File
from autograder.result import Student

UNDATED = datetime.min.replace(tzinfo=UTC)


class Upload(NamedTuple):
    """One file of a download."""

    who: Student
    file: File
    name: str | None  # as the student named it; None for a receipt
    time: datetime = UNDATED  # only for putting attempts in order, as its zone may be unknown
    number: int = 0  # higher for a later upload, where the LMS gives no time


class Layout(NamedTuple):
    """`pattern` matches a file's path. Its groups are `id` and `file`, and perhaps `name`, `late`,
    `number`, and a time as `date`, `hour`, `minute`, `second` and `half` (AM or PM).

    `title` finds the assignment's title, which stands for the pattern's @. `metadata` is a file
    that says who is behind each id.
    """

    name: str
    pattern: str
    title: Callable[[list[File]], str] = lambda files: ""
    metadata: str = ""

    def uploads(self, files: list[File], zone: tzinfo | None) -> list[Upload]:
        pattern = re.compile(self.pattern.replace("@", re.escape(self.title(files))), re.DOTALL)
        matches = ((file, pattern.fullmatch(file.path)) for file in files)
        found = [_upload(file, match.groupdict(), zone) for file, match in matches if match]
        # Plain names hold numbers too, such as a date or a course code that all of them share.
        numbers = [upload.number for upload in found if upload.number]
        one_id = len({upload.who.student for upload in found}) == 1
        if numbers and (2 * len(set(numbers)) <= len(numbers) or (one_id and len(numbers) > 2)):
            return []
        if self.metadata:
            index = next((file for file in files if file.path == self.metadata), None)
            return list(_for_submitters(found, _read_index(index))) if index else []
        return found


def _upload(file: File, fields: dict[str, Any], zone: tzinfo | None) -> Upload:
    time = None
    if "date" in fields:
        clock = f"{fields['hour']}:{fields['minute']}:{fields.get('second', '00')}"
        time = moment(f"{fields['date']} {clock} {fields.get('half') or ''}", zone or UTC)
    who = Student(
        student=fields["id"],
        name=fields.get("name") or "",
        submitted=time if zone else None,
        marked_late=bool(fields.get("late")),
    )
    return Upload(who, file, fields["file"], time or UNDATED, int(fields.get("number") or 0))


def moment(text: str, zone: tzinfo | None) -> datetime | None:
    with suppress(UserError):
        return dates.parse(text, zone, needs_time=True)
    return None


def _blackboard_title(files: list[File]) -> str:
    """Titles and usernames may both hold underscores. A receipt's first line has the username."""
    starts = set()
    for file in files:
        if found := re.match(r"([^/]+?)_attempt_\d{4}(?:-\d\d){5}(\.txt$)?", file.path):
            starts.add(start := found[1])
            line = file.first_line() if found[2] else ""
            if (user := re.search(r"\(([^()]+)\)$", line)) and start.endswith(f"_{user[1]}"):
                return start.removesuffix(f"_{user[1]}")
    return os.path.commonprefix(list(starts)).rpartition("_")[0]  # noqa: RUF071


def _read_index(index: File) -> dict[str, tuple[datetime | None, list[Student]]]:
    """When each of Gradescope's folders was handed in, and by whom."""
    import yaml

    try:
        # Nearly all of the file is past results, which would take gigabytes once parsed.
        lines, wanted = [], True
        with index.open() as stream:
            for line in stream:
                if key := re.match(rb"submission_\d+:|  :\w+:", line):
                    wanted = key[0].startswith((b"submission", b"  :submitters", b"  :created_at"))
                lines += [line] * wanted
        # Every value stays text, so that a student number keeps its leading zeros.
        entries = yaml.load(b"".join(lines), yaml.CBaseLoader)
        folders = {}
        for folder, entry in entries.items():
            time, people = moment(entry.get(":created_at", ""), UTC), []
            for person in entry.get(":submitters") or []:
                ids = [text for key in (":sid", ":email") if (text := person.get(key))] or [folder]
                name = person.get(":name", "")
                people.append(Student(student=ids[0], name=name, aliases=ids[1:], submitted=time))
            folders[folder] = time, people
        return folders
    except (yaml.YAMLError, TypeError, AttributeError, *DAMAGED_ZIP) as error:
        raise UserError(f"Cannot read {index.path} ({error}). Export it again.") from None


def _for_submitters(
    uploads: list[Upload], index: dict[str, tuple[datetime | None, list[Student]]]
) -> Iterator[Upload]:
    """Each member of a group gets the group's work."""
    for upload in uploads:
        time, people = index.get(upload.who.student, (None, []))
        yield from (upload._replace(who=person, time=time or UNDATED) for person in people)


# Students choose how a path ends, so each pattern takes the first id that it can.
LAYOUTS = [
    Layout(
        "Moodle",
        r"(?:Participant|(?P<name>[^/]*?))_(?P<id>\d+)_assignsubmission_[a-z]+_?/?(?P<file>.*)",
    ),
    Layout(
        "Blackboard",
        r"@_(?P<id>[^/]+?)_attempt_(?P<date>\d{4}-\d\d-\d\d)-"
        r"(?P<hour>\d\d)-(?P<minute>\d\d)-(?P<second>\d\d)(?:_(?P<file>.+)|\.txt)",
        title=_blackboard_title,
    ),
    Layout(
        "Brightspace",
        r"(?P<id>\d+)-\d+ - (?P<name>[^/]+?) ?- (?P<date>(?:(?! - )[^/]){6,30}?) "
        r"(?P<hour>\d\d?)[_.:]?(?P<minute>\d\d)(?:\s?(?P<half>[AP]M))?(?:/| - )(?P<file>.*)",
    ),
    Layout(
        "Gradescope", r"(?P<id>submission_\d+)/(?P<file>.*)", metadata="submission_metadata.yml"
    ),
    Layout(
        "Canvas",
        r"(?P<name>[^/ A-Z]*?)_(?P<late>LATE_)?(?P<id>[1-9]\d*)_"
        r"(?:(?P<number>[1-9]\d{0,20})_|(?=(?:text|link)\.html$))(?P<file>.+)",
    ),
    Layout(
        "Canvas",  # with anonymous grading
        r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_(?:(?P<number>\d{1,21})_)?(?P<file>.+)",
    ),
]
