"""Makes plain `pytest` run the self-check."""

from contextlib import suppress
from pathlib import Path

import pytest

from selfcheck import ci
from selfcheck.package import FOLDER, best_work, guides
from selfcheck.plugin import SelfCheck, Work
from selfcheck.verdict import Place


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--only", action="append", choices=list(guides()), help="check one function")
    parser.addoption("--junit", type=Path, metavar="FILE", help="also write JUnit XML")
    parser.addoption("--summary", type=Path, metavar="FILE", help="also write a Markdown summary")
    parser.addoption("--annotate", action="store_true", help="mark wrong lines on GitHub")


def pytest_configure(config: pytest.Config) -> None:
    try:
        work, heading = best_work()
    except ValueError as error:
        raise pytest.UsageError(error) from None
    config.pluginmanager.register(SelfCheck(work, config.option.only, heading), "selfcheck")


def pytest_terminal_summary(
    terminalreporter: pytest.TerminalReporter, config: pytest.Config
) -> None:
    plugin = config.pluginmanager.get_plugin("selfcheck")
    assert isinstance(plugin, SelfCheck)
    terminalreporter.write_line(plugin.summary())

    verdicts = {name: plugin.verdicts[name] for name in guides() if name in plugin.verdicts}
    if config.option.junit:
        ci.save(config.option.junit, ci.junit([ci.junit_suite("self-check", verdicts)]))
    if config.option.summary:
        about = f"## Self-check\n\n{plugin.heading} This is feedback, and not your grade.\n\n"
        ci.save(config.option.summary, about + ci.summary(verdicts))
    for name, verdict in verdicts.items():
        if config.option.annotate and verdict.outcome == "wrong":
            place = verdict.place or _definition(plugin.work, name)
            terminalreporter.write_line(ci.annotation(name, verdict, place, FOLDER))


def _definition(work: Work, name: str) -> Place | None:
    """A wrong answer has no line of its own, so it is marked on the function's first."""
    with suppress(Exception):  # the function may not even load
        program = work.find(name).__globals__["__program__"]  # type: ignore[union-attr]
        return program.place(program.steps[name][-1].node.lineno)
    return None


def pytest_report_teststatus(report: pytest.TestReport) -> tuple[str, str, str] | None:
    """No row of dots and Fs: the summary says it better."""
    return (report.outcome, "", report.outcome.upper()) if report.when == "call" else None
