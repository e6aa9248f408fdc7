"""The handout as text: how it is put together, and what it must not say."""

import ast
import re

from autograder.course import Course
from autograder.handout import source_notebook
from selfcheck.package import guides
from tests.kit import REFERENCE, ROOT, SECOND, copy_course
from tests.student import package

TEXT = (ROOT / "solutions/handout.md").read_text()


def test_all_advice_points_to_a_section_that_exists():
    sections = {guide.section for guide in guides().values()}
    sections |= {advice.section for guide in guides().values() for advice in guide.advice.values()}
    assert sections <= set(re.findall(r"(?m)^#{2,3} (.+)", TEXT))


def test_each_stub_is_followed_by_its_check():
    cells = source_notebook(Course(ROOT)).cells
    for name in guides():
        (at,) = [i for i, cell in enumerate(cells) if cell.source.startswith(f"def {name}(")]
        assert cells[at].source in REFERENCE
        assert cells[at + 1].source.startswith(f'check("{name}")')


def test_nothing_shipped_holds_a_step_of_either_solution():
    """Stricter than the release's own search: any expression that does some of the work."""
    shipped = "".join("".join(data.decode().split()) for data in package().values())
    nodes = [node for code in (REFERENCE, SECOND) for node in ast.walk(ast.parse(code))]
    steps = {ast.unparse(n) for n in nodes if isinstance(n, ast.Call | ast.BinOp | ast.Compare)}
    telling = {step for step in steps if len(step) > 13 and not step.startswith("zip(")}
    assert {step for step in telling if step.replace(" ", "") in shipped} == set()


def test_a_new_exercise_takes_one_block(tmp_path):
    function = (
        "@np.errstate(all='ignore')\ndef twice(W):\n"
        "    ### BEGIN SOLUTION\n    return 2 * W\n\n    # Done.\n    ### END SOLUTION"
    )
    additions = {
        "solutions/svm.py": function,
        "solutions/handout.md": "```python\n# exercise: twice\n```",
        "autograder/checks/rubric.toml": '[twice]\npoints = 3\nsection = "Credits"',
    }
    course = copy_course(tmp_path)
    for file, text in additions.items():
        (course / file).write_text(f"{(course / file).read_text()}\n\n{text}\n")
    stub, check = source_notebook(Course(course)).cells[-2:]
    assert stub.source == function
    assert (check.source, check.metadata.nbgrader.points) == ('check("twice")  # 3 points', 3)
