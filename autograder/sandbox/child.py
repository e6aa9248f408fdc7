"""The confined process. Once student code has run here, nothing that it says is trusted."""

import importlib
import os
import pickle
import random
import re
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from functools import lru_cache
from posix import _exit as leave
from traceback import walk_stack, walk_tb
from types import FrameType
from typing import NoReturn

import msgspec
import numpy as np

from autograder.sandbox import confine
from autograder.sandbox.messages import (
    Answered,
    CallsHelper,
    Confined,
    Job,
    Message,
    NeedsModule,
    Parsed,
    Stopped,
    framed,
    plain,
)
from selfcheck.calls import Call, failure, observe, quietly
from selfcheck.imports import LIBRARIES
from selfcheck.program import Function, Program
from selfcheck.source import Source

# Loaded once for everyone. Any other module costs the student who imports it a second fork.
COMMON_MODULES = ["numpy.ma", "numpy.random", "numpy.typing", "copy", "math", "time"]
COMMON_MODULES += ["unicodedata"]  # Python's parser loads it for a name such as δ
# Modules are imported before confinement, so not those that do something when imported.
ACTS_ON_IMPORT = re.compile(
    r"\b(antigravity|idlelib|turtledemo|lib2to3|__main__|tests?|conftest|distutils|f2py|_pyinstaller)\b"
)


class Child:
    def __init__(self, setup: bytes) -> None:
        self.calls: dict[str, tuple[list[Call], int, bool]]
        self.calls, self.memory_mb, self.output_chars, confined = pickle.loads(setup)
        for module in COMMON_MODULES:
            importlib.import_module(module)
        self.problem = ""
        try:
            self.confine = confine.prepare() if confined else lambda: None
        except Exception as error:
            self.problem = str(error)
        _warm_up()

    def run(self, channel: int) -> None:
        self.channel, self.inbox = channel, os.fdopen(channel, "rb")
        self.job: Job = pickle.loads(self.receive())
        nowhere = os.open(os.devnull, os.O_RDWR)
        for standard in range(3):
            os.dup2(nowhere, standard)
        for module in self.job.modules:
            if importable(module):
                with suppress(Exception):
                    importlib.import_module(module)
        sys.meta_path.insert(0, self)
        signal.signal(signal.SIGTERM, lambda _, frame: self.stop(reversed([*walk_stack(frame)])))
        try:
            confine.set_limits(self.memory_mb)
            if not self.problem:
                self.confine()
        except Exception as error:
            self.problem = str(error)
        self.send(Confined(self.problem))
        if not self.problem:
            try:
                self.answer()
            except MemoryError as error:
                frames = list(walk_tb(error.__traceback__))
                for frame, _ in frames[1:]:
                    frame.clear()  # frees what was hogged
                self.stop(frames, out_of_memory=True)

    def answer(self) -> None:
        program = Program(self.job.source, self.job.siblings)
        started = filter(program.started, self.calls)
        self.send(Parsed({n: sorted(program.needs(n)[1] & self.calls.keys()) for n in started}))
        os._exit = sys.exit  # type: ignore[assignment]  # so that feedback can show its line
        while True:
            name, borrowed = pickle.loads(self.receive())
            calls, probes, several = self.calls[name]
            random.seed(0)
            np.random.seed(0)
            with quietly(self.output_chars) as printed:
                try:
                    function = program.load(name, {h: self.borrow(h) for h in borrowed})
                except Exception as error:
                    answers = [failure(error)] * len(calls)
                else:
                    # Prints are kept for the public probes only, so hidden inputs stay hidden.
                    answers = [
                        printed.add_to(observe(function, c, several)) for c in calls[:probes]
                    ]
                    answers += [observe(function, call, several) for call in calls[probes:]]
            self.send(Answered(answers))

    def borrow(self, name: str) -> Function:
        """A right helper. Its calls are answered outside, so its code is never in here."""

        @lru_cache(256)
        def reply(request: bytes) -> bytes:
            self.write(request)
            return self.receive()

        def helper(*args: object, **kwargs: object) -> object:
            call = CallsHelper(name, [*map(plain, args)], {k: plain(v) for k, v in kwargs.items()})
            if (value := pickle.loads(reply(msgspec.msgpack.encode(call)))) is None:
                raise ValueError(f"{name} cannot be called with these arguments")
            return value

        return helper

    def find_spec(self, name: str, *args: object) -> None:
        """No file can be opened now, so ask to be started again with this module loaded."""
        if importable(name) and name not in self.job.modules:
            self.send(NeedsModule(name))
            leave(0)

    def stop(
        self, frames: Iterable[tuple[FrameType, int]], out_of_memory: bool = False
    ) -> NoReturn:
        """Names the loop and not the line in it, which would differ from one run to the next."""
        own = [
            (p, line or 0) for frame, line in frames if (p := frame.f_globals.get("__program__"))
        ]
        loops = [
            (kind, depth, program.place(start))
            for depth, (program, line) in enumerate(own)
            for kind, start in program.loops_around(line)
        ]
        _, _, place = min(loops, key=lambda loop: loop[:2], default=(0, 0, None))
        if own and not place:
            place = own[-1][0].place(own[-1][1])
        self.send(Stopped(out_of_memory, place))
        leave(0)

    def send(self, message: Message) -> None:
        self.write(msgspec.msgpack.encode(message))

    def write(self, message: bytes) -> None:
        data = memoryview(framed(message))
        while data:
            data = data[os.write(self.channel, data) :]

    def receive(self) -> bytes:
        return self.inbox.read(int.from_bytes(self.inbox.read(4))) or leave(0)


def _warm_up() -> None:
    """What Python and numpy set up on first use is set up here once, and not in every child."""
    np.ones((300, 300)) @ np.ones((300, 300))
    code = "import numpy as np\nk = 2\ndef f(a): return np.sum(np.maximum(a @ a, 0) * k, axis=0)"
    program = Program(Source("", [(1, code), (2, "%time pass")]))
    with quietly(0):
        answers = [observe(program.load("f"), Call((np.eye(2),)), False) for _ in range(20)]
    msgspec.msgpack.encode(Answered(answers))


def importable(name: str) -> bool:
    return name.partition(".")[0] in LIBRARIES and not ACTS_ON_IMPORT.search(name)
