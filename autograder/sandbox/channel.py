"""The trusted end of the line to one child: reads its messages and holds it to its limits."""

import pickle
import select
import socket
import sys
import time
from contextlib import suppress

import msgspec

from autograder import Outage
from autograder.sandbox.messages import LARGEST_MESSAGE, Message, framed
from autograder.settings import Limits

TICK = 0.05
STARVED = 600  # seconds of neither computing nor sleeping, which is no fault of a student's
_decode = msgspec.msgpack.Decoder(Message).decode


class Ended(Exception):
    """The child is gone, or said something that is not a message."""


class OverLimit(Exception):
    """Its argument is "time" or "memory"."""


class Channel:
    def __init__(self, connection: socket.socket, pid: int, limits: Limits) -> None:
        self.connection, self.pid, self.limits = connection, pid, limits
        self.connection.setblocking(False)
        self.inbox, self.outbox = bytearray(), bytearray()
        self.last = bytearray()  # the latest message, as it came
        self.start_clock()

    def start_clock(self) -> None:
        """Gives the child a new allowance of time. It is not looked at before the first tick."""
        self.next_tick = time.monotonic() + TICK
        self.first_cpu: float | None = None
        self.cpu = self.asleep = self.charged = self.ticked = 0.0

    def send(self, value: object) -> None:
        """Never blocks, because a child need not read."""
        self.outbox += framed(pickle.dumps(value))
        if len(self.outbox) > 25 * LARGEST_MESSAGE:
            raise Ended

    def receive(self) -> Message:
        while True:
            if time.monotonic() >= self.next_tick:
                self._tick()
            if len(self.inbox) >= 4:
                end = 4 + int.from_bytes(self.inbox[:4])
                if end > LARGEST_MESSAGE:
                    raise Ended
                if len(self.inbox) >= end:
                    self.last, self.inbox[:end] = self.inbox[4:end], b""
                    try:
                        return _decode(self.last)
                    except (ValueError, RecursionError) as error:
                        raise Ended from error
            if self.outbox:
                with suppress(BlockingIOError, ConnectionError):
                    del self.outbox[: self.connection.send(self.outbox)]
            if self._readable(max(0, self.next_tick - time.monotonic())):
                received = b""
                with suppress(ConnectionError):
                    received = self.connection.recv(2**16)
                if not received:
                    raise Ended
                self.inbox += received

    def _readable(self, seconds: float) -> bool:
        writing = [self.connection] * bool(self.outbox)
        return bool(select.select([self.connection], writing, [], seconds)[0])

    def _tick(self) -> None:
        """Charges for computing and for sleeping. Waiting for a busy core, or for us, is free."""
        import psutil  # most children are done before their first tick

        self.next_tick = time.monotonic() + TICK
        self.ticked += TICK
        with suppress(psutil.NoSuchProcess):
            child, before = psutil.Process(self.pid), self.cpu
            self.cpu = sum(child.cpu_times()[:2])
            if self.first_cpu is None:
                self.first_cpu = self.cpu
            if sys.platform == "linux":
                sleeping = child.status() == psutil.STATUS_SLEEPING
            else:  # macOS calls every process "running", and has no memory limit of its own
                sleeping = self.cpu == before
                if child.memory_info().rss > (self.limits.memory_mb + 100) * 2**20:
                    raise OverLimit("memory")
            if sleeping and not self._waiting_for_us():
                self.asleep += TICK
            used = self.cpu - self.first_cpu + self.charged
            if used > self.limits.cpu_seconds or used + self.asleep > self.limits.wall_seconds:
                raise OverLimit("time")
        if self.ticked > STARVED + self.limits.wall_seconds:
            raise Outage("the machine gave a submission no time to run")

    def _waiting_for_us(self) -> bool:
        whole = len(self.inbox) >= 4 + int.from_bytes(self.inbox[:4])
        writable = self.outbox and select.select([], [self.connection], [], 0)[1]
        return bool(whole or writable or self._readable(0))
