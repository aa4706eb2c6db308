"""Work in a child process, which can be ended at any time and never outlives its parent."""

import gc
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any, NoReturn

from kubevet.errors import KubevetError

Work = Callable[[Any], Iterable[Any]]


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def can_fork() -> bool:
    """A fork is safe only on Linux, and only while no other thread may hold a lock."""
    return sys.platform == "linux" and threading.active_count() == 1


class WorkerDied(KubevetError):
    """The child ended before its work did."""


class Worker:
    """Runs `work(job)` in a child. Iterate to get what it yields. Both must be fit for pickle."""

    def __init__(self, work: Work, job: Any) -> None:
        self._results: IO[bytes]
        if can_fork():
            reading, writing = os.pipe()
            parent = os.getpid()
            if (child := os.fork()) == 0:
                os.close(reading)
                _serve(work, job, os.fdopen(writing, "wb"), parent)
            os.close(writing)
            self._results = os.fdopen(reading, "rb")
            self._kill: Callable[[], object] = lambda: os.kill(child, signal.SIGKILL)
            self._wait: Callable[[], object] = lambda: os.waitpid(child, 0)
        else:
            self._spawn(work, job)

    def _spawn(self, work: Work, job: Any) -> None:
        import subprocess

        # Not multiprocessing, which would run the caller's main module again. -P keeps the
        # folder that is being checked off the import path.
        command = [sys.executable, "-P", "-m", __name__, str(os.getpid())]
        environment = {**os.environ, "PYTHONPATH": os.path.dirname(os.path.dirname(__file__))}
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment)
        assert process.stdin and process.stdout
        self._results, self._kill, self._wait = process.stdout, process.kill, process.wait
        with suppress(BrokenPipeError), process.stdin:
            pickle.dump((work, job), process.stdin)

    def __enter__(self) -> "Worker":
        return self

    def __exit__(self, *_: object) -> None:
        self._results.close()
        with suppress(OSError):
            self._kill()
            self._wait()

    def __iter__(self) -> Iterator[Any]:
        while True:
            try:
                state, value = pickle.load(self._results)
            except (EOFError, pickle.UnpicklingError):
                raise WorkerDied("a worker process died, perhaps for lack of memory") from None
            if state == "done":
                return
            if state == "failed":
                raise value
            yield value


@contextmanager
def in_shares(work: Work, jobs: Iterable[Any]) -> Iterator[list[Worker]]:
    """A worker for each job. All are ended when the block is left."""
    with ExitStack() as stack:
        yield [stack.enter_context(Worker(work, job)) for job in jobs]


def in_slices(
    work: Callable[[Sequence[Any]], Any], items: Sequence[Any], cores: int, least: int
) -> list[Any]:
    """The results of `work` on consecutive slices of at least `least` items. Only a fork can share them."""
    count = max(1, min(cores, len(items) // least)) if can_fork() else 1
    own, *others = (items[len(items) * n // count : len(items) * (n + 1) // count] for n in range(count))
    with in_shares(lambda share: [work(share)], others) as workers:
        return [work(own), *(result for worker in workers for result in worker)]


def _serve(work: Work, job: Any, output: IO[bytes], parent: int) -> NoReturn:
    def send(state: str, value: Any = None) -> None:
        output.write(pickle.dumps((state, value), pickle.HIGHEST_PROTOCOL))
        output.flush()

    try:
        gc.disable()  # a collection would make a fork copy all of its parent's memory
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends us
        threading.Thread(target=_end_with, args=[parent], daemon=True).start()
        try:
            for value in work(job):
                send("value", value)
            send("done")
        except Exception as error:
            send("failed", error)
    finally:
        os._exit(0)


def _end_with(parent: int) -> NoReturn:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    _work, _job = pickle.load(sys.stdin.buffer)
    _serve(_work, _job, sys.stdout.buffer, os.getppid() if os.name == "nt" else int(sys.argv[1]))
