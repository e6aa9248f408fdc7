"""The report, feedback and code pages, opened from disk in a real browser."""

import os
import shutil
from collections import Counter

import mistune
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from playwright.sync_api import sync_playwright

from autograder import settings
from autograder.course import BUNDLED, Course
from autograder.grading import grade_class
from autograder.reports.class_report import class_report
from autograder.reports.markup import md_text
from tests.kit import PARTLY_RIGHT, SECOND, notebook, put

COURSE = Course(BUNDLED)
MARKUP = "\"'><img src=x onerror=ran=1> *a* [b](c) {{7*7}} &lt; ``` %41#?"
CLOSERS = "</pre></title></script><script>ran=1</script>\n```\n# heading"
RAISES = (
    f"def l1_penalty(W):\n    print({'printed ' + CLOSERS!r})\n    raise ValueError({MARKUP!r})\n"
)
SQUARES = "def l1_penalty(W):\n    return (W**2).sum() + {}\n"
CLASS = {
    f"in/{MARKUP}/{MARKUP}.py": RAISES,
    f"in/{MARKUP}/<b>.pdf": "",
    "in/s9.py": PARTLY_RIGHT,
    "in/s10.ipynb": notebook("import numpy as np", PARTLY_RIGHT + SQUARES.format(7)),
    "in/s11.py": SECOND,
    "in/s12.py": SQUARES.format(7),
    "in/s13.py": SQUARES.format(8),
    "in/s14.pdf": "",
    "hingekit.toml": "",
    "roster.csv": f"id\tname\temail\ns9\tZoë Okafor\tzo@example.edu\ns10\t김민준\ns11\tn{MARKUP}\n"
    "s12\ns13\ns14\ns15\tÉlise Roy",
    "adjustments.csv": f"id\tadjustment\treason\ns11\t-2.5\tr{MARKUP}",
}


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    folder = put(tmp_path_factory.mktemp("pages"), CLASS)
    loaded = settings.load(folder / "hingekit.toml")
    return folder / "out", grade_class(folder / "in", folder / "out", COURSE, loaded).results


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        yield browser.new_context(offline=True, viewport={"width": 390, "height": 800})
        browser.close()


@pytest.fixture
def page(browser, graded):
    """The class report. Whatever a test opens must load nothing else, and raise no error."""
    page, problems = browser.new_page(), []
    page.on("request", lambda request: request.is_navigation_request() or problems.append(request))
    page.on("console", lambda message: problems.append(message.text))
    page.on("pageerror", lambda error: problems.append(error))
    page.goto((graded[0] / "report.html").as_uri())
    yield page
    page.close()
    assert problems == []


def shown(page):
    return page.locator("#class tbody tr:not([hidden]) td:first-child").all_inner_texts()


def assert_only_text(page, scripts=0):
    assert page.evaluate("window.ran") is None
    assert page.locator("img, b, em").count() == 0
    assert page.locator("script").count() == scripts
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_the_report_says_what_the_class_got_wrong(page):
    assert page.locator("#figures dd").all_inner_texts()[:2] == ["8", "6"]
    assert page.locator("#reteach h3").all_inner_texts() == ["Gradients of the penalties"]
    assert "2 students 33%" in page.inner_text("#reteach")
    assert page.inner_text('#scores [title="90-99"]').split() == ["3", "90+"]
    exercise = page.locator("#exercises details", has_text="l2_gradient")
    exercise.locator("summary").click()
    assert "1 passed, 2 wrong, 3 not started." in exercise.inner_text()
    assert exercise.locator("p .tight").all_inner_texts()[0] == "17%"
    attention = page.inner_text("#attention")
    assert "Nothing was handed in. Élise Roy" in attention and "s14.pdf is not" in attention


def test_a_count_narrows_the_table_to_those_students(page):
    page.click("#reteach .counted a")
    assert shown(page) == ["s10", "s9"]
    assert page.locator("#unnamed a[data-group]").all_inner_texts() == ["2", "1", "1"]
    page.locator("#unnamed a[data-group]").first.click()
    assert shown(page) == ["s10", "s12"]
    page.click("#group")
    assert len(shown(page)) == 8


def test_searching(page):
    for words, found in {
        "ZOE": ["s9"],
        "민준": ["s10"],
        "zo@example": ["s9"],
        "factor-2 okafor": ["s9"],
        "missing élise": ["s15"],
        "(nobody": [],
    }.items():
        page.fill("#search", words)
        assert shown(page) == found
        assert page.inner_text("#shown") == f"{len(found)} of 8"


def test_sorting(page):
    page.click("th >> text=Student")
    assert shown(page)[1:4] == ["s9", "s10", "s11"]
    page.click("th >> text=Raw")
    assert shown(page)[3:] == ["s10", "s9", "s11", "s14", "s15"]
    page.click("th >> text=Raw")
    assert shown(page)[:3] == ["s11", "s9", "s10"] and shown(page)[-2:] == ["s14", "s15"]


def test_every_link_leads_to_a_page_where_markup_is_only_text(page, graded):
    assert_only_text(page, scripts=1)
    assert page.text_content("#class").count(MARKUP) == 3  # an id, a file and a name
    assert f"ValueError: {MARKUP}" in page.text_content("#unnamed")
    links = page.eval_on_selector_all("a[href^=students]", "links => links.map(a => a.href)")
    pages = {path.as_uri(): path for path in graded[0].glob("students/*/*.html")}
    assert len(set(links)) == len(pages) == 8 + 6
    texts = {}
    for link in sorted(set(links)):
        page.goto(link)
        assert_only_text(page)
        texts[page.title()] = page.inner_text("body")
    assert RAISES in texts[f"{MARKUP}: {MARKUP}.py"] + "\n"
    assert "Cell 2" in texts["s10: s10.ipynb"]
    assert_feedback(texts[f"Feedback for {MARKUP}"], texts[f"Feedback for n{MARKUP}"])


def assert_feedback(raised, adjusted):
    assert f"Graded from {MARKUP}.py" in raised and f"ValueError: {MARKUP}" in raised
    assert "printed " + CLOSERS.replace("\n", "\n    ") in raised
    assert "Score: 97.5 / 100" in adjusted and f"-2.5 (r{MARKUP})" in adjusted


def test_the_markdown_keeps_markup_as_text_too(page, graded):
    texts = []
    for student in (MARKUP, "s11"):
        page.goto("about:blank")
        page.set_content(
            mistune.html((graded[0] / "students" / student / "feedback.md").read_text())
        )
        assert page.locator("img, script, a, em").count() == 0 and page.locator("h1").count() == 1
        texts.append(page.inner_text("body"))
    assert_feedback(*texts)


@given(st.lists(st.sampled_from([*"_*-+=#>`~[]()<&\\|!:.1a ", "www.a.b", "http://a"])).map("".join))
def test_any_line_stays_one_plain_paragraph(text):
    page = mistune.create_markdown(escape=False, plugins=["url", "strikethrough"])(md_text(text))
    assert page.count("<") == (2 if text.strip() else 0) and page[:3] in ("<p>", "")


@pytest.mark.parametrize("copies", [125, 0])
def test_a_large_class_and_one_with_no_scores(page, graded, tmp_path, copies):
    results = [replace(r, student=f"{n}-{r.student}") for n in range(copies) for r in graded[1]]
    results += [result for result in graded[1] if result.status == "missing"]
    put(tmp_path, {"report.html": class_report(results, COURSE, [MARKUP])})
    page.goto((tmp_path / "report.html").as_uri())
    assert_only_text(page, scripts=1)
    page.click("th >> text=Status")
    page.locator("#attention .counted", has_text="Nothing was").locator("a[data-group]").click()
    assert Counter(text[-3:] for text in shown(page)) == {"s15": copies + 1}
