"""The course settings file, hingekit.toml, checked before anything is graded."""

import difflib
import re
import tomllib
from datetime import datetime, tzinfo
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo, available_timezones

import msgspec
from msgspec import Meta, Struct

from autograder import UserError, dates

Points = Annotated[float, Meta(ge=0, le=1000)]
Seconds = Annotated[float, Meta(gt=0, le=3600)]
Size = Annotated[int, Meta(ge=1, le=1_000_000)]
MAX_BYTES = 1_000_000


class Late(Struct, frozen=True):
    due: datetime | None = None  # with its time zone
    timezone: str | None = None
    grace_minutes: Annotated[float, Meta(ge=0, le=100_000)] = 0
    penalty_per_day: Points = 0
    max_penalty: Points = 100


class Limits(Struct, frozen=True):
    cpu_seconds: Seconds = 2
    wall_seconds: Seconds = 4
    memory_mb: Annotated[int, Meta(ge=16, le=1_000_000)] = 256
    output_chars: Annotated[int, Meta(ge=0, le=1_000_000)] = 2000
    file_mb: Size = 50
    code_kb: Size = 1000
    archive_files: Size = 20000
    archive_depth: Annotated[int, Meta(ge=1, le=10)] = 3


class Gradescope(Struct, frozen=True):
    hidden_checks: Literal["visible", "after_due_date", "after_published", "hidden"] = (
        "after_published"
    )


class Settings(Struct, frozen=True):
    gradebook_column: Annotated[str, Meta(min_length=1)] = "SVM"
    roster: Path | None = None
    adjustments: Path | None = None
    late: Late = Late()
    limits: Limits = Limits()
    gradescope: Gradescope = Gradescope()

    @property
    def zone(self) -> tzinfo | None:
        """The time zone of any time that does not state its own."""
        if self.late.timezone:
            return ZoneInfo(self.late.timezone)
        return self.late.due.tzinfo if self.late.due else None


SECTIONS: dict[str, type[Struct]] = {"late": Late, "limits": Limits, "gradescope": Gradescope}


def load(path: Path) -> Settings:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UserError("it is larger than 1 MB, so it is not a settings file.")
        raw = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        _check_keys(raw)
        for key in ("roster", "adjustments"):
            raw[key] = _find_sheet(key, raw.get(key), path.parent)
        late = raw.get("late", {})
        zone = _find_zone(str(late["timezone"])) if "timezone" in late else None
        due = _read_due(str(late.pop("due")), zone) if "due" in late else None
        if zone:
            late["timezone"] = zone.key
        raw["late"] = late | {"due": due}
        settings = msgspec.convert(raw, Settings, strict=False, dec_hook=lambda _, path: path)
        for key in ("penalty_per_day", "max_penalty"):
            if 0 < getattr(settings.late, key) < 1:
                raise UserError(f"late.{key} is in points. For 10 points write 10, not 0.1.")
        return settings
    except OSError as error:
        problem = f"{error.strerror}."
    except UnicodeDecodeError:
        problem = "it is not UTF-8 text. Save it again with the encoding UTF-8."
    except tomllib.TOMLDecodeError as error:
        twice = re.search("overwrite|twice", str(error))
        problem = (
            f"{error}. This is set twice: keep one."
            if twice
            else f'{error}. Write key = value, with "straight quotes" around text and dates.'
        )
    except msgspec.ValidationError as error:
        problem = re.sub(r"(.*) - at `\$\.(.*)`", r"\2: \1. See docs/settings.md.", str(error))
        problem = re.sub("`(float|int)`", "a plain number", problem).replace("`str`", "text")
    except UserError as error:
        problem = str(error)
    raise UserError(f"{path}: {problem}")


def _check_keys(raw: dict[str, Any]) -> None:
    """Name an unknown key and the nearest known one, which may be in another section."""
    homes = dict.fromkeys(Settings.__struct_fields__, "")
    homes |= {key: name for name, kind in SECTIONS.items() for key in kind.__struct_fields__}
    for section, table in {"": raw, **{name: raw.get(name, {}) for name in SECTIONS}}.items():
        if not isinstance(table, dict):
            raise UserError(f"{section} is a section. Write [{section}] on a line of its own.")
        for key in table:
            if homes.get(key) != section:
                near = difflib.get_close_matches(key.lower(), homes, n=1, cutoff=0)[0]
                where = f"under [{homes[near]}]" if homes[near] else "at the top level"
                name = f"{section}.{key}" if section else key
                raise UserError(f"unknown setting {name}. Did you mean {near}, {where}?")


def _find_sheet(key: str, name: object, folder: Path) -> Path | None:
    if name is None:
        # A forgotten setting must not cost a student their extension.
        found = [path for end in ("csv", "xlsx") if (path := folder / f"{key}.{end}").is_file()]
        if len(found) > 1:
            raise UserError(f"both {key}.csv and {key}.xlsx are here. Set {key} to one of them.")
        return found[0] if found else None
    path = folder / Path(str(name)).expanduser()
    if not path.is_file():
        raise UserError(f"{key} names {path}, but there is no such file.")
    return path


def _find_zone(name: str) -> ZoneInfo:
    # EST and MST are real zones with no daylight saving: an hour wrong for most of the year.
    zones = {key.lower(): key for key in available_timezones() if "/" in key or key == "UTC"}
    wanted = name.strip().lower().replace(" ", "_")
    if wanted not in zones:
        near = difflib.get_close_matches(wanted, zones, n=1)
        example = zones[near[0]] if near else "America/New_York"
        raise UserError(f'late.timezone "{name}" is not a region and city, such as "{example}".')
    return ZoneInfo(zones[wanted])


def _read_due(text: str, zone: ZoneInfo | None) -> datetime:
    try:
        due = dates.parse(text, zone)
    except UserError as error:
        raise UserError(f"late.due: {error}") from None
    return due.astimezone(zone) if zone else due
