"""The hingekit command. Each subcommand imports what it needs itself, so that --help is instant."""

import argparse
import atexit
import gc
import io
import os
import signal
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from autograder import SETTINGS, Outage, UserError

if TYPE_CHECKING:
    from autograder.course import Course
    from autograder.settings import Settings

LOW_SCORE, BAD_INPUT, GRADER_FAILED, INTERRUPTED = 1, 2, 3, 130
EXIT_CODES = (
    "Exit codes: 0 done, whatever the grades; 1 a score is below --fail-under; "
    "2 bad input or settings; 3 the grader itself failed."
)


def parser() -> argparse.ArgumentParser:
    top = argparse.ArgumentParser(
        prog="hingekit", description="Release and grade the SVM assignment.", epilog=EXIT_CODES
    )
    commands = top.add_subparsers(required=True, metavar="COMMAND")

    def command(function: Callable[[argparse.Namespace], int]) -> argparse.ArgumentParser:
        name = function.__name__
        sub = commands.add_parser(name, help=function.__doc__, description=function.__doc__)
        sub.set_defaults(run=function)
        if function is not init:
            sub.add_argument(
                "--settings", type=_path, metavar="FILE", help=f"default: ./{SETTINGS}"
            )
        return sub

    sub = command(grade)
    sub.epilog = EXIT_CODES
    add = sub.add_argument
    add("path", nargs="?", type=_path, help="a folder, a zip or one file (default: submissions/)")
    add("--out", type=_path, default=Path("results"), metavar="DIR", help="default: results")
    add("--jobs", type=_positive, metavar="N", help="default: one for each core")
    add("--gradebook", type=_path, metavar="FILE", help="fill in this sheet from your LMS")
    add("--nbgrader", type=_path, metavar="COURSE", help="write scores to this nbgrader course")
    add("--student", metavar="ID", help="regrade this student, and keep the others' results")
    add("--junit", type=_file, metavar="FILE", help="also write the results as JUnit XML")
    add("--summary", type=_file, metavar="FILE", help="also write a summary in Markdown")
    add("--fail-under", type=_score, metavar="SCORE", help="exit 1 if anyone has less, or no score")
    add("--no-sandbox", action="store_true", help="run student code with all your own rights")

    for builder in (release, gradescope):
        command(builder).add_argument(
            "--out", type=_path, default=Path("dist"), metavar="DIR", help="default: dist"
        )
    command(refresh)
    command(nbgrader).add_argument("course", type=_path, help="the folder with nbgrader_config.py")
    command(init).add_argument("folder", type=_path, help="a new or empty folder")
    return top


def grade(options: argparse.Namespace) -> int:
    """Grade submissions, and write grades, feedback and the class report."""
    from autograder.grading import grade_class
    from autograder.reports.grades import closing_table
    from selfcheck.text import for_log

    path = options.path or Path("submissions")
    course, settings = _course(options, untrusted=path)
    if not options.path and not path.exists():
        from autograder.settings import Settings

        path, settings = course.solutions / "sample_class", Settings(limits=settings.limits)
        sample = {entry.stem for entry in path.iterdir()}
        if any(entry.name not in sample for entry in options.out.glob("students/*")):
            raise UserError(f"{options.out} holds a real class's results. Name its submissions.")
        print("There is no submissions/ folder, so this grades the sample class.")
    if options.nbgrader:
        _need_nbgrader()
        from autograder.nbgrader_gradebook import NbgraderGradebook

        book = NbgraderGradebook(options.nbgrader, course.name)
    graded = grade_class(
        path,
        options.out,
        course,
        settings,
        jobs=options.jobs or _cores(),
        confined=not options.no_sandbox,
        gradebook=options.gradebook,
        student=options.student,
    )
    results = graded.results
    if options.nbgrader:
        book.write(results)
    if options.junit or options.summary:
        from autograder.reports import ci
        from selfcheck.ci import save

        if options.junit:
            save(options.junit, ci.junit(results))
        if options.summary:
            save(options.summary, ci.summary(results, graded.notes))
    print(for_log(f"Read {path} as {graded.layout}.\n"))
    print(closing_table(results, graded.notes))
    written = ["grades.csv", "report.html", *["gradebook.csv"] * bool(options.gradebook)]
    print(f"\nWrote {', '.join(written)} and each student's feedback to {options.out}/")
    if any(result.status == "grader-error" for result in results):
        return GRADER_FAILED
    bar = options.fail_under
    low = bar is not None and any(r.score is None or r.score < bar for r in results)
    return LOW_SCORE if low else 0


def release(options: argparse.Namespace) -> int:
    """Build the student package with nbgrader."""
    _need_nbgrader()
    from autograder.release import release

    course, settings = _course(options)
    release(course, settings.limits, options.out)
    print(f"Wrote {options.out / course.name}/ and {options.out / course.name}.zip")
    return 0


def gradescope(options: argparse.Namespace) -> int:
    """Build the autograder zip to upload to Gradescope."""
    from autograder.gradescope.upload import build

    course, settings = _course(options)
    path = build(course, settings, _settings_file(options), options.out)
    print(f"Wrote {path}, worth {course.max_score} points. It holds the solutions: staff only.")
    return 0


def refresh(options: argparse.Namespace) -> int:
    """Regenerate the stubs, notebook and recorded answers in assignment/."""
    _need_nbgrader()
    from autograder.release import refresh

    course, settings = _course(options)
    changed = refresh(course, settings.limits)
    print(f"Updated in {course.assignment}: {', '.join(changed) or 'nothing'}")
    return 0


def nbgrader(options: argparse.Namespace) -> int:
    """Add the assignment to a course that already uses nbgrader."""
    _need_nbgrader()
    from autograder.nbgrader_course import install

    course, settings = _course(options)
    source = install(course, settings.limits, options.course, _settings_file(options))
    print(f"Wrote {source}/. Next, in that course:")
    print(f"  nbgrader generate_assignment {course.name}")
    return 0


def init(options: argparse.Namespace) -> int:
    """Copy the course into a folder of your own, to edit."""
    from autograder.standalone import init

    init(options.folder)
    print(f"Wrote a course to {options.folder}/. It holds the solutions, so keep it private.")
    return 0


def _course(
    options: argparse.Namespace, untrusted: Path | None = None
) -> "tuple[Course, Settings]":
    from autograder import settings
    from autograder.course import BUNDLED, Course

    if not (path := _settings_file(options)):
        return Course(BUNDLED), settings.Settings()
    # A course's checks run unconfined, so never pick one up from among the submissions.
    if untrusted and not options.settings and Path.cwd().is_relative_to(untrusted.resolve()):
        raise UserError(
            f"./{SETTINGS} is inside the submissions, where a student could have put it. "
            "Run from another folder, or name the settings with --settings."
        )
    return Course.beside(path), settings.load(path)


def _settings_file(options: argparse.Namespace) -> Path | None:
    return options.settings or (Path(SETTINGS) if Path(SETTINGS).exists() else None)


def _need_nbgrader() -> None:
    from importlib.util import find_spec

    if not (find_spec("nbgrader") and find_spec("jupytext")):
        raise UserError('This needs the nbgrader extra: pip install ".[nbgrader]" in a clone.')


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def _score(text: str) -> float:
    """Not float alone, which takes "nan": no score is below that, so everyone would pass."""
    if not text.replace(".", "", 1).isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a number of points")
    return float(text)


def _path(text: str) -> Path:
    """Neither make nor a shell expands a ~ in quotes."""
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own raises on an unknown user)


def _file(text: str) -> Path:
    path = _path(text)
    if path.is_dir() or any(parent.is_file() for parent in path.parents):
        raise argparse.ArgumentTypeError(f"{text!r} cannot be written as a file")
    return path


def main() -> int:
    options = parser().parse_args()
    if sys.platform == "win32":
        sys.exit("hingekit needs Linux or macOS. On Windows, run it in WSL2.")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name may not fit the terminal's encoding
        sys.stdout.reconfigure(errors="backslashreplace")
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # we run one process per core, on tiny arrays
    gc.set_threshold(50_000)  # each student's answers are thousands of small objects
    atexit.register(gc.freeze)  # nor is there any need to sort through them on the way out
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(options.run(options))
    except KeyboardInterrupt:
        message, code = "Interrupted. No output is left half written.", INTERRUPTED
    except UserError as error:
        message, code = str(error), BAD_INPUT
    except (Outage, OSError) as error:
        message, code = f"Stopped: {error}. No output is left half written.", GRADER_FAILED
    except Exception:
        message, code = f"This is a fault in hingekit.\n{traceback.format_exc()}", GRADER_FAILED
    from selfcheck.text import for_log

    print(for_log(f"hingekit: {message}"), file=sys.stderr)
    return code
