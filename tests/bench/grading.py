"""The sections on grading."""

import re
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from itertools import islice
from statistics import median
from subprocess import TimeoutExpired

import psutil

from tests.bench import peers
from tests.bench.classes import make_class
from tests.bench.harness import CORES, Row
from tests.kit import HINGEKIT, result

WARM = "plan cache warm"


def _first(students, count):
    return dict(islice(students.items(), count))


def batch(bench):
    """A class on one core, against the peers."""
    students, out = bench.students, bench.folder()
    ours = {
        "empty": bench.grade(students, cold=True, out=out) / bench.size,
        "warm": median(bench.grade(students) for _ in range(3)) / bench.size,
    }
    examples = min(result(out, name)["examples"] for name in students)
    yield Row(
        "Examples per submission",
        f"{examples:,}",
        "The fewest in any `result.json`",
        "at least 1,000",
        examples >= 1000,
    )
    for cache, runs in (("warm", "median of 3"), ("empty", "one run")):
        yield Row(
            f"Per submission, plan cache {cache}",
            f"{ours[cache] * 1000:.1f} ms",
            f"Whole command on {bench.size} students, with feedback and report; one core; {runs}",
        )

    tried = peers.examples(bench)
    method = "On right work, by Hypothesis's statistics; a failing check stops early"
    yield Row("Examples per submission for a peer", f"{tried:,}", method)
    process = f"pytest {version('pytest')}, one process each"
    rivals = {
        "pytest, shrinking off": (peers.pytest, process),
        "pytest, shrinking on": (
            partial(peers.pytest, shrink="on"),
            f"{process}, Hypothesis's default phases",
        ),
        "nbgrader autograde": (
            peers.nbgrader,
            f"nbgrader {version('nbgrader')}, one batch, from its test cells, shrinking off",
        ),
    }
    if peers.OTTER:
        release = re.search(r"Grader version: (\S+)", bench.run(peers.OTTER, "--version")[1])[1]
        rivals["otter run"] = (
            peers.otter,
            f"Otter {release}, one run each, from its test files, shrinking off",
        )
    else:
        yield Row("Peer: otter run", "not run", "`otter` is neither on PATH nor named by OTTER")
    sample, theirs = _first(students, bench.sample), {}
    for name, (peer, how) in rivals.items():
        theirs[name] = peer(bench, sample)
        method = (
            f"Our public and hidden checks, on the first {len(sample)} students; {how}; same core"
        )
        yield Row(f"Peer: {name}", f"{theirs[name]:.2f} s", method)
    fastest = min(theirs, key=theirs.get)
    for cache in ("warm", "empty"):
        ratio = theirs[fastest] / ours[cache]
        yield Row(
            f"Against the fastest peer, plan cache {cache}",
            f"{ratio:.1f}x",
            f"Against {fastest}",
            "at least 25x",
            ratio >= 25,
        )


def cores(bench):
    """Two cores against one."""
    if len(CORES) < 2:
        yield Row("Two cores against one", "not run", "Only one core is available")
        return
    pairs = [[bench.grade(bench.students, cores=n) for n in (1, 2)] for _ in range(3)]
    one, two = map(median, zip(*pairs, strict=True))
    yield Row(
        "Two cores against one",
        f"{one / two:.2f}x ({one:.2f} s, {two:.2f} s)",
        f"{bench.size} students, pinned, `--jobs` 1 and 2 in turn; median of 3; {WARM}",
        "at least 1.8x",
        one / two >= 1.8,
    )


def single(bench):
    """One submission from the command line, against plain pytest."""
    for kind, name in zip(("right", "wrong"), bench.students, strict=False):
        student = {name: bench.students[name]}
        ours = bench.median(partial(bench.grade, student, out=bench.folder()))
        theirs = median(peers.pytest(bench, student) for _ in range(3))
        yield Row(
            f"One {kind} submission",
            f"{ours:.2f} s, {ours / theirs:.2f} of pytest's {theirs:.2f} s",
            f"One core; median of {bench.runs}, and of 3 for pytest with shrinking off; {WARM}",
            "at most half; aim for 1 s",
            ours <= theirs / 2,
        )


def work(bench):
    """Right work and wrong work apart."""
    for kind, wrong in (("right", False), ("wrong", True)):
        half = {name: s for name, s in bench.students.items() if bool(s.mistakes) == wrong}
        yield Row(
            f"Per {kind} submission",
            f"{bench.grade(half) / len(half) * 1000:.1f} ms",
            f"The whole command on those {len(half)} students; one core; one run; {WARM}",
        )


def scale(bench):
    """Time and memory for a class 25 times as large."""
    few, many = bench.size * 5 // 2, bench.size * 25
    students, samples = make_class(bench.folder(), many, bench.seed), []

    def watch(process):
        while process.returncode is None:
            samples.append(_memory(process.pid))
            with suppress(TimeoutExpired):
                process.wait(0.1)

    small, large = (
        bench.grade(_first(students, size), cores=2, watch=watch) for size in (few, many)
    )
    pss, rss = (max(column) / 1e6 for column in zip(*samples, strict=True))
    yield Row(
        f"{many:,} students against {few:,}",
        f"{large / small:.1f}x ({large:.1f} s, {small:.1f} s)",
        f"`--jobs 2`; one run each, while memory is sampled; {WARM}",
        "at most 11x",
        large / small <= 11,
    )
    yield Row(
        f"Peak memory, {many:,} students",
        f"{pss:.0f} MB PSS ({rss:.0f} MB RSS)",
        "All our processes summed every 0.1 s; PSS counts a shared page once, RSS in each process",
        "under 500 MB PSS",
        pss < 500,
    )


def _memory(pid):
    top, found = psutil.Process(pid), []
    for process in [top, *top.children(recursive=True)]:
        with suppress(psutil.NoSuchProcess):
            found.append(process.memory_full_info())
    return sum(memory.pss for memory in found), sum(memory.rss for memory in found)


def usage(bench):
    """hingekit --help."""
    seconds = bench.median(lambda: bench.run(HINGEKIT, "--help")[0])
    method = f"One core; median of {bench.runs}"
    yield Row("`hingekit --help`", f"{seconds:.3f} s", method, "under 0.2 s", seconds < 0.2)
