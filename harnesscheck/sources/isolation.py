"""Runs a native parser where its crashing, or taking for ever, costs only one file."""

import faulthandler
import multiprocessing
import os
import signal
from collections.abc import Callable
from multiprocessing.connection import Connection

from harnesscheck.types.errors import UnreadableError

LONGEST_PARSE = 60  # seconds


def apart(rewrite: Callable[[str], str | None], text: str) -> str | None:
    if not hasattr(os, "fork"):
        return rewrite(text)
    context = multiprocessing.get_context("fork")
    answers, sender = context.Pipe(duplex=False)
    child = context.Process(target=_answer, args=(rewrite, text, sender))
    with answers:
        with sender:
            child.start()
        try:
            rewritten: str | None = answers.recv()
        except EOFError as error:
            raise UnreadableError("newer syntax that is nested too deeply to analyse") from error
        finally:
            child.join()
    return rewritten


def _answer(rewrite: Callable[[str], str | None], text: str, sender: Connection) -> None:
    faulthandler.disable()
    for number in (signal.SIGINT, signal.SIGALRM):
        signal.signal(number, signal.SIG_DFL)
    signal.alarm(LONGEST_PARSE)
    try:
        sender.send(rewrite(text))
    except RecursionError:
        return
