import pickle
from datetime import date, datetime

import openpyxl
import pytest

from autograder import UserError, settings
from autograder.gradebooks import Gradebook
from autograder.policy import Policy
from autograder.result import Result, Student

# New York's clocks go forward on 14 March 2027.
LATE = """[late]
due = 2027-03-12
timezone = "America/New_York"
penalty_per_day = 10
max_penalty = 30
"""
ROSTER = """id,name,email
4821,Zoë Okafor,zoe@example.edu
0077,김민준,kim1@example.edu
0078,김민준,kim2@example.edu
"""
TWO_DAYS_LATE = "2027-03-14T12:00-04:00"


@pytest.fixture
def load(tmp_path):
    def load(late=LATE, gradebook=None, **sheets):
        (tmp_path / "hingekit.toml").write_text(late)
        for name, text in sheets.items():
            data = text.encode() if isinstance(text, str) else text
            (tmp_path / f"{name}.csv").write_bytes(data)
        return Policy.load(settings.load(tmp_path / "hingekit.toml"), gradebook)

    return load


def result(student="4821", time=None, raw=80, status="graded", **more):
    time = time and datetime.fromisoformat(time)
    return Result(
        student=student, submitted=time, raw_score=raw, max_score=100, status=status, **more
    )


@pytest.mark.parametrize(
    ("time", "grace", "days", "score"),
    [
        ("2027-03-01T12:00-05:00", 0, 0, 80),
        ("2027-03-12T23:59:59.5-05:00", 0, 0, 80),
        ("2027-03-13T05:00Z", 0, 1, 70),
        ("2027-03-13T00:14-05:00", 15, 0, 80),
        ("2027-03-13T00:15-05:00", 15, 1, 70),
        ("2027-03-14T23:59-04:00", 0, 2, 60),
        ("2027-03-15T00:30-04:00", 0, 3, 50),  # under 48 hours, but the third midnight has passed
        ("2027-03-22T12:00-04:00", 0, 10, 50),
        (None, 0, None, 80),
    ],
)
def test_late_penalty(load, time, grace, days, score):
    final = load(LATE + f"grace_minutes = {grace}").apply(result(time=time))
    assert (final.days_late, final.score, final.penalty) == (days, score, 80 - score)
    assert final.policy_flags == []


@pytest.mark.parametrize(
    ("column", "value", "raw", "expected"),
    [
        ("extra_days", "1", 80, (70, 10, 0)),
        ("extension", "2 days", 80, (80, 0, 0)),
        ("extension", "14 March 2027", 80, (80, 0, 0)),
        ("due", "2027-03-14 11:00", 80, (70, 10, 0)),
        ("due", "2027-03-01", 80, (60, 20, 0)),
        ("submitted", "2027-03-12 20:00", 80, (80, 0, 0)),
        ("adjustment", "+2.5", 80, (62.5, 20, 2.5)),
        ("adjustment", "-70", 80, (0, 20, -60)),
        ("adjustment", "5", 15, (5, 15, 5)),
        ("adjustment", "5", None, (None, 0, 0)),
        ("score", "90", 80, (90, 20, 30)),
        ("score", "0", None, (0, 0, 0)),
    ],
)
def test_adjustments(load, column, value, raw, expected):
    policy = load(roster=ROSTER, adjustments=f"email,{column},reason\nZOE@example.edu,{value},ill")
    before = policy.identify(result(time=TWO_DAYS_LATE, raw=raw))
    final = pickle.loads(pickle.dumps(policy)).apply(before)
    assert (final.score, final.penalty, final.adjustment) == expected
    assert final.adjustment_reason == "ill"
    assert final.submitted.day == (12 if column == "submitted" else 14)
    assert policy.apply(final) == final


def test_nothing_lingers_when_the_policy_changes(load):
    before = result(time=TWO_DAYS_LATE)
    old = load(adjustments="id,adjustment,reason\n4821,50,bonus").apply(before)
    assert old.policy_flags == ["The adjusted score, 110, is above the maximum."]
    new = load(late="", adjustments="id,adjustment")
    assert new.apply(old) == new.apply(before)
    assert new.apply(old).score == 80


def test_rows_for_one_student_combine(load):
    policy = load(adjustments="id,days,change,reason\n4821,1,,ill\n4821,,2,Q1\n4821,,3,Q2")
    final = policy.apply(result(time=TWO_DAYS_LATE))
    assert (final.score, final.adjustment_reason) == (75, "ill; Q1; Q2")


def test_an_unknown_time_is_flagged_only_where_staff_can_act(load):
    marked = result(marked_late=True)
    assert load().apply(marked).score == 80
    assert "Marked late" in load().apply(marked).policy_flags[0]
    assert load(late="").apply(marked).policy_flags == []
    assert "unknown for 1 of 2" in load().unmatched([marked, result("7", TWO_DAYS_LATE)])[0]


def test_the_roster_names_students_and_finds_the_missing(load):
    policy = load(roster=ROSTER)
    students = [Student(student="Zoe@Example.edu"), Student(student="77")]
    assert policy.identify(students[1]) == Student(
        student="77", name="김민준", aliases=["0077", "kim1@example.edu"]
    )
    assert policy.missing(students) == [
        Student(student="0078", name="김민준", aliases=["kim2@example.edu"])
    ]


def test_a_student_under_an_unknown_id_is_reported_but_not_missing(load):
    policy = load(late="", roster=ROSTER)
    students = [result("5512", name="Okafor, Zoë"), result("9", name="김민준")]
    assert [person.student for person in policy.missing(students)] == ["0077", "0078"]
    assert "5512 (Okafor, Zoë); 9 (김민준)" in policy.unmatched(students)[0]


def test_a_mistyped_id_creates_no_student(load):
    policy = load(late="", roster=ROSTER, adjustments="id,score\n4812,90\n78,50")
    students = [result("4821"), result("77")]
    assert [person.student for person in policy.missing(students)] == ["0078"]
    absent = result("0078", raw=None, status="missing")
    assert policy.apply(absent).score == 50
    [note] = policy.unmatched([*students, absent])
    assert 'line 2: "4812" matches nobody' in note


def test_a_downloads_number_that_is_a_classmates_id_by_chance(load):
    policy = load(roster=ROSTER, adjustments="id,score\n77,50")
    zoe = policy.identify(result("77", name="Zoë Okafor"))
    assert (zoe.name, zoe.aliases, policy.apply(zoe).score) == ("Zoë Okafor", [], 80)
    assert [person.student for person in policy.missing([zoe])] == ["0077", "0078"]


def test_a_canvas_gradebook_serves_as_a_roster(load):
    roster = 'Student,ID,SIS Login ID,Section\n  Points Possible,,,\n"Okafor, Zoë",4821,zo,A'
    assert load(roster=roster).missing([]) == [
        Student(student="4821", name="Okafor, Zoë", aliases=["zo"])
    ]


def test_a_moodle_worksheet_gives_times_and_emails(load, tmp_path):
    path = tmp_path / "worksheet.csv"
    path.write_text(
        "Identifier,Full name,Email address,Grade,"
        "Last modified (submission),Last modified (grade)\n"
        'Participant 7731,Zoë Okafor,zoe@example.edu,,"Sunday, 14 March 2027, 9:26 PM",-\n'
        "Participant 7732,김민준,kim1@example.edu,,-,-\n"
    )
    gradebook = Gradebook.load(path, "SVM")
    policy = load(gradebook=gradebook, roster=ROSTER, adjustments="id,days\n4821,1")
    team = result("7731", name="Team Blue")
    assert policy.identify(team) == team
    zoe = policy.identify(result("7731"))
    assert policy.apply(zoe).score == 70
    assert zoe.submitted.isoformat() == "2027-03-14T21:26:00-04:00"
    assert [person.student for person in policy.missing([zoe])] == ["0077", "0078"]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffStudent ID;New Due Date;Point change\r\n0077;13.03.2027;2,5\r\n;;\r\n",
        "```\nid,due,adjustment\n77,2027-03-13,2.5\n```",
        "Extensions, spring\n\nid\tdue\tadjustment\t\n77.0\t3/13/2027\t+2.5 points\t\n",
        'sep=,\nADJUSTMENT, DUE, ID, Approved by\n2.5, "March 13, 2027", 77, me',
    ],
)
def test_sheets_as_people_save_them(load, text):
    assert load(adjustments=text).apply(result("0077", TWO_DAYS_LATE)).score == 72.5


@pytest.mark.parametrize("typed", ["4,821", "4.821", "4 821", "004821", "4821.00", "#4821"])
def test_an_id_survives_a_spreadsheets_number_format(load, typed):
    assert load(adjustments=f"id;change\n{typed};2.5E+00").apply(result()).score == 82.5


def test_a_day_in_a_workbook_means_its_end(load, tmp_path):
    book = openpyxl.Workbook()
    tab = book.create_sheet()
    for row in (["Extensions"], ["id", "due", "adjustment"], [77, date(2027, 3, 14), 0.5]):
        tab.append(row)
    book.save(tmp_path / "adjustments.xlsx")
    assert load().apply(result("77", TWO_DAYS_LATE)).score == 80.5
    tab["C3"].number_format = "0%"
    book.save(tmp_path / "adjustments.xlsx")
    with pytest.raises(UserError, match='line 3: "50%" is not a plain number'):
        load()


@pytest.mark.parametrize(
    ("sheet", "text", "message"),
    [
        ("adjustments", "id,due\n\n77,03/04/2027", 'line 3: "03/04/2027" does not say which'),
        ("adjustments", "id,submitted\n77,2027-03-13", "no time of day"),
        ("adjustments", "id,extention\n77,2", '"extention". Is it "extension"'),
        ("adjustments", "id,points\n77,2", r"no meaning \(points\)"),
        ("adjustments", "id,score,grade\n77,2,3", 'several columns mean "score"'),
        ("adjustments", "id,days\n77,-1", "must be from 0"),
        ("adjustments", "id;score\n77;1,000", "not a plain number"),
        ("adjustments", "id,adjustment\n77,2,5", 'line 2: "5" is past the last heading'),
        ("adjustments", "id,days\n77,1\n077,2", "extension twice, on line 2 and line 3"),
        ("adjustments", "id,change\n77,1\n77,1", "twice"),
        ("adjustments", "id,score,change\n77,1,1", "a score twice"),
        ("adjustments", "id,days\n,1", "line 2: there is no id"),
        ("adjustments", 'id,reason,days\n77,"ill,1\n78,ill,1', "line 2: .*double quotes"),
        ("roster", "name\nZoë", "needs a column of ids"),
        ("roster", ROSTER + "77,Zoë,", 'line 5: "77" is also an id of 0077'),
        ("roster", "id,name\n1,Zoë".encode("cp1252"), "CSV UTF-8"),
        pytest.param("roster", "id\n" + "1\n" * 100_001, "limit of 100,000 rows", id="long"),
    ],
)
def test_a_doubtful_sheet_is_refused(load, sheet, text, message):
    with pytest.raises(UserError, match=message):
        load(**{sheet: text})


def test_a_line_of_punctuation_is_not_a_student(load):
    assert len(load(roster=f"```\n{ROSTER}---\n```").missing([])) == 3
