"""The workflows' own shell steps, run in temporary repositories, and the formats that CI reads."""

import json
import os
import re
import shutil
import sys
from xml.etree import ElementTree

import pytest
import yaml
from markdown_it import MarkdownIt

from autograder.bundle import files_in
from autograder.reports import ci
from autograder.result import Result
from selfcheck.ci import annotation
from selfcheck.verdict import Advice, Place, Verdict
from tests.kit import PARTLY_RIGHT, REFERENCE, ROOT, STUBS, grades, hingekit, notebook, put
from tests.machines import BIN, UV, commit, needs, run

WORKFLOWS = [*ROOT.glob(".github/workflows/*"), *ROOT.glob("assignment/.github/workflows/*")]
MARKUP = "<img src=x> [a](http://a.test) ``` | **b** @staff www.a.test ##[error]x \x1b[2J ]]> %0A"
LOUD = f"""
import os

def l1_penalty(W):
    text = "\\n::add-mask::1\\n  ::warning::forged\\r::notice::forged\\n\\n# " + {MARKUP!r}
    print(text)
    raise ValueError(text + os.environ.get("EXAMPLE_SECRET", " no secret"))
"""
# Only the grader promises anything about code that goes around `print`.
LOUDER = """
def l2_penalty(W):
    for descriptor in (1, 2):
        try:
            os.write(descriptor, b"\\n::warning::forged\\n")
        except OSError:
            pass
    with open(os.environ["GITHUB_ENV"], "a") as file:
        file.write("FORGED=1")
"""


def run_job(repository, workflow, tmp_path, code=0, context=(), **variables):
    """Checks out the repository and runs the job's shell steps as the runner does.

    Gives the checkout, the log and the summary. The steps that are actions cannot be run here.
    """
    (job,) = yaml.safe_load((repository / ".github/workflows" / workflow).read_text())[
        "jobs"
    ].values()
    run("git", "clone", repository, checkout := tmp_path / "checkout", cwd=tmp_path)
    files = put(tmp_path / "runner", {"summary": "", "env": ""})
    variables |= {"GITHUB_STEP_SUMMARY": files / "summary", "GITHUB_ENV": files / "env"}
    (files / "uv").symlink_to(UV)
    variables |= {"CI": "true", "PATH": f"{files}:{os.defpath}"}
    for step in (step for step in job["steps"] if "run" in step):
        env = {name: context[expression] for name, expression in step.get("env", {}).items()}
        done = run("bash", "-ec", step["run"], cwd=checkout, code=None, **variables, **env)
        if done.returncode:
            break
    assert done.returncode == code, done.stdout + done.stderr
    assert not (files / "env").read_text()
    assert code == 2 or (checkout / job["steps"][-1]["with"]["path"]).exists()  # the upload
    return checkout, done.stdout + done.stderr, (files / "summary").read_text()


def commands(log):
    """The lines that GitHub's runner would obey."""
    lines = re.split(r"[\r\n]", log)
    return [line for line in lines if line.lstrip().startswith("::") or "##[" in line]


def tags(markdown):
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
    return set(re.findall(r"<(\w+)", page)) - {"table", "thead", "tbody", "tr", "th", "td", "p"}


def failures(path):
    cases = ElementTree.parse(path).iter("testcase")
    return {(case.get("classname"), case.get("name")): case[0] for case in cases if len(case)}


def student_repository(folder, files):
    package = files_in(ROOT, ["assignment"])
    put(folder, {name: path.read_bytes() for name, path in package.items()})
    return commit(put(folder / "assignment", files))


def test_workflows_pass_actionlint():
    assert len(WORKFLOWS) == 3
    run(needs(shutil.which("actionlint"), "actionlint"), *WORKFLOWS, cwd=ROOT)


@pytest.mark.parametrize("path", WORKFLOWS, ids=lambda path: path.name)
def test_workflows_hold_the_least_rights(path):
    workflow = yaml.safe_load(path.read_text())
    assert workflow["permissions"] == {"contents": "read"}
    assert not re.search(r"secrets\.|github\.token|pull_request_target", path.read_text())
    for job in workflow["jobs"].values():
        assert "permissions" not in job
        for step in job["steps"]:
            assert "${{" not in step.get("run", "")
            if action := step.get("uses"):
                assert re.fullmatch(r"[\w/-]+@[0-9a-f]{40}", action)
                assert "checkout" not in action or step["with"] == {"persist-credentials": False}


def test_a_students_push_marks_their_own_lines(tmp_path):
    code = PARTLY_RIGHT + LOUD
    repository = student_repository(tmp_path, {"svm.py": code})
    checkout, log, summary = run_job(repository, "check.yml", tmp_path, code=1)

    marked = {}
    for command in commands(log):
        found = re.fullmatch(r"::error title=(\w+),file=svm\.py,line=(\d+)::(.*)", command)
        assert found and "##[" not in command, command
        marked[found[1]] = code.split("\n")[int(found[2]) - 1].strip()
    assert marked["l1_penalty"].startswith("raise ValueError")
    assert marked["l2_gradient"].startswith("def l2_gradient")
    assert "hinge_loss" not in marked

    assert "| `hinge_loss` | ✅ passed |" in summary and "| `l2_gradient` | ❌ wrong |" in summary
    assert "<img src=x>" in summary and tags(summary) == {"h2", "h3", "code", "pre"}
    failed = failures(checkout / "junit.xml")
    assert {name for _, name in failed} == set(marked)
    assert "<img src=x>" in failed["self-check", "l1_penalty"].text


def test_a_solved_notebook_passes_on_gitlab(tmp_path):
    repository = student_repository(tmp_path, {"svm.ipynb": notebook(REFERENCE)})
    (job,) = yaml.safe_load((repository / ".gitlab-ci.yml").read_text()).values()
    # Our own environment stands in for the image. It already meets the requirements.
    path = f"{BIN}:{os.defpath}"
    run("sh", "-ec", "\n".join(job["script"]), cwd=repository, PATH=path, PIP_NO_INDEX=1)
    report = ElementTree.parse(repository / job["artifacts"]["reports"]["junit"]).getroot()
    assert report.attrib == {"tests": "10", "failures": "0", "errors": "0"}


@pytest.mark.parametrize(("indent", "split"), [(1, True), (2, False), (None, True)])
def test_a_notebook_is_marked_on_the_line_that_holds_the_code(tmp_path, indent, split):
    cells = ['text = """\n"source": [\n"""', "", "def f():\n    return wrong"]
    saved = json.loads(notebook(*(cell.splitlines(True) if split else cell for cell in cells)))
    put(tmp_path, {"svm.ipynb": (text := json.dumps(saved, indent=indent))})
    verdict = Verdict(0, 0, "wrong", [], advice=[Advice("50%"), Advice("off")])
    command = annotation("f", verdict, Place("svm.ipynb", 3, 2, ""), tmp_path)
    found = re.fullmatch(
        r"::error title=f%2C cell 3,file=svm.ipynb,line=(\d+)::50%25%0Aoff", command
    )
    assert "return wrong" in text.split("\n")[int(found[1]) - 1]


def instructor_context(private):
    return {
        "${{ github.event.repository.private }}": private,
        "${{ inputs.submissions || 'submissions' }}": "submissions",
    }


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    hingekit("init", folder := tmp_path_factory.mktemp("course"))
    handed_in = {
        "right/svm.py": REFERENCE,
        "partly.ipynb": notebook(PARTLY_RIGHT),
        "untouched.py": STUBS,
        "::warning::loud\n::error::<b>|/svm.py": LOUD + LOUDER,
        "essay/##[error]<img src=x> [a](b) | ~~c~~.pdf": "%PDF",
    }
    put(folder / "submissions", handed_in)
    return commit(folder, "submissions")


def test_the_instructors_workflow_grades_a_class(course, tmp_path):
    checkout, log, summary = run_job(
        course, "grade.yml", tmp_path, context=instructor_context("true"), EXAMPLE_SECRET="hunter2"
    )
    out, loud = checkout / "results", "::warning::loud ::error::<b>|"
    scores = {student: row["score"] for student, row in grades(out).items()}
    assert scores == {"right": "100", "partly": "96", "untouched": "0", loud: "0", "essay": ""}
    assert (out / "report.html").exists() and (out / "students/right/feedback.html").exists()

    assert "warning::loud" in log and not commands(log)
    assert "| partly | 96 | factor-2-missing |" in summary and tags(summary) == {"h2"}
    assert {row.count("|") for row in summary.split("\n") if row.startswith("|")} == {5}
    failed = failures(out / "junit.xml")
    assert [name for student, name in failed if student in ("right", "partly")] == ["l2_gradient"]
    assert failed["essay", "submission"].get("type") == "no-work"
    assert "no secret" in failed[loud, "l1_penalty"].text
    assert not any(b"hunter2" in path.read_bytes() for path in out.rglob("*.*") if path.is_file())


def test_the_instructors_workflow_refuses_a_public_repository(course, tmp_path):
    checkout, log, _ = run_job(course, "grade.yml", tmp_path, 2, instructor_context("false"))
    assert "public" in log and not (checkout / "results").exists()


def test_exit_codes_tell_a_low_score_from_a_failure(tmp_path):
    put(tmp_path, {"partly.py": PARTLY_RIGHT})
    command = ["grade", "partly.py", "--summary", "new/summary.md", "--junit", "junit.xml"]
    hingekit(*command, "--fail-under", 96, cwd=tmp_path)
    shutil.rmtree(tmp_path / "new")
    hingekit(*command, "--fail-under", 96.5, cwd=tmp_path, code=1)
    summary = (tmp_path / "new/summary.md").read_text()
    assert "Score: 96 / 100" in summary and "### `l2_gradient`" in summary
    for bad in (["--fail-under", "nan"], ["--junit", "new"], ["--summary", "partly.py/x"]):
        assert bad[0] in hingekit(*command, *bad, cwd=tmp_path, code=2).stderr

    faulty = "import autograder.grader as g; g.extract = None; import autograder.__main__"
    run(sys.executable, "-c", faulty, *command, "--fail-under", 50, cwd=tmp_path, code=3)
    assert failures(tmp_path / "junit.xml")["partly", "submission"].tag == "error"
    assert "Not graded" in (tmp_path / "new/summary.md").read_text()


def test_a_log_that_is_not_utf8_does_not_fail_the_run(tmp_path):
    put(tmp_path, {"민준.py": STUBS})
    log = hingekit("grade", "민준.py", cwd=tmp_path, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert "\\ubbfc" in log.stdout


def test_a_huge_class_still_fits_in_a_summary():
    flagged = {"status": "graded", "max_score": 100, "score": 1, "flags": ["<" * 500]}
    summary = ci.summary([Result(student=str(n), **flagged) for n in range(1000)], [])
    rest = re.search(r"And (\d+) more, in grades.csv", summary)
    assert len(summary.encode()) < 2**20
    assert len(re.findall(r"(?m)^\| \d", summary)) + int(rest[1]) == 1000


def test_help_imports_nothing_heavy():
    log = run(sys.executable, "-X", "importtime", "-m", "autograder", "--help", cwd=ROOT).stderr
    assert "argparse" in log and not re.search("numpy|pytest|hypothesis|msgspec|jinja2", log)
