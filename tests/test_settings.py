import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest

from autograder import UserError, dates, settings

NEW_YORK = ZoneInfo("America/New_York")
ZONE = '[late]\ntimezone = "America/New_York"\n'


@pytest.fixture
def load(tmp_path):
    def load(text):
        path = tmp_path / "hingekit.toml"
        path.write_bytes(text.encode() if isinstance(text, str) else text)
        return settings.load(path)

    return load


def test_the_shipped_file_holds_the_defaults(load):
    shipped = (Path(__file__).parents[1] / "hingekit.toml").read_text(encoding="utf-8")
    assert load(shipped) == load("") == settings.Settings()


@pytest.mark.parametrize(
    ("text", "utc"),
    [
        (ZONE + 'due = "2027-01-15 17:00"', "2027-01-15 22:00"),
        (ZONE + "due = 2027-07-15T17:00:00", "2027-07-15 21:00"),
        (ZONE + "due = 2027-01-15", "2027-01-16 04:59:59"),
        (ZONE + "due = 2027-01-15T17:00:00Z", "2027-01-15 17:00"),
        ("[late]\ndue = 2027-01-15T17:00:00+09:00", "2027-01-15 08:00"),
        ('\ufeff[late]\r\ntimezone = "asia/seoul"\r\ndue = "15 Jan 2027 5pm"', "2027-01-15 08:00"),
    ],
)
def test_due_dates(load, text, utc):
    loaded = load(text)
    assert loaded.late.due == datetime.fromisoformat(utc).replace(tzinfo=UTC)
    assert loaded.zone == loaded.late.due.tzinfo


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[late]\npenalty_perday = 5", r"late.penalty_perday. Did you mean penalty_per_day"),
        ("[limit]\ncpu_seconds = 5", "limit. Did you mean limits"),
        ("[late]\nroster = 'a.csv'", "late.roster. Did you mean roster, at the top level"),
        ("due = 2027-01-15", r"Did you mean due, under \[late\]"),
        ("late = 5", "late is a section"),
        ("[late]\ndue = 2027-01-15", "late.due: .* has no time zone"),
        ('[late]\ntimezone = "EST"', "not a region and city"),
        ('[late]\ntimezone = "Europe/Berln"', "Europe/Berlin"),
        ("[late]\npenalty_per_day = 0.1", "is in points"),
        ('[late]\npenalty_per_day = "10%"', "late.penalty_per_day: Expected a plain number"),
        ("[late]\nmax_penalty = nan", "late.max_penalty"),
        ("[limits]\ncpu_seconds = 0", "limits.cpu_seconds: .* > 0"),
        ('[gradescope]\nhidden_checks = "never"', "gradescope.hidden_checks"),
        ('roster = "absent.csv"', "absent.csv, but there is no such file"),
        ("\ngradebook_column = “SVM”", "line 2.*straight quotes"),
        ("# café".encode("cp1252"), "not UTF-8"),
        pytest.param("#" * 2_000_000, "larger than 1 MB", id="huge"),
    ],
)
def test_a_mistake_is_named(load, text, message):
    with pytest.raises(UserError, match=message):
        load(text)


def test_sheets_are_found_beside_the_settings(load, tmp_path):
    for name in ("roster.csv", "adjustments.xlsx", "class.csv"):
        (tmp_path / name).touch()
    assert load("").roster == tmp_path / "roster.csv"
    assert load("").adjustments == tmp_path / "adjustments.xlsx"
    assert load('roster = "class.csv"').roster == tmp_path / "class.csv"
    (tmp_path / "adjustments.csv").touch()
    with pytest.raises(UserError, match=r"both adjustments\.csv and adjustments\.xlsx"):
        load("")


@pytest.mark.parametrize(
    "text",
    [
        "2027-01-15 21:30",
        "2027/1/15 9:30 pm",
        "1/15/27 21:30",
        "15.01.2027 21:30",
        "Friday, 15 January 2027, 9:30\N{NARROW NO-BREAK SPACE}PM",
        "Jan 15th, 2027 at 9:30pm EST",
        "2027-01-16T02:30:00Z",
        "2027-01-16 11:30 UTC+9",
        "2027-01-15 18:30 -0800",
    ],
)
def test_spellings_of_one_moment(text):
    assert dates.parse(text, NEW_YORK) == datetime(2027, 1, 16, 2, 30, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("01/02/2027", "which is the day and which the month"),
        ("Jan 15", "year"),
        ("27-01-15", "year"),
        ("2027-01-15 21:30 PST", "is in PST, but the course is in EST"),
        ("2027-02-30", "not a date"),
        ("2027-01-15 21:30 +9900", "not a date"),
        ("46402", "not a date"),
        ("soon", "not a date"),
    ],
)
def test_a_doubtful_date_is_refused(text, message):
    with pytest.raises(UserError, match=message):
        dates.parse(text, NEW_YORK)


def test_slow_libraries_are_imported_only_when_used():
    code = "import sys, autograder.policy; print({'dateutil', 'openpyxl'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
