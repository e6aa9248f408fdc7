"""Read a date as a person or a spreadsheet wrote it, and refuse one that could mean two things."""

import re
from datetime import datetime, timedelta, timezone, tzinfo

from autograder import UserError

# Whatever differs between parsing with one default and with the other was not in the text.
DEFAULTS = datetime(2000, 1, 1, 0), datetime(2004, 3, 2, 23)
MAX_LENGTH = 100


def parse(text: str, zone: tzinfo | None, *, needs_time: bool = False) -> datetime:
    """The moment that `text` names, in `zone` unless it has its own. A bare date is its end."""
    from dateutil import parser

    def refuse(problem: str) -> UserError:
        return UserError(f'"{text[:MAX_LENGTH]}" {problem}. Write it like 2027-01-15 23:59.')

    def find_zone(name: str | None, offset: int | None) -> tzinfo | None:
        if offset is not None:
            return timezone(timedelta(seconds=offset))
        abbreviations.extend([name] if name else [])
        return zone

    abbreviations: list[str] = []
    if len(text) > MAX_LENGTH:
        raise refuse("is not a date")
    # dateutil reads UTC+9 as nine hours behind UTC, which is never what a person means.
    clean = re.sub(r"(?:UTC|GMT)\s*(?=[+-])", "", " ".join(text.upper().split()))
    year_first = re.match(r"\D*\d{4}", clean)
    try:
        one, other = (
            parser.parse(clean, default=default, dayfirst=dayfirst, tzinfos=find_zone)
            for default, dayfirst in zip(DEFAULTS, (False, not year_first), strict=True)
        )
    except (ValueError, ArithmeticError):
        raise refuse("is not a date") from None
    if one.year != other.year or one.year // 100 != 20 or re.match(r"(\d\d-){2}\d\d\b", clean):
        raise refuse("needs a four-digit year in this century")
    if one.date() != other.date():
        raise refuse("does not say which is the day and which the month")
    if one.tzinfo is None:
        raise UserError(
            f'"{text}" has no time zone. Under [late] in the settings file, set one such as '
            'timezone = "America/New_York".'
        )
    if one.hour != other.hour:
        if needs_time:
            raise refuse("has no time of day")
        one = one.replace(hour=23, minute=59, second=59)
    # CST alone is Chicago, Havana or Shanghai, so an abbreviation has to agree with the settings.
    if abbreviations and abbreviations[0] != one.tzname():
        raise refuse(f"is in {abbreviations[0]}, but the course is in {one.tzname()} on that day")
    return one
