"""The roster, and how any sheet with a row for each person is read."""

from collections import defaultdict
from pathlib import Path
from typing import Self

from msgspec import Struct

from autograder import UserError, sheets
from autograder.gradebooks import label
from autograder.result import Student
from autograder.sheets import heading, id_key, name_key

# What a column holds, and the headings that people give it. The first id names the student.
HEADINGS = {
    "id": "student id studentid userid sid studentnumber studentno idnumber orgdefinedid username "
    "user login loginid netid sisuserid sisloginid email emailaddress studentemail alias aliases",
    "name": "name fullname studentname",
    "name_parts": "firstname givenname first lastname surname familyname last",
    "due": "due duedate newdue newduedate deadline newdeadline extendedto",
    "extra_days": "extradays days extensiondays daysextension",
    "extension": "extension",  # either of the two above
    "adjustment": "adjustment adjust change pointchange pointschange extrapoints bonus",
    "score": "score setscore finalscore manualscore newscore override grade",
    "submitted": "submitted submittedat submissiontime timestamp",
    "reason": "reason reasons comment comments why",
}
MEANING = {word: field for field, words in HEADINGS.items() for word in words.split()}


class Roster(Struct):
    by_id: dict[str, Student] = {}  # under each of a person's ids
    names: set[str] = set()

    @classmethod
    def read(cls, path: Path) -> Self:
        roster = cls()
        for line, ids, cells in read_people(path)[1]:
            name = cells.get("name") or cells.get("name_parts", "")
            person = Student(student=ids[0], name=name, aliases=ids[1:])
            for text in ids:
                if (other := roster.by_id.setdefault(id_key(text), person)) != person:
                    raise UserError(
                        f'{path}, line {line}: "{text}" is also an id of '
                        f"{label(other.student, other.name)}. Give each student one row."
                    )
            if name:
                roster.names.add(name_key(name))
        return roster

    def keys(self, student: Student) -> list[str]:
        """The student's ids, without an LMS's number that happens to be a classmate's id too."""
        own, *others = map(id_key, (student.student, *student.aliases))
        person, name = self.by_id.get(own), name_key(student.name)
        chance = person and own.isdigit() and name in self.names and name != name_key(person.name)
        return others if chance else [own, *others]

    def people(self, student: Student) -> list[Student]:
        found = filter(None, map(self.by_id.get, self.keys(student)))
        return list({person.student: person for person in found}.values())


def read_people(path: Path) -> tuple[list[str], list[tuple[int, list[str], dict[str, str]]]]:
    """The header, then each row's line, ids and other cells by meaning ("" for no meaning)."""

    def recognise(cells: list[str]) -> int:
        fields = [MEANING[word] for word in map(heading, cells) if word in MEANING]
        return len(fields) if "id" in fields else 0

    header, rows = sheets.read(
        path, recognise, 'the header needs a column of ids, such as "student", "id" or "email".'
    )
    words = [heading(title) for title in header]
    named = any(MEANING.get(word, "").startswith("name") for word in words)
    if "student" in words and {"id", "studentid", "sid"} & set(words) and not named:
        words[words.index("student")] = "name"  # as in a Canvas gradebook
    # In the order of HEADINGS, so that the order of the columns makes no difference.
    rank = {word: place for place, word in enumerate(MEANING)}
    order = sorted(range(len(words)), key=lambda index: rank.get(words[index], 0))
    people = []
    for line, row in rows:
        cells = defaultdict(list)
        for index in order:
            if (text := " ".join(row[index].split())) and text.lower() not in ("-", "n/a"):
                cells[MEANING.get(words[index], "")].append(text)
        ids = [
            part.strip().lstrip("#'") for text in cells.pop("id", []) for part in text.split(";")
        ]
        if ids := [text for text in ids if heading(text)]:
            people.append((line, ids, {field: " ".join(cells[field]) for field in cells}))
        elif cells.keys() - {""} and heading(row[0]) != "pointspossible":
            raise UserError(f"{path}, line {line}: there is no id. Add one, or delete the row.")
    return header, people
