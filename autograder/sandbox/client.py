"""The trusted end of the fork server, which hands out confined children."""

import os
import pickle
import socket
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from autograder import Outage, UserError
from autograder.sandbox.channel import Channel
from autograder.sandbox.messages import Answered, Confined, Job
from autograder.settings import Limits
from selfcheck.calls import Call, size
from selfcheck.guide import Guide
from selfcheck.source import Source

CANARY = "read_planted_file"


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
            with self.child(Job(Source("canary.py", [(0, code)]), {}, [])) as channel:
                channel.send((CANARY, []))
                _, reply = channel.receive(), channel.receive()
            if not (isinstance(reply, Answered) and "PermissionError" in reply.answers[0].text):
                raise _unconfined("a test process was able to read a planted file")

    @contextmanager
    def child(self, job: Job) -> Iterator[Channel]:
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


def _unconfined(reason: str) -> UserError:
    return UserError(
        f"Student code cannot be confined on this machine ({reason}), so none was run. "
        "Linux needs seccomp and the libseccomp library. On a throwaway machine, or for code that "
        "you trust, opt out with `hingekit grade --no-sandbox` (make grade FLAGS=--no-sandbox)."
    )
