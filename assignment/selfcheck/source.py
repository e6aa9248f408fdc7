"""Turns a .py file or a notebook into numbered cells of code."""

import json
import re
from typing import NamedTuple

# Colab's .py download comments out every cell that starts with a %% magic.
COLAB_CELL = re.compile(r"^# Commented out IPython magic.*\n# %%.*\n(?:#.*\n?)*", re.MULTILINE)


class Source(NamedTuple):
    name: str
    cells: list[tuple[int, str]]  # a notebook's cells count from 1; a .py file is one cell, 0

    @property
    def code(self) -> str:
        return "\n".join(text for _, text in self.cells)

    def defines(self, names: list[str]) -> bool:
        """A quick look, without parsing, for any of these functions."""
        either = "|".join(names)
        pattern = re.compile(rf"def[ \t]+(?:{either})\b|\n(?:{either}) ?= ?lambda")
        return bool(pattern.search("\n" + self.code))


def read_source(name: str, data: bytes) -> Source:
    """Tells a notebook by its content, since files get renamed. Raises ValueError if damaged."""
    text = data.decode(json.detect_encoding(data), errors="replace")
    if not text.strip():
        raise ValueError("the file is empty")
    if not re.match(r'\s*\{\s*("|$)', text):
        text = COLAB_CELL.sub(lambda cell: re.sub(r"(?m)^# ?(?!Comm)", "", cell[0]), _tidy(text))
        return Source(name, [(0, text)])
    try:
        cells = [
            (number, _tidy("".join(cell.get("source") or "")))
            for number, cell in enumerate(json.loads(text)["cells"], 1)
            if cell.get("cell_type") == "code"
        ]
    except (ValueError, RecursionError) as error:
        raise ValueError("the notebook is cut off or damaged (it is not valid JSON)") from error
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError("the file is JSON, but not a Jupyter notebook") from error
    return Source(name, cells)


def _tidy(text: str) -> str:
    """Line ends as Python counts them, and none of the characters that it cannot parse."""
    text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\0", "")
    return text.encode(errors="replace").decode()
