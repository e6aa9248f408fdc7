"""What is recorded about each exercise, so that mistakes can be named without a solution."""

import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from selfcheck.calls import Answer, Call, usable
from selfcheck.verdict import Advice


class Suspect(NamedTuple):
    """A way of being wrong: its mistakes, and the signatures of the answers that it gives."""

    mistakes: tuple[str, ...]
    signatures: list[int]
    forms: tuple[int, ...]  # places in the catalogue, from which the grader can rebuild it


class Kind(NamedTuple):
    """A kind of input, and which of the guide's calls are of that kind."""

    description: str
    mistake: str  # what failing on this kind alone proves, if anything
    calls: list[int]


@dataclass
class Guide:
    name: str
    parameters: list[str]
    defaults: list[Any]  # one for each parameter
    returns: list[str]  # a name for each value that the function returns
    section: str  # of the handout
    advice: dict[str, Advice]  # by mistake id
    probes: int = 0  # the first so many calls are small ones that tell the known mistakes apart
    calls: list[Call] = field(default_factory=list)
    expected: list[Answer] = field(default_factory=list)
    kinks: set[int] = field(default_factory=set)  # the calls with more than one right answer
    kinds: list[Kind] = field(default_factory=list)
    suspects: list[list[Suspect]] = field(default_factory=list)  # for each returned value
    checksum: int = -1  # of the suspects, and of everything that they depend on

    @property
    def several(self) -> bool:
        return len(self.returns) > 1

    def arguments(self, call: int) -> tuple[Any, ...]:
        args = self.calls[call].args
        return (*args, *self.defaults[len(args) :])


def signature(answers: Sequence[Answer], index: int) -> int:
    """One returned value, over many answers, as a single number. Rounding moves it by 1 at most."""
    terms = []
    for answer in answers:
        if index >= len(answer.parts):
            terms.append(-1.0)
        elif not usable(part := answer.parts[index]):
            terms.append(-2.0)
        else:
            terms += [*(part[0] or ()), *part[1]]
    weights = np.cos(np.arange(len(terms)) * math.e)
    return round(float(np.arcsinh(terms) @ weights) * 1e7)


def dumps(guides: Mapping[str, Guide]) -> str:
    """The part of the guides that students get: the probes, and nothing of the hidden checks."""
    public = {}
    for name, guide in guides.items():
        count = guide.probes
        public[name] = vars(guide) | {
            "calls": [call.args for call in guide.calls[:count]],
            "expected": [
                [(shape, [round(x, 12) + 0.0 for x in numbers]) for shape, numbers in answer.parts]
                for answer in guide.expected[:count]
            ],
            "kinks": {i for i in guide.kinks if i < count},
            "kinds": [k._replace(calls=[i for i in k.calls if i < count]) for k in guide.kinds],
            "advice": {mistake: astuple(advice) for mistake, advice in guide.advice.items()},
        }
    lines = (
        f'"{name}":' + json.dumps(fields, default=_plain, separators=(",", ":"))
        for name, fields in public.items()
    )
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _plain(value: Any) -> Any:
    return sorted(value) if isinstance(value, set) else value.tolist()


def load(path: Path) -> dict[str, Guide]:
    return {
        name: replace(
            Guide(**saved),
            calls=[
                Call(tuple(np.array(a) if isinstance(a, list) else a for a in args))
                for args in saved["calls"]
            ],
            expected=[
                Answer([(tuple(shape), numbers) for shape, numbers in parts])
                for parts in saved["expected"]
            ],
            kinks=set(saved["kinks"]),
            kinds=[Kind(*kind) for kind in saved["kinds"]],
            suspects=[
                [Suspect(tuple(ids), signatures, tuple(forms)) for ids, signatures, forms in table]
                for table in saved["suspects"]
            ],
            advice={mistake: Advice(*advice) for mistake, advice in saved["advice"].items()},
        )
        for name, saved in json.loads(path.read_text(encoding="utf-8")).items()
    }
