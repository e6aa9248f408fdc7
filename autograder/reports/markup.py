"""Keeps students' text as text in HTML and Markdown."""

import re
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from selfcheck.text import evidence, printable

TEMPLATES = Path(__file__).with_name("templates")
MARKDOWN = re.compile(
    r"[][<>&`*\\|~#$@!]"
    r"|(?<![^\W_])_|_(?![^\W_])"  # an underscore inside a word is only an underscore
    r"|:(?=\S)|(?<=www)\."  # links and emoji
    r"|^[-+=]|^\d(?=\d*[.)]( |$))"  # lists and rules
)


def number(value: float | None) -> str:
    return "" if value is None else f"{value:g}"


def plural(count: float, unit: str) -> str:
    return f"{count:g} {unit}{'s' * (count != 1)}"


def md_text(text: str) -> str:
    """For one line of Markdown, or one table cell."""
    line = " ".join(printable(text).split())
    return MARKDOWN.sub(lambda found: f"&#{ord(found[0])};", line)


def md_block(text: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"


def html(template: str, **values: object) -> bytes:
    return printable(_environment().get_template(template).render(values)).encode()


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(TEMPLATES),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "number": number,
        "evidence": evidence,
        "line_numbers": _line_numbers,
        "with_code": _with_code,
    }
    environment.globals["plural"] = plural
    return environment


def _with_code(text: str) -> Markup:
    """Our own messages mark code with backticks."""
    return Markup(re.sub("`([^`]+)`", r"<code>\1</code>", str(escape(text))))


def _line_numbers(text: str) -> str:
    return "\n".join(map(str, range(1, text.rstrip("\n").count("\n") + 2)))
