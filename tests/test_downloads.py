"""From what an LMS hands an instructor to the sheet that goes back. Every name is invented."""

import csv
import io
import tempfile
import unicodedata
import warnings
import zipfile
from pathlib import Path
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from platformdirs import user_cache_path

from autograder import UserError
from autograder.collect import collect
from tests.accidents import zipped
from tests.kit import PARTLY_RIGHT, SECOND, STUBS, grades, hingekit, put, result, tree

SEOUL = ZoneInfo("Asia/Seoul")
LATE = '[late]\ndue = "2027-01-04 22:00"\ntimezone = "Asia/Seoul"\npenalty_per_day = 10\n'

# In each download Zoë replaces right work by work worth 96, one 김민준 is on time with 100, the
# other is a day late with 100, and Élise hands in nothing. Each {} is a cell of our column.
CANVAS = (
    {
        "okaforzoë_4821_99310_svm.py": SECOND,
        "okaforzoë_4821_99377_svm-1.py": PARTLY_RIGHT,
        "김민준_4822_99311_20270092_1_svm.py": SECOND,
        "김민준_LATE_4823_99400_svm.py": SECOND,
    },
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),SVM (8),Current Score\n"
    "    Points Possible,,,,,10.00,100.00,(read only)\n"
    '"Okafor, Zoë",4821,0091,zoe,A,9.50,{},95\n'
    "김민준,4822,0092,kim1,A,EX,{},\n"
    "김민준,4823,0093,kim2,B,7,{},\n"
    '"Roy, Élise",4824,0094,roy,B,,{},\n',
    {"adjustments.csv": "student,submitted\nkim2,2027-01-05 01:05"},  # Canvas gives no times
)
MOODLE = (
    {  # Moodle keeps the last attempt only
        "Zoë Okafor_7731_assignsubmission_file/svm.py": PARTLY_RIGHT,
        "Zoë Okafor_7731_assignsubmission_onlinetext/onlinetext.html": "<p>Second try</p>",
        "김민준_7732_assignsubmission_file/svm.py": SECOND,
        "김민준_7733_assignsubmission_file/svm.py": SECOND,
    },
    "Identifier,Full name,Email address,Status,Grade,Maximum Grade,Grade can be changed,"
    "Last modified (submission),Last modified (grade),Feedback comments\n"
    "Participant 7731,Zoë Okafor,zoe@example.edu,Submitted,{},100.00,Yes,"
    '"Monday, 4 January 2027, 9:26 PM",-,\n'
    "Participant 7732,김민준,kim1@example.edu,Submitted,{},100.00,Yes,"
    '"Monday, 4 January 2027, 10:00 PM",-,\n'
    "Participant 7733,김민준,kim2@example.edu,Submitted,{},100.00,Yes,"
    '"Tuesday, 5 January 2027, 1:05 AM",-,\n'
    "Participant 7734,Élise Roy,roy@example.edu,No submission,{},100.00,Yes,-,-,\n",
    {},
)
BLACKBOARD = (
    {
        "HW_2 SVM_zoe_attempt_2027-01-03-10-00-00_svm.py": SECOND,
        "HW_2 SVM_zoe_attempt_2027-01-04-21-26-00_svm.py": PARTLY_RIGHT,
        "HW_2 SVM_zoe_attempt_2027-01-04-21-26-00.txt": "Name: Zoë Okafor (zoe)\r\n",
        "HW_2 SVM_kim1_attempt_2027-01-04-22-00-59_과제.py": SECOND,
        "HW_2 SVM_kim2_attempt_2027-01-05-01-05-00_svm.py": SECOND,
    },
    "Last Name,First Name,Username,Student ID,SVM [Total Pts: 100 Score] |40417\n"
    "Okafor,Zoë,zoe,0091,{}\n김,민준,kim1,0092,{}\n김,민준,kim2,0093,{}\nRoy,Élise,roy,0094,{}\n",
    {},
)
BRIGHTSPACE = (
    {
        "5512-80417 - Zoë Okafor - Jan 4, 2027 105 PM/svm.py": SECOND,
        "5512-80417 - Zoë Okafor - Jan 4, 2027 926 PM/svm.py": PARTLY_RIGHT,
        "5513-80417 - 민준 김 - Jan 4, 2027 119 PM/svm.py": SECOND,
        "5514-80417 - 민준 김 - Jan 5, 2027 105 AM/svm.py": SECOND,
        "index.html": "<html>",
    },
    "OrgDefinedId,Username,Last Name,First Name,SVM Points Grade <Numeric MaxPoints:100>,"
    "End-of-Line Indicator\n#0091,#zoe,Okafor,Zoë,{},#\n#0092,#kim1,김,민준,{},#\n"
    "#0093,#kim2,김,민준,{},#\n#0094,#roy,Roy,Élise,{},#\n",
    {  # only namesakes need the download's numbers
        "roster.csv": "id,name,aliases\n0091,Zoë Okafor,\n0092,민준 김,5513\n"
        "0093,민준 김,5514\n0094,Élise Roy,"
    },
)
LMS = {"Canvas": CANVAS, "Moodle": MOODLE, "Blackboard": BLACKBOARD, "Brightspace": BRIGHTSPACE}
INDEX = """---
submission_11:
  :submitters:
  - :name: Zoë Okafor
    :sid: '0091'
    :email: zoe@example.edu
  - :name: 김민준
    :sid:
    :email: kim1@example.edu
  :created_at: 2027-01-04 12:26:00.861687000 Z
  :results:
    output: 'it printed \x1b
      submission_12:

'
  :history:
  - :created_at: 2027-01-01 00:00:00.000000000 Z
submission_12:
  :submitters:
  - :name: 김민준
    :sid: '0093'
    :email: kim2@example.edu
  :created_at: 2027-01-04 11:05:00.000000000 -05:00
"""


def zip_of(files, path):
    pairs = files.items() if isinstance(files, dict) else files
    with zipfile.ZipFile(path, "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, content in pairs:
            archive.writestr(name, content)
    return path


def table(text):
    return list(csv.reader(io.StringIO(text.lstrip("\ufeff")), skipinitialspace=True))


def handed_in(collection):
    return {s.who.student: [file.path for file in s.files] for s in collection.submissions}


@pytest.fixture(params=["zip", "folder"])
def collected(request, tmp_path):
    def collected(files, zone=SEOUL):
        files = files if isinstance(files, dict) else dict.fromkeys(files, "")
        if request.param == "zip":
            return collect(zip_of(files, tmp_path / "class.zip"), "svm", zone)
        return collect(put(tmp_path / "class", files), "svm", zone)

    return collected


@pytest.mark.parametrize("lms", LMS)
def test_from_download_to_filled_gradebook(lms, tmp_path):
    files, sheet, more = LMS[lms]
    blank = sheet.replace("{}", "")
    put(tmp_path, {"hingekit.toml": LATE, "book.csv": blank, "roster.csv": blank} | more)
    zip_of(files, tmp_path / "download.zip")
    before = tree(tmp_path)
    run = hingekit("grade", "download.zip", "--gradebook", "book.csv", "--jobs", 1, cwd=tmp_path)
    out = tmp_path / "results"
    assert f"a {lms} download" in run.stdout
    assert table((out / "gradebook.csv").read_text()) == table(sheet.format(96, 100, 90, ""))
    rows = {row["score"]: row for row in grades(out).values()}
    assert len(grades(out)) == len(rows) == 4
    late = [rows["90"][key] for key in ("raw_score", "penalty", "days_late", "submitted")]
    assert late == ["100", "10", "1", "2027-01-05T01:05:00+09:00"]
    assert rows[""]["status"] == "missing" and "Élise" in rows[""]["name"]
    assert "Zoë" in rows["96"]["name"] and rows["100"]["name"] == rows["90"]["name"]
    stored = [result(out, student) for student in grades(out)]
    listed = sum(bool(r["file"]) + len(r["other_files"]) for r in stored)
    assert listed + run.stdout.count("Skipped index.html") == len(files)
    assert before.items() <= tree(tmp_path).items()


def test_a_gradescope_export(tmp_path):
    files = {
        "submission_metadata.yml": INDEX,
        "submission_11/svm.py": PARTLY_RIGHT,
        "submission_12/svm.py": SECOND,
        "submission_13/svm.py": STUBS,
    }
    zip_of({f"assignment_7_export/{k}": v for k, v in files.items()}, tmp_path / "export.zip")
    run = hingekit("grade", "export.zip", "--jobs", 1, cwd=put(tmp_path, {"hingekit.toml": LATE}))
    scores = {student: row["score"] for student, row in grades(tmp_path / "results").items()}
    assert scores == {"0091": "96", "kim1@example.edu": "96", "0093": "90", "submission_13": "0"}
    assert "submission_13 names no Gradescope student" in run.stdout


def test_a_student_who_types_a_classmates_number_takes_nothing_from_them(collected):
    index = INDEX.replace("0093", "0091")
    found = collected(
        {"submission_metadata.yml": index, "submission_11/a.py": "", "submission_12/b.py": ""}
    )
    assert handed_in(found) == {"0091": ["a.py"], "0091~2": ["b.py"], "kim1@example.edu": ["a.py"]}
    assert '2 submissions have the id "91"' in found.notes[0]


def test_nbgraders_submitted_folder(collected):
    found = collected(
        {
            "submitted/zoe/svm/svm.ipynb": "",
            "submitted/zoe/svm/timestamp.txt": "2027-01-04 12:00:00.000000 UTC",
            "submitted/zoe/ps1/svm.py": "",
            "submitted/kim/svm/svm.py": "",
            "submitted/kim/svm/timestamp.txt": "2027-01-04 12:00:00.000000 KST\n",
            "submitted/lee/svm/svm.py": "",
            "submitted/roy/ps1/a.ipynb": "",
        }
    )
    assert handed_in(found) == {
        "kim": ["svm.py"],
        "lee": ["svm.py"],
        "roy": [],
        "zoe": ["svm.ipynb"],
    }
    times = [str(submission.who.submitted) for submission in found.submissions]
    assert times == ["2027-01-04 12:00:00+09:00", "None", "None", "2027-01-04 12:00:00+00:00"]
    assert found.notes == ["Skipped the other assignments: ps1."]


@pytest.mark.parametrize(
    "expected",
    [
        # Canvas: numbers in the student's own file name, other scripts, macOS's accents.
        {
            "a_48211_99310_48212_99311_svm.py": ("48211", "48212_99311_svm.py"),
            "zoe\u0308_48212_99311_svm-checkpoint.ipynb": ("48212", "svm-checkpoint.ipynb"),
            "शर्मा_LATE_48213_99312_x_7_assignsubmission_file.py": (
                "48213",
                "x_7_assignsubmission_file.py",
            ),
            "de_la_cruz2_48214_text.html": ("48214", "text.html"),
        },
        {
            "anon_x7Kq2_991_svm.py": ("x7Kq2", "svm.py"),
            "LATE_anon_12345_992_a.py": ("12345", "a.py"),
        },
        {
            ". Mononym_71_assignsubmission_file_/src/svm.py": ("71", "src/svm.py"),
            "Participant_72_assignsubmission_file_my_73_assignsubmission_file_a.py": (
                "72",
                "my_73_assignsubmission_file_a.py",
            ),
        },
        {
            "HW_2_a_b_attempt_2027-01-04-21-26-00_my_attempt_2.py": ("a_b", "my_attempt_2.py"),
            "HW_2_c_attempt_2027-01-04-21-26-00_svm.py": ("c", "svm.py"),
        },
        {
            "1-9 - Mary- Jane Roy - 4 January 2027 2126 - my - svm.py": ("1", "my - svm.py"),
            "2-9 - N0123 - Zoë- Sept 4, 2027 926\u202fPM/svm.py": ("2", "svm.py"),
            "3-9 - Élise - 4 janv. 2027 2126/svm.py": ("3", "svm.py"),
        },
    ],
    ids=["Canvas", "anonymous", "Moodle", "Blackboard", "Brightspace"],
)
@pytest.mark.parametrize("wrapper", ["", "week 2/download/"])
def test_awkward_names(collected, expected, wrapper):
    found = collected([wrapper + path for path in expected])
    assert handed_in(found) == {student: [file] for student, file in expected.values()}


def test_blackboards_receipt_tells_the_title_from_the_username(collected):
    start = "SVM_s_1_attempt_2027-01-04-21-26-00"
    found = collected({f"{start}.txt": "Name: Zoë (Z) Okafor (s_1)\r\n", f"{start}_svm.py": ""})
    assert handed_in(found) == {"s_1": ["svm.py"]}


@pytest.mark.parametrize(
    ("clock", "expected"),
    [("126 AM", "01:26"), ("1206 AM", "00:06"), ("105 PM", "13:05"), ("1005 PM", "22:05")],
)
def test_brightspaces_times_have_no_colon(collected, clock, expected):
    [only] = collected([f"1-9 - Zoë - Jan 4, 2027 {clock}/svm.py"]).submissions
    assert only.who.submitted.isoformat() == f"2027-01-04T{expected}:00+09:00"


def test_with_no_time_zone_the_last_attempt_counts_at_an_unknown_time(collected):
    zoe = collected(BRIGHTSPACE[0], zone=None).submissions[0]
    assert zoe.who.submitted is None
    assert [file.read().decode() for file in zoe.files] == [PARTLY_RIGHT]


def test_a_report_sent_later_neither_replaces_the_code_nor_makes_it_late(collected):
    later = "1-9 - Zoë - Jan 6, 2027 926 PM/report.pdf"
    found = collected(["1-9 - Zoë - Jan 4, 2027 926 PM/svm.py", later])
    [zoe] = found.submissions
    assert (handed_in(found), zoe.who.submitted.day) == ({"1": ["svm.py"]}, 4)
    assert list(zoe.set_aside) == [later] and "the one before counts" in found.notes[0]


@pytest.mark.parametrize(
    "names",
    [
        ["svm_2027_1_zoe", "svm_2027_1_kim"],
        ["cs_231_20270091_zoe", "cs_231_20270092_kim", "cs_231_20270093_roy"],
        ["zoe_2027_01_15", "kim_2027_01_15"],
        ["submission_1", "submission_2"],
    ],
)
def test_plain_names_with_numbers_are_not_taken_for_a_download(collected, names):
    assert handed_in(collected([f"{name}/svm.py" for name in names])) == {
        name: ["svm.py"] for name in names
    }


def test_cloned_repositories_and_plain_files(collected):
    found = collected(
        [
            *(f"svm-zoe/{path}" for path in (".git/HEAD", ".venv/lib/a.py", "src/svm.py")),
            "svm-kim/.git/HEAD",
            *("roy.py", "roy.ipynb", "lee.pdf", "README.md", "roster.csv", "__MACOSX/._roy.py"),
        ]
    )
    assert handed_in(found) == {
        "lee": ["lee.pdf"],
        "roy": ["roy.ipynb", "roy.py"],
        "svm-kim": [""],
        "svm-zoe": ["src/svm.py"],
    }
    assert len(found.notes) == 2
    assert all(submission.who.submitted is None for submission in found.submissions)


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["week 2/zoe/svm.py", "week 2/kim.py"], ["kim", "zoe"]),
        (["svm/svm (1).ipynb", "svm/training.py"], ["upload"]),
        (["work/answers.py", "report.pdf"], ["upload"]),
        (["report.pdf"], ["upload"]),
    ],
)
def test_a_zip_holds_a_class_or_one_student(tmp_path, names, students):
    path = zip_of(dict.fromkeys(names, ""), tmp_path / "upload.zip")
    assert list(handed_in(collect(path, "svm", None))) == students


def test_one_file(tmp_path):
    path = put(tmp_path, {"zoe_1_2_svm.py": ""}) / "zoe_1_2_svm.py"
    assert handed_in(collect(path, "svm", None)) == {"zoe_1_2_svm": [path.name]}


def test_downloads_dropped_into_the_submissions_folder(tmp_path):
    zip_of(CANVAS[0], put(tmp_path, {"book.csv": ""}) / "download.zip")
    assert list(handed_in(collect(tmp_path, "svm", None))) == ["4821", "4822", "4823"]
    zip_of(CANVAS[0], tmp_path / "download (1).zip")
    with pytest.raises(UserError, match="several downloads"):
        collect(tmp_path, "svm", None)
    zip_of({"svm.py": ""}, tmp_path / "zoe.zip")  # one student's zip cannot speak for others
    assert list(handed_in(collect(tmp_path, "svm", None))) == ["download", "download (1)", "zoe"]


def test_a_cut_off_download_is_refused(tmp_path):
    path = zip_of(CANVAS[0], tmp_path / "download.zip")
    path.write_bytes(path.read_bytes()[:-40])
    with pytest.raises(UserError, match="Download it again"):
        collect(path, "svm", None)


def test_a_bottomless_folder_costs_only_itself(tmp_path):
    put(tmp_path, {"zoe/svm.py": "", "kim/svm.py": ""})
    for _ in range(30):  # built from the inside out, since it is too long to name
        (tmp_path / "outer").mkdir()
        (tmp_path / "zoe").rename(tmp_path / "outer" / ("d" * 200))
        (tmp_path / "outer").rename(tmp_path / "zoe")
    found = handed_in(collect(tmp_path, "svm", None))
    assert found["kim"] == ["svm.py"] and len(found["zoe"]) == 1


def test_no_name_becomes_a_formula_or_a_path(tmp_path):
    starts = ["=1+1", "+A1", "-A1", "@A1", "a;=A1", "\uff1dA1"]
    files = {f"{start}/x\n=A1.py": "" for start in starts}
    put(tmp_path, {"roster.csv": 'id,name\n../../up,"=HYPERLINK(""a"")"', "hingekit.toml": ""})
    hingekit("grade", put(tmp_path / "in", files), "--jobs", 1, cwd=tmp_path)
    text = (tmp_path / "results/grades.csv").read_text()
    assert len(table(text)) == len(starts) + 2
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(text), delimiter=separator):
            assert not any(cell.strip().startswith(tuple("=+-@\uff1d")) for cell in row)
    assert {path.name for path in tmp_path.glob("results/students/*")} == {*starts, "_._.._up"}


PIECES = [
    *("..", "/", "\\", ".", " ", "_", "-", " - ", "~2", "\n", "\u202e", "x" * 150, "가" * 90),
    *("é", "e\u0301", "É", "a", "A", "ß", "ss", "ﬁ", "1", "2", "_1_", "_2_7_", "LATE_", ".py"),
    *("_2_assignsubmission_file", "_2_attempt_2027-01-04-21-26-00", "Jan 4, 2027 926 PM"),
    *("submission_1", "submission_metadata.yml", "svm", "timestamp.txt", "anon_"),
]
TEXT = st.lists(
    st.sampled_from(PIECES) | st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=3),
    max_size=6,
).map("".join)
PATHS = [
    "student_{n}_99{k}_{file}",
    "Student_{n}_assignsubmission_file/{file}",
    "SVM_{n}_attempt_2027-01-04-21-26-00_{file}",
    "{n}-9 - Student - Jan 4, 2027 926 PM/{file}",
]


def owners(files):
    """Collects a zip of these names. Each file holds its own index."""
    with tempfile.TemporaryDirectory() as folder:
        path = zip_of([(name, str(k)) for k, name in enumerate(files)], Path(folder, "class.zip"))
        found = collect(path, "svm", SEOUL)
        ids = [submission.who.student for submission in found.submissions]
        assert len({unicodedata.normalize("NFD", text).casefold() for text in ids}) == len(ids)
        for text in ids:
            assert text[0] != "." and "/" not in text and "\\" not in text
            Path(folder, "students", text).mkdir(parents=True)
        owned = [
            (file.read(), submission.who.student)
            for submission in found.submissions
            for file in submission.files
            if file.size
        ]
        return found, {int(k): owner for k, owner in owned if k.isdigit()}


# With no dot at the start of a part, since hidden files are skipped.
VISIBLE = TEXT.map(lambda text: f"f{text}.py".replace("/.", "/../z").replace("\\.", "\\..\\z"))


@settings(max_examples=100)
@given(st.sampled_from(PATHS), st.lists(st.lists(VISIBLE, min_size=1, max_size=2), min_size=3))
def test_whatever_students_call_their_files_each_keeps_their_own(pattern, uploads):
    pairs = [(n, name) for n, names in enumerate(uploads, 1) for name in names]
    found, owner = owners([pattern.format(n=n, k=k, file=f) for k, (n, f) in enumerate(pairs)])
    assert len(found.submissions) == len(uploads)
    assert all(str(pairs[k][0]) == student for k, student in owner.items())
    assert len(owner) + sum(len(s.set_aside) for s in found.submissions) == len(pairs)


@settings(max_examples=100)
@given(st.lists(st.lists(st.sampled_from(PIECES[3:20]), max_size=3).map("".join), unique=True))
def test_folders_that_differ_at_all_are_different_students(names):
    names = ["1", "2", *(f"a{name}" for name in names), *(f"A{name}" for name in names)]
    _, owner = owners([f"{name}/svm.py" for name in names])
    assert len(set(owner.values())) == len(names)


@given(st.lists(VISIBLE | TEXT.map(lambda text: text + "z"), max_size=8))
def test_any_names_at_all_lose_no_file(names):
    found, owner = owners(names)
    if found.layout != "one submission":
        work = [name for name in names if name.startswith("f") and name.endswith(".py")]
        aside = sum(len(submission.set_aside) for submission in found.submissions)
        assert sum(names[k] in work for k in owner) + aside >= len(work)


def test_a_download_among_other_files_is_never_graded_as_one_student(tmp_path):
    download = zipped(CANVAS[0])
    put(tmp_path / "submissions", {"download.zip": download, "notes.txt": "Ask about 4824"})
    assert "Skipped notes.txt" in hingekit("grade", cwd=tmp_path).stdout
    assert list(grades(tmp_path / "results")) == ["4821", "4822", "4823"]

    put(tmp_path / "submissions", {"4825.py": SECOND})
    assert "Removed the earlier results of 3" in hingekit("grade", cwd=tmp_path).stdout
    rows = grades(tmp_path / "results")
    assert (rows["download"]["status"], rows["4825"]["score"]) == ("ambiguous", "100")


@pytest.mark.parametrize("name", ["{}.zip", "{}/svm.py", "{}/svm/svm.ipynb"])
def test_a_blank_copy_beside_a_class_does_not_make_it_one_student(tmp_path, name):
    files = {name.format(student): "" for student in ("a", "b")} | {"svm.ipynb": ""}
    put(tmp_path, {"class.zip": zipped(files)})
    put(tmp_path / "class", files | {"selfcheck/__init__.py": ""})
    for path in ("class.zip", "class"):
        assert {"a", "b"} < {
            s.who.student for s in collect(tmp_path / path, "svm", None).submissions
        }


def test_several_versions_in_one_submission_are_flagged(tmp_path):
    versions = {"a.py": SECOND, "b.py": PARTLY_RIGHT, "c.py": SECOND[:900], "svm.py": STUBS}
    put(tmp_path, {"class.zip": zipped(versions)})
    assert "Is it all one student's?" in hingekit("grade", "class.zip", cwd=tmp_path).stdout


def test_a_students_zip_cannot_pose_as_an_export_to_stop_the_batch(tmp_path):
    posing = {"submission_metadata.yml": "[" * 10**6, "submission_1/svm.py": PARTLY_RIGHT}
    put(tmp_path / "submissions", {"a.zip": zipped(posing), "b.zip": zipped({"svm.py": SECOND})})
    hingekit("grade", cwd=tmp_path)
    assert [row["score"] for row in grades(tmp_path / "results").values()] == ["96", "100"]


def test_a_tilde_is_the_home_folder_and_old_results_are_no_student(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(user_cache_path()))
    monkeypatch.setenv("HOME", str(put(tmp_path, {"class/zoe.py": SECOND})))
    hingekit("grade", "~/class", "--out", "~/class/old", cwd=tmp_path)
    hingekit("grade", "~/class", "--out", "~/new", cwd=tmp_path)
    assert list(grades(tmp_path / "new")) == ["zoe"]
