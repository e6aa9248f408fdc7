import csv
import io

import pytest

from autograder import UserError, sheets
from autograder.gradebooks import Gradebook
from autograder.result import Result

# Each {} is a cell of our column: Zoë, two students of one name, and one who handed in nothing.
CANVAS = """Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),SVM (8),Current Score
Points Possible,,,,,10.00,100.00,(read only)
"Okafor, Zoë",4821,0091,zoe,A,9.50,{},95
김민준,4822,0092,kim1,A,EX,{},
김민준,4823,0093,kim2,B,-1,{},
"Roy, Élise",4824,0094,roy,B,,{},
"""
WORKSHEET = """Identifier,Full name,Email address,Grade,Maximum Grade,Grade can be changed,\
Last modified (submission),Last modified (grade),Feedback comments
Participant 4821,Zoë Okafor,zoe@example.edu,{},100.00,Yes,"Monday, 4 January 2027, 9:26 PM",-,- ok
Participant 4822,김민준,kim1@example.edu,{},100.00,Yes,-,-,
Participant 4823,김민준,kim2@example.edu,{},100.00,Yes,-,-,
Participant 4824,Élise Roy,roy@example.edu,{},100.00,Yes,-,-,
"""
MOODLE = """First name,Last name,ID number,Email address,Assignment: SVM (Real),\
Assignment: SVM (Percentage),Last downloaded from this course
Zoë,Okafor,0091,zoe@example.edu,{},-,1799088000
민준,김,0092,kim1@example.edu,{},-,1799088000
민준,김,0093,kim2@example.edu,{},-,1799088000
Élise,Roy,0094,roy@example.edu,{},-,1799088000
"""
BLACKBOARD = """Last Name,First Name,Username,Student ID,Total [Total Pts: up to 100 Score] |3,\
SVM [Total Pts: 100 Score] |40417
Okafor,Zoë,zoe,0091,,{}
김,민준,kim1,0092,,{}
김,민준,kim2,0093,,{}
Roy,Élise,roy,0094,,{}
"""
BRIGHTSPACE = """OrgDefinedId,Username,Last Name,First Name,\
SVM Points Grade <Numeric MaxPoints:100 Weight:10>,End-of-Line Indicator
#0091,#zoe,Okafor,Zoë,{},#
#0092,#kim1,김,민준,{},#
#0093,#kim2,김,민준,{},#
#0094,#roy,Roy,Élise,{},#
"""
NUMBERS = ["4821", "4822", "4823"]
CASES = {
    "canvas": (CANVAS, NUMBERS),
    "worksheet": (WORKSHEET, NUMBERS),
    "moodle": (MOODLE, ["zoe@example.edu", "92", "KIM2@example.edu"]),
    "blackboard": (BLACKBOARD, ["zoe", "Kim1", "kim2"]),
    "brightspace": (BRIGHTSPACE, ["0091", "kim1", "kim2"]),
}


def result(student, score, name="", **more):
    return Result(student=student, name=name, score=score, max_score=100, status="graded", **more)


def results(ids):
    return list(map(result, ids, [95.0, 72.5, 0.0], ["Zoë Okafor", "민준 김", "민준 김"]))


def table(text):
    return list(csv.reader(io.StringIO(text)))


@pytest.fixture
def fill(tmp_path):
    def fill(text, results, column="SVM"):
        path = tmp_path / "download.csv"
        path.write_text(text.replace("{}", ""), encoding="utf-8")
        filled = Gradebook.load(path, column).fill(results)
        return table(filled.data.decode("utf-8-sig")), "\n".join(filled.notes)

    return fill


@pytest.mark.parametrize(("sheet", "ids"), CASES.values(), ids=CASES)
@pytest.mark.parametrize("separator", ",;\t")
def test_only_our_column_changes(fill, sheet, ids, separator):
    saved = io.StringIO()
    csv.writer(saved, delimiter=separator).writerows([["Spring term"], [], *table(sheet), ["", ""]])
    rows, notes = fill(saved.getvalue(), [*results(ids), result("dropped", 50)])
    assert rows == table(sheet.format(95, 72.5, 0, ""))
    assert "not in the gradebook: dropped." in notes
    assert "no score for them" in notes and "Élise" in notes


@pytest.mark.parametrize("sheet", [BRIGHTSPACE, MOODLE], ids=["brightspace", "moodle"])
def test_only_a_unique_name_stands_in_for_an_id(fill, sheet):
    rows, notes = fill(sheet, results(NUMBERS))
    assert rows == table(sheet.format(95, "", "", ""))
    assert "by name alone, so check them: 4821 (Zoë Okafor)." in notes
    assert "roster): 4822 (민준 김); 4823 (민준 김)." in notes
    rows, _ = fill(sheet, [result("4823", 60, "민준 김", aliases=["0093"])])
    assert rows == table(sheet.format("", "", 60, ""))


@pytest.mark.parametrize(
    ("sheet", "students"),
    [
        (BRIGHTSPACE, [result("1", 60, "Zoë Okafor"), result("2", None, "Zoë Okafor")]),
        (BRIGHTSPACE, [result("94", 60, "Somebody Else")]),
        (WORKSHEET, [result("4821", 60, "Team Blue")]),
        (CANVAS, [result("1", 60, "Zoë Okafor")]),
        (CANVAS, [result("4821", 60), result("zoe", 70)]),
        (CANVAS, [result("4821", 60, aliases=["roy"])]),
    ],
    ids=["namesake", "number by chance", "team", "name only", "two for a row", "two rows"],
)
def test_a_doubtful_match_is_listed_and_not_entered(fill, sheet, students):
    rows, notes = fill(sheet, students)
    assert rows == table(sheet.replace("{}", ""))
    assert "Not entered" in notes


def test_earlier_grades(fill):
    students = [*results(NUMBERS), result("4824", None)]
    rows, notes = fill(CANVAS.format("EX", "60.00", "0.00", "88"), students)
    assert rows == table(CANVAS.format("EX", 72.5, 0, 88))
    assert "locked: 4821 (Okafor, Zoë)." in notes
    assert "replaced: 4822 (김민준) had 60.00." in notes
    locked = WORKSHEET.replace("Yes", "No", 1)
    assert fill(locked, students)[0] == table(locked.format("", 72.5, 0, ""))


@pytest.mark.parametrize("case", ["canvas", "worksheet", "blackboard", "brightspace"])
def test_scores_are_scaled_to_the_sheets_maximum(fill, case):
    sheet, ids = CASES[case]
    sheet = sheet.replace("100", "20")
    rows, notes = fill(sheet, results(ids))
    assert rows == table(sheet.format(19, 14.5, 0, ""))
    assert notes.count("maximum of 20") == 1


def test_canvas_gets_a_new_column(fill):
    rows, notes = fill(CANVAS, results(NUMBERS), column="Hinge")
    assert [row[-1] for row in rows] == ["Hinge", "100", "95", "72.5", "0", ""]
    assert "will create an assignment" in notes


def test_a_whole_heading_picks_one_of_two_columns(fill):
    sheet = CANVAS.replace("Quiz", "SVM")
    with pytest.raises(UserError, match=r'"SVM \(7\)" or "SVM \(8\)"'):
        fill(sheet, [])
    assert fill(sheet, results(NUMBERS), "SVM (8)")[0] == table(sheet.format(95, 72.5, 0, ""))


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("student,score\nzoe,1", "not a gradebook from Canvas"),
        (BRIGHTSPACE.replace("SVM", "Quiz"), 'no points column "SVM".*It has: "Quiz"'),
        (BLACKBOARD.replace("100 Score] |4", "0 Text] |4"), 'no points column "SVM"'),
        (WORKSHEET.replace("Maximum Grade", "Scale"), "Point, not Scale"),
        (WORKSHEET.replace("100.00", "lots"), 'line 2: "lots" is not a plain number'),
        (CANVAS.replace("100.00", "lots"), 'line 2: "lots" is not a plain number'),
    ],
    ids=["unknown", "no column", "text column", "scale", "maximum", "points possible"],
)
def test_an_unusable_gradebook_is_refused(fill, sheet, message):
    with pytest.raises(UserError, match=message):
        fill(sheet, [])


def test_a_name_cannot_become_a_formula_and_an_id_still_matches(fill):
    rows, _ = fill(BLACKBOARD.replace("Okafor,Zoë,zoe", "=1+1,@A1,-zoe"), [result("-zoe", 95)])
    assert rows[1] == ["'=1+1", "'@A1", "-zoe", "0091", "", "95"]


def test_csv_for_excel():
    assert sheets.to_csv([["a,b", None, 95.0, -2.5, 7]]) == b'"a,b",,95,-2.5,7\r\n'
    assert sheets.to_csv([["김민준"]]) == "\ufeff김민준\r\n".encode()
    cells = ["=1+1", "+A1", "-1+A1", "@A1", " =A1", "a;=A1", "a-b"]
    assert table(sheets.to_csv([cells]).decode()) == [
        ["'=1+1", "'+A1", "'-1+A1", "'@A1", "' =A1", "a;'=A1", "a-b"]
    ]
