"""Gets a submission's answers out of confined children, whatever its code does."""

import os
import pickle
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from autograder import Outage, UserError
from autograder.sandbox.channel import Channel, Ended, OverLimit
from autograder.sandbox.messages import (
    Answered,
    Array,
    CallsHelper,
    Confined,
    Job,
    NeedsModule,
    Parsed,
    Stopped,
)
from autograder.settings import Limits
from selfcheck.calls import Answer, Call, size
from selfcheck.guide import Guide
from selfcheck.program import Function
from selfcheck.source import Source
from selfcheck.verdict import Place

MOST_MODULES = 25
CANARY = "read_planted_file"


@dataclass
class Run:
    """What one function did."""

    uses: list[str]
    answers: list[Answer] = field(default_factory=list)
    stopped: str = ""  # "time", "memory" or "crash", and then there are no answers
    place: Place | None = None


class TooComplex(Exception):
    """The file could not even be parsed within the limits."""


class Sandbox:
    def __init__(self, guides: Mapping[str, Guide], limits: Limits, confined: bool) -> None:
        self.limits, self.confined = limits, confined
        self.calls = {name: (g.calls, g.probes, g.several) for name, g in guides.items()}
        self.largest_call = max(size(call.args) for g in guides.values() for call in g.calls)
        self.calls[CANARY] = [Call(())], 0, False
        self.control, theirs = socket.socketpair()
        environment = {  # all of it: no token or secret of ours reaches the child
            "PYTHONPATH": os.pathsep.join(path for path in sys.path if path),
            "PYTHONHASHSEED": "0",
            "OPENBLAS_NUM_THREADS": "1",
            "VECLIB_MAXIMUM_THREADS": "1",
            "LD_LIBRARY_PATH": os.environ.get("LD_LIBRARY_PATH", ""),
        }
        with theirs:
            self.server = subprocess.Popen(
                [sys.executable, "-PS", "-m", "autograder.sandbox.server", str(theirs.fileno())],
                stdin=subprocess.PIPE,
                pass_fds=[theirs.fileno()],
                env=environment,
                start_new_session=True,  # Ctrl-C is ours to handle; it ends when we do
            )
        assert self.server.stdin
        with self.server.stdin as setup:
            setup.write(pickle.dumps((self.calls, limits.memory_mb, limits.output_chars, confined)))

    def close(self) -> None:
        self.control.close()
        self.server.wait()

    def prove(self, planted: Path) -> None:
        """Refuses to go on unless a child is denied a file that we can read."""
        if self.confined:
            code = f"def {CANARY}():\n    return len(open({str(planted)!r}).read())"
            planted.read_bytes()
            run = self.run(Source("canary.py", [(0, code)]), {}, [CANARY])[CANARY]
            if not (run.answers and run.answers[0].text.startswith("PermissionError")):
                raise _unconfined("a test process was able to read a planted file")

    def run(
        self,
        source: Source,
        siblings: dict[str, Source],
        exercises: list[str],
        helpers: Mapping[str, Function] | None = None,
    ) -> dict[str, Run]:
        """Runs those exercises that are started. `helpers` answer for the student's own."""
        helpers = helpers or {}
        runs: dict[str, Run] = {}
        modules: list[str] = []
        while exercises:  # one that takes its process down costs the rest only a new process
            with self._child(Job(source, siblings, exercises, list(helpers), modules)) as channel:
                uses = self._parsed(channel)
                exercises = [name for name in exercises if name in uses]
                while exercises:
                    outcome = self._answers(channel, exercises[0], helpers, uses[exercises[0]])
                    if isinstance(outcome, NeedsModule):
                        if len(modules) < MOST_MODULES:
                            modules.append(outcome.name)
                            break
                        outcome = Run(uses[exercises[0]], stopped="crash")
                    runs[exercises.pop(0)] = outcome
                    if outcome.stopped:
                        break
        return runs

    @contextmanager
    def _child(self, job: Job) -> Iterator[Channel]:
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                socket.send_fds(self.control, [b"!"], [theirs.fileno()])
            channel = Channel(ours, self._number(), self.limits)
            try:
                channel.send(job)
                confined = channel.receive()
                assert isinstance(confined, Confined)
                if confined.failure:
                    raise _unconfined(confined.failure)
                yield channel
            finally:
                self.control.sendall(b".")
                # A confined child cannot send signals. Perhaps the machine ran out of memory.
                if self._number() and self.confined:
                    raise Outage("something else on this machine killed the student's process")

    def _number(self) -> int:
        if not (data := self.control.recv(4, socket.MSG_WAITALL)):
            raise Outage("the sandbox's server has died")
        return int.from_bytes(data)

    def _parsed(self, channel: Channel) -> dict[str, list[str]]:
        channel.start_clock()
        with suppress(Ended, OverLimit):
            if isinstance(parsed := channel.receive(), Parsed):
                return parsed.uses
        raise TooComplex

    def _answers(
        self, channel: Channel, name: str, helpers: Mapping[str, Function], uses: list[str]
    ) -> Run | NeedsModule:
        channel.start_clock()
        try:
            while isinstance(message := channel.receive(), CallsHelper):
                start = time.process_time()
                channel.send(self._help(message, helpers))
                channel.charged += time.process_time() - start
        except OverLimit as limit:
            return Run(uses, stopped=str(limit), place=_last_words(channel))
        except Ended:
            return Run(uses, stopped="crash")
        match message:
            case Answered(answers) if len(answers) == len(self.calls[name][0]):
                return Run(uses, answers)
            case Stopped(out_of_memory=True):
                return Run(uses, stopped="memory", place=message.place)
            case NeedsModule():
                return message
        return Run(uses, stopped="crash")

    def _help(self, request: CallsHelper, helpers: Mapping[str, Function]) -> object:
        """The right helper's answer, or None if it has none for these arguments."""

        def value(given: Array | str) -> object:
            return given if isinstance(given, str) else given.value()

        with suppress(Exception), np.errstate(all="ignore"):
            args = tuple(map(value, request.args))
            kwargs = {name: value(given) for name, given in request.kwargs.items()}
            if size((*args, *kwargs.values())) <= 2 * self.largest_call:
                return helpers[request.name](*args, **kwargs)
        return None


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


def _unconfined(reason: str) -> UserError:
    return UserError(
        f"Student code cannot be confined on this machine ({reason}), so none was run. "
        "Linux needs seccomp and the libseccomp library. On a throwaway machine, or for code that "
        "you trust, opt out with `hingekit grade --no-sandbox` (make grade FLAGS=--no-sandbox)."
    )
