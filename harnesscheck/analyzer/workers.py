"""Spreads pure work over the cores."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

DEEPEST_RECURSION = 4000
_work: Callable[[int], Any] | None = None  # inherited by forked workers, so it need not be picklable


def worker_count() -> int:
    asked = os.environ.get("HARNESSCHECK_WORKERS", "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    can_fork = hasattr(os, "fork")
    return 1 if not can_fork else int(asked) if asked.isdigit() else min(cores, 16)


@contextmanager
def analysing() -> Iterator[None]:
    """Allows for deep syntax, and pauses the cycle collector, which would scan millions of live values in vain.

    Each verb of the API is decorated with it, so that its values are garbage by the time that the collector resumes.
    """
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
    if workers < 2:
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
        with _forking():
            results = pool.map(_run, range(len(items)), chunksize=1 + len(items) // (workers * 32))
        yield from results
    except BrokenProcessPool:
        return
    finally:
        pool.shutdown(cancel_futures=True)


def from_both_ends(
    work: Callable[[Item], Result], items: Sequence[Item], first: Callable[[], list[Result]] = list, *, forks: bool
) -> list[Result]:
    """This process does `first` and then works from the front, and a fork works from the back, until they meet.

    Neighbouring items then share what their process has already worked out. If the fork dies, its items are done here.
    """
    if not (forks and items):
        return [*first(), *map(work, items)]
    import multiprocessing

    context = multiprocessing.get_context("fork")
    unclaimed = context.Semaphore(len(items))
    answers, sender = context.Pipe(duplex=False)

    def claimed(queue: Iterable[Item]) -> list[Result]:
        return [work(item) for item in takewhile(lambda _: unclaimed.acquire(block=False), queue)]

    def help_out() -> None:
        _die_on_ctrl_c()
        sender.send(claimed(reversed(items))[::-1])

    fork = context.Process(target=help_out)
    try:
        with _forking(), sender:
            fork.start()
        own, front = first(), claimed(items)
        try:
            return [*own, *front, *answers.recv()]
        except EOFError:
            return [*own, *front, *map(work, items[len(front) :])]
    finally:
        fork.kill()
        fork.join()
        answers.close()


@contextmanager
def _forking() -> Iterator[None]:
    """Python drops a Ctrl-C that arrives during a fork, so this holds it back until afterwards."""
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _die_on_ctrl_c() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # at once, and without a traceback
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGINT])


def _start_worker(work: Callable[[int], Any]) -> None:
    global _work
    _work = work
    _die_on_ctrl_c()


def _run(number: int) -> Any:
    assert _work
    return _work(number)
