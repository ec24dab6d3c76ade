"""Spreads pure work over the cores."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

DEEPEST_RECURSION = 4000
_work: Callable[[int], Any] | None = None  # inherited by forked workers, so it need not be picklable


def worker_count() -> int:
    asked = os.environ.get("HARNESSCHECK_WORKERS", "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return int(asked) if asked.isdigit() else min(cores, 16)


@contextmanager
def analysing() -> Iterator[None]:
    """Allows for deep syntax, and pauses the cycle collector, which would scan millions of live values in vain."""
    depth, collecting = sys.getrecursionlimit(), gc.isenabled()
    sys.setrecursionlimit(max(depth, DEEPEST_RECURSION))
    gc.disable()
    try:
        yield
    finally:
        sys.setrecursionlimit(depth)
        if collecting:
            gc.enable()


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int, lost: Callable[[Item], Result]
) -> Iterator[Result]:
    """Results in the order of the items. An item whose worker died, twice, gives `lost(item)`."""
    if workers < 2 or not hasattr(os, "fork"):
        yield from map(work, items)
        return
    done = 0
    while done < len(items):
        for result in _until_a_worker_dies(work, items[done:], workers):
            done += 1
            yield result
        if done < len(items):  # any unfinished item may be the cause, so try the next alone
            alone = list(_until_a_worker_dies(work, items[done : done + 1], 1))
            yield alone[0] if alone else lost(items[done])
            done += 1


def _until_a_worker_dies(work: Callable[[Item], Result], items: Sequence[Item], workers: int) -> Iterator[Result]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    context = multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(workers, context, _start_worker, (lambda number: work(items[number]),))
    try:
        # Python drops a Ctrl-C that arrives during a fork, so it waits until the workers have started.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        try:
            results = pool.map(_run, range(len(items)), chunksize=1 + len(items) // (workers * 32))
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        yield from results
    except BrokenProcessPool:
        return
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(work: Callable[[int], Any]) -> None:
    global _work
    _work = work
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends a worker at once, without a traceback
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


def _run(number: int) -> Any:
    assert _work
    return _work(number)
