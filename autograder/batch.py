"""Grades many students on all cores. Each worker writes its own students' files."""

import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Generator
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from multiprocessing.queues import SimpleQueue
from pathlib import Path

from msgspec.structs import asdict

from autograder import Outage, UserError
from autograder.collect import Submission
from autograder.course import Course
from autograder.grader import Grader
from autograder.output import Checksums, write
from autograder.plan import plan_for
from autograder.policy import Policy
from autograder.reports.feedback import student_files
from autograder.result import Result
from autograder.settings import Limits
from selfcheck.text import for_log


@dataclass
class Worker:
    course: Course
    limits: Limits
    confined: bool
    policy: Policy
    folder: Path

    @cached_property
    def grader(self) -> Grader:
        return Grader(self.course, self.limits, self.confined)

    def grade(self, submission: Submission) -> tuple[Result, Checksums]:
        grader = self.grader
        try:
            result, source = grader.grade(submission)
        except (Outage, UserError, ConnectionError):
            raise
        except Exception as error:  # our fault: say so loudly, give no score, and go on
            print(for_log(traceback.format_exc()), file=sys.stderr)
            result, source = (
                Result(
                    **asdict(submission.who),
                    status="grader-error",
                    reason=f"The grader failed ({type(error).__name__}), not the student.",
                    max_score=self.course.max_score,
                ),
                None,
            )
        result = self.policy.apply(result)
        return result, write(self.folder, student_files(result, source))


def grade_all(
    worker: Worker, submissions: list[Submission], jobs: int
) -> Generator[tuple[Result, Checksums], None, None]:
    jobs = min(jobs, len(submissions))
    if jobs <= 1:
        try:
            yield from map(worker.grade, submissions)
        finally:
            if "grader" in vars(worker):
                worker.grader.sandbox.close()
        return
    plan_for(worker.course)  # drawn once here, not once in each worker
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    # A worker and its student's process take turns, which is quickest if they share one core.
    cores = context.SimpleQueue()
    if sys.platform == "linux" and jobs == len(available := os.sched_getaffinity(0)):
        for core in available:
            cores.put(core)
    pool = ProcessPoolExecutor(jobs, context, initializer=_start, initargs=(worker, cores))
    try:
        yield from pool.map(_grade, submissions)
    except BaseException as error:
        for process in multiprocessing.active_children():
            process.kill()
        if isinstance(error, BrokenExecutor):
            raise Outage("a worker process was killed") from None
        raise
    finally:
        pool.shutdown(cancel_futures=True)


_worker: Worker


def _start(worker: Worker, cores: "SimpleQueue[int]") -> None:
    global _worker
    _worker = worker
    if sys.platform == "linux" and not cores.empty():
        os.sched_setaffinity(0, [cores.get()])
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _grade(submission: Submission) -> tuple[Result, Checksums]:
    return _worker.grade(submission)
