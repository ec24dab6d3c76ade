"""A progress bar on standard error, for a person who has been waiting."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 0.5  # seconds before the bar appears
_REDRAW = 0.1


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """Gives the `progress` argument of the API: a function of the stage, the steps done and their total."""
    if not sys.stderr.isatty():
        yield None
        return
    due = time.monotonic() + _PATIENCE
    bar: Progress | None = None

    def advance(stage: str, done: int, total: int) -> None:
        nonlocal bar, due
        if time.monotonic() < due:
            return
        bar = bar or cleanup.enter_context(_new_bar())
        bar.update(bar.task_ids[0], description=stage, completed=done, total=total, refresh=True)
        due = time.monotonic() + _REDRAW

    with ExitStack() as cleanup:
        yield advance


def _new_bar() -> "Progress":
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn()
    # No refresh thread: the analysis forks its workers.
    bar = Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)
    bar.add_task("")
    return bar
