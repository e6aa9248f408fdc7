"""Makes plain `pytest` run the self-check."""

import pytest

from selfcheck.package import best_work, guides
from selfcheck.plugin import SelfCheck


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--only", action="append", choices=list(guides()), help="check one function")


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


def pytest_report_teststatus(report: pytest.TestReport) -> tuple[str, str, str] | None:
    """No row of dots and Fs: the summary says it better."""
    return (report.outcome, "", report.outcome.upper()) if report.when == "call" else None
