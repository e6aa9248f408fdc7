"""How each LMS names the files in its bulk download."""

import os
import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple


class Layout(NamedTuple):
    """`pattern` matches a file's path. Its groups are `id` and `file`, and perhaps `name`, `late`,
    `time` (read with `time_format`) and `upload`, a number that is higher for a later upload.

    Where one name can be read in two ways, `learn` fills the pattern's @ from the whole download.
    """

    name: str
    pattern: str
    time_format: str = ""
    learn: Callable[[list[str]], str] = lambda paths: ""

    def compiled(self, paths: list[str]) -> re.Pattern[str]:
        return re.compile(self.pattern.replace("@", self.learn(paths)), re.DOTALL)


def _blackboard_title(paths: list[str]) -> str:
    """Titles and usernames may both hold underscores, but every file has the same title."""
    starts = {path.partition("_attempt_")[0] for path in paths if "_attempt_" in path}
    return re.escape(os.path.commonprefix(list(starts)).rpartition("_")[0])  # noqa: RUF071


def _canvas_upload(paths: list[str]) -> str:
    """Names and file names may hold numbers too, but one assignment's upload numbers are alike."""
    pairs = (re.fullmatch(r"\D*_\d+_(\d+)_(?!\d+_).*", path) for path in paths)
    lengths = Counter(len(pair[1]) for pair in pairs if pair)
    if not lengths:
        return r"\d+(?!_\d+_)"
    return rf"\d{{{min(lengths)},}}(?!_\d{{{min(lengths)},{max(lengths)}}}_)"


LAYOUTS = [
    Layout(
        "Moodle",
        r"(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_(?:file|onlinetext)_?/?(?P<file>.*)",
    ),
    Layout(
        "Blackboard",
        r"@_(?P<id>[^/]+?)_attempt_(?P<time>\d{4}(?:-\d\d){5})(?:_(?P<file>.+)|\.txt)",
        "%Y-%m-%d-%H-%M-%S",
        _blackboard_title,
    ),
    Layout(
        "Brightspace",
        r"(?P<id>\d+)-\d+ - (?P<name>[^/]+?) ?- "
        r"(?P<time>\w{3} \d\d?, \d{4} \d{3,4}\s[AP]M)(?:/| - )(?P<file>.*)",
        "%b %d, %Y %I%M %p",
    ),
    Layout("Gradescope", r"(?P<id>submission_\d+)/(?P<file>.*)"),
    Layout(
        "Canvas",
        r"(?P<late>LATE_)?anon_(?P<id>[A-Za-z0-9]+)_(?:(?P<upload>\d+)_)?(?P<file>[^/]+)",
    ),
    Layout(
        "Canvas",
        r"(?P<name>[^\WA-Z]*?)_(?P<late>LATE_)?(?P<id>\d+)_"
        r"(?:(?P<upload>@)_|(?=(?:text|link)\.html$))(?P<file>[^/]+)",
        learn=_canvas_upload,
    ),
]
