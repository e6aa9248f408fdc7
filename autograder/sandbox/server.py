"""Forks a child for each request. It never sees a submission, so no child inherits another's."""

import gc
import os
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from posix import _exit as leave


def serve(control: socket.socket, setup: bytes) -> None:
    def prepare() -> Callable[[int], None]:
        from autograder.sandbox.child import Child

        return Child(setup).run

    # On macOS it is not safe to fork once numpy is loaded, so there each child loads it anew.
    ready = prepare() if sys.platform == "linux" else None
    gc.freeze()
    gc.set_threshold(20_000)
    while request := socket.recv_fds(control, 1, 1)[1]:
        if not (pid := os.fork()):
            try:
                control.close()
                (ready or prepare())(request[0])
            finally:
                leave(0)
        try:
            os.close(request[0])
            control.sendall(pid.to_bytes(4))
            control.recv(1)  # the client is done with this child, or has itself died
        finally:
            os.kill(pid, signal.SIGSTOP)  # first, to tell our own SIGKILL from someone else's
            status = os.waitpid(pid, os.WUNTRACED)[1]
            if os.WIFSTOPPED(status):
                os.kill(pid, signal.SIGKILL)
                os.waitpid(pid, 0)
        killed_from_outside = os.WIFSIGNALED(status) and os.WTERMSIG(status) == signal.SIGKILL
        control.sendall(killed_from_outside.to_bytes(4))


if __name__ == "__main__":
    with suppress(ConnectionError):  # the client has gone, and will have said why
        serve(socket.socket(fileno=int(sys.argv[1])), sys.stdin.buffer.read())
    leave(0)
