"""Held-out task ids that a candidate's code or prompts name."""

import re
from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.results.library import own_files, read
from harnesscheck.analyzer.results.splits import Split, divided_data
from harnesscheck.analyzer.roles.held_out import is_declared
from harnesscheck.analyzer.values import Module, Value
from harnesscheck.analyzer.vocabulary.splits import CANDIDATE, EVALUATES, PROMPT_FILE
from harnesscheck.analyzer.vocabulary.words import mentions
from harnesscheck.types.findings import Evidence

_ID = re.compile(r"[A-Za-z0-9]+(?:[-_/]+[A-Za-z0-9]+)+")


class NamedTask(Struct, frozen=True):
    id: str
    named: Evidence
    listed: Evidence


def named_tasks(program: Program) -> Iterator[NamedTask]:
    """The first in each file."""
    modules = [module for module in program.modules if _is_candidate(program, module.path, module.path, CANDIDATE)]
    texts = own_files(program, ".md", ".txt")
    prompts = [path for path in texts if _is_candidate(program, path, path.rpartition("/")[2], PROMPT_FILE)]
    held_out = _held_out_ids(program) if modules or prompts else {}
    if not held_out:
        return
    for mentions_in_file in (*map(_in_code, modules), *(_in_prompt(program, path) for path in prompts)):
        for task, named in mentions_in_file:
            if split := held_out.get(task):
                yield NamedTask(task, named, split.at(program, split.ids[task], f"in the {split.name} split"))
                break


def _is_candidate(program: Program, path: str, name: str, vocabulary: frozenset[str]) -> bool:
    return is_declared(path, program.roles.agent_visible) or (
        mentions(name, vocabulary) and not mentions(path, EVALUATES)
    )


def _held_out_ids(program: Program) -> dict[str, Split]:
    splits = [split for family in divided_data(program) for split in family]
    seen = {task for split in splits if split.role != "test" for task in split.ids}
    return {task: split for split in splits for task in split.ids if task not in seen and _is_distinctive(task)}


def _is_distinctive(task: str) -> bool:
    """Unlike a pair of words or of numbers, which a prompt can have by chance."""
    return bool(re.search("[A-Za-z]", task) and re.search(r"\d|[-_/].+[-_/]", task))


def _in_code(module: Module) -> Iterator[tuple[str, Evidence]]:
    for scope in module.scopes:
        for text in scope.find("const"):
            if isinstance(text.const, str) and (" " in text.const or _is_tested(text)):
                yield from ((task, text.at("names it")) for task in _ID.findall(text.const))


def _is_tested(text: Value) -> bool:
    holders = [text, *(user for user in text.users if user.op in ("tuple", "list", "set"))]
    return any(user.op == "compare" or user.name == "startswith" for each in holders for user in each.users)


def _in_prompt(program: Program, path: str) -> Iterator[tuple[str, Evidence]]:
    for number, line in enumerate(read(program, path, str.splitlines) or (), 1):
        yield from ((task, Evidence(path, number, number, "names it")) for task in _ID.findall(line))
