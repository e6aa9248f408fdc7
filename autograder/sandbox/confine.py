"""Takes away everything from a process except computing and the descriptors that it holds."""

import ctypes
import errno
import os
import resource
import signal
import sys
from collections.abc import Callable
from pathlib import Path

# No call that opens a file or socket, starts a process or thread, sends a signal or raises a limit.
# With nothing to open, file permissions do not matter, so root is confined like anyone else.
ALLOWED_CALLS = [
    *("read", "write", "close", "exit", "exit_group"),
    *("brk", "mmap", "mremap", "munmap", "mprotect"),
    *("rt_sigaction", "rt_sigprocmask", "rt_sigreturn", "sigaltstack", "restart_syscall"),
    *("clock_gettime", "gettimeofday", "clock_nanosleep", "nanosleep", "getrusage", "times"),
    *("futex", "sched_yield", "getpid", "gettid", "getrandom"),
]
PR_SET_PDEATHSIG = 1


def prepare() -> Callable[[], None]:
    """Does the slow part, and returns the step that confines the process that calls it."""
    if sys.platform == "darwin":
        import nono_py

        nothing = nono_py.CapabilitySet()
        nothing.block_network()
        for action in ("process-fork", "process-exec*", "signal", "mach-lookup"):
            nothing.platform_rule(f"(deny {action})")
        return lambda: nono_py.apply(nothing)

    import pyseccomp

    rules = pyseccomp.SyscallFilter(pyseccomp.ERRNO(errno.EPERM))
    for call in ALLOWED_CALLS:
        rules.add_rule(pyseccomp.ALLOW, call)
    return rules.load


def set_limits(memory_mb: int) -> None:
    """Time is watched from outside, and on macOS memory is too."""
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":
        _libc.prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        in_use = int(Path("/proc/self/statm").read_bytes().split()[0]) * os.sysconf("SC_PAGE_SIZE")
        limit = in_use + memory_mb * 2**20
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))


_libc = ctypes.CDLL(None)
