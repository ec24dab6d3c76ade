"""The whole program, and the memo that its questions share."""

from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar

from harnesscheck.sources.snapshot import Snapshot

T = TypeVar("T")


class Program:
    def __init__(self, snapshot: Snapshot, *, cache: bool = True) -> None:
        self.snapshot = snapshot
        self.unread: dict[str, str] = {}  # path -> reason; any reader may add to it
        self.answers: dict[object, Any] = {}


def once(question: Callable[[Program], T]) -> Callable[[Program], T]:
    """Answers a whole-program question on first use, and keeps the answer with the program."""

    @wraps(question)
    def ask(program: Program) -> T:
        if question not in program.answers:
            program.answers[question] = question(program)
        answer: T = program.answers[question]
        return answer

    return ask
