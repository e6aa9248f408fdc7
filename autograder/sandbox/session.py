"""Gets one submission's answers out of confined children, whatever its code does."""

import os
import signal
import time
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from hashlib import sha256

import numpy as np

from autograder.sandbox.channel import Channel, Ended, OverLimit
from autograder.sandbox.client import Sandbox
from autograder.sandbox.messages import (
    Answered,
    Array,
    CallsHelper,
    Job,
    NeedsModule,
    Parsed,
    Plain,
    Stopped,
)
from autograder.settings import Limits
from selfcheck.calls import Answer, size
from selfcheck.program import Function
from selfcheck.source import Source
from selfcheck.verdict import Place

MOST_MODULES = 25


@dataclass
class Run:
    """What one function did."""

    answers: list[Answer] = field(default_factory=list)
    stopped: str = ""  # "time", "memory" or "crash", and then there are no answers
    place: Place | None = None
    key: object = field(default_factory=object)  # equal only if the answers are


class TooComplex(Exception):
    """The file could not even be parsed within the limits."""


class Session:
    """A function that takes its process down costs the others only a new process."""

    def __init__(self, sandbox: Sandbox, source: Source, siblings: dict[str, Source]) -> None:
        self.sandbox, self.job = sandbox, Job(source, siblings, modules=[])
        self.child = ExitStack()
        self.channel: Channel | None = None
        self.uses = self._start().uses

    def close(self) -> None:
        self.channel = None
        self.child.close()

    def run(self, name: str, helpers: Mapping[str, Function] | None = None) -> Run | None:
        """None if the function is not started. `helpers` answer for the student's own."""
        while name in self.uses:
            if not self.channel:
                self._start()
            outcome = self._answers(name, helpers or {})
            if isinstance(outcome, NeedsModule) or outcome.stopped:
                self.close()
            if isinstance(outcome, Run):
                return outcome
            if len(self.job.modules) == MOST_MODULES:
                return Run(stopped="crash")
            self.job.modules.append(outcome.name)
        return None

    def _start(self) -> Parsed:
        self.channel = self.child.enter_context(self.sandbox.child(self.job))
        self.channel.start_clock()
        with suppress(Ended, OverLimit):
            if isinstance(parsed := self.channel.receive(), Parsed):
                return parsed
        self.close()
        raise TooComplex

    def _answers(self, name: str, helpers: Mapping[str, Function]) -> Run | NeedsModule:
        channel = self.channel
        assert channel
        channel.start_clock()
        try:
            channel.send((name, list(helpers)))
            with np.errstate(all="ignore"):
                while isinstance(message := channel.receive(), CallsHelper):
                    start = time.process_time()
                    channel.send(self._help(message, helpers))
                    channel.charged += time.process_time() - start
        except OverLimit as limit:
            return Run(stopped=str(limit), place=_last_words(channel))
        except Ended:
            return Run(stopped="crash")
        match message:
            case Answered(answers) if len(answers) == len(self.sandbox.calls[name][0]):
                return Run(answers, key=sha256(channel.last).digest())
            case Stopped(out_of_memory=True):
                return Run(stopped="memory", place=message.place)
            case NeedsModule():
                return message
        return Run(stopped="crash")

    def _help(self, request: CallsHelper, helpers: Mapping[str, Function]) -> object:
        """The right helper's answer, or None if it has none for these arguments."""
        with suppress(Exception):
            args = tuple(map(_value, request.args))
            kwargs = {name: _value(given) for name, given in request.kwargs.items()}
            if size((*args, *kwargs.values())) <= 2 * self.sandbox.largest_call:
                return helpers[request.name](*args, **kwargs)
        return None


def _value(given: Plain) -> object:
    return given.value() if isinstance(given, Array) else given


def _last_words(channel: Channel) -> Place | None:
    """Asks a child that is over its limit where it is."""
    channel.limits = Limits(cpu_seconds=0.3, wall_seconds=0.3)
    channel.start_clock()
    with suppress(Ended, OverLimit, ProcessLookupError):
        os.kill(channel.pid, signal.SIGTERM)
        while not isinstance(message := channel.receive(), Stopped):
            pass
        return message.place
    return None
