"""Paths, variables and flags that a consumer asks for under one name, and its producer offers under another."""

from collections.abc import Iterator
from posixpath import basename, dirname

from harnesscheck.analyzer.effects import processes
from harnesscheck.analyzer.entries import command_line, started_script
from harnesscheck.analyzer.flow.fields import entries_of
from harnesscheck.analyzer.flow.files import Access, accesses
from harnesscheck.analyzer.flow.settings import flags, variable_uses
from harnesscheck.analyzer.flow.texts import HOLE, texts
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.exchanges import is_shipped
from harnesscheck.analyzer.roles.handoffs import Mismatch
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.verdicts import is_check
from harnesscheck.analyzer.vocabulary.handoffs import is_akin, is_respelling


def variable_mismatches(program: Program) -> Iterator[Mismatch]:
    """A variable that is set and never read, beside a like one that is read and never set."""
    uses = variable_uses(program)
    given = {process: _environment(program, process) for process in processes(program) if "env" in process.labels}
    offers = {use.name: use.value for use in uses if use.writes}
    offers |= {name: value for each in given.values() for name, value in each.items()}
    read = {use.name for use in uses if not use.writes}
    unread = [name for name in offers if name not in read]
    for use in (use for use in uses if unread and use.name not in offers):
        # A script's own launcher need only give a like name. Any other variable may be meant for a library.
        handed = (
            name
            for process, names in given.items()
            for name in names
            if name in unread and is_akin(name, use.name)
            if started_script(program, process) is use.value.scope.module.top
        )
        if offered := next((name for name in unread if is_respelling(name, use.name)), None) or next(handed, None):
            yield Mismatch(use.value, use.name, offered, offers[offered].at(f"sets `{offered}`"), "")


def _environment(program: Program, process: Value) -> dict[str, Value]:
    entries, _ = entries_of(program, process.keywords["env"])
    own = {use.name: use.value for use in variable_uses(program) if use.writes and use.value.scope is process.scope}
    return own | {name: step.value for name, step in entries}


def flag_mismatches(program: Program) -> Iterator[Mismatch]:
    """A flag that a started script is given and does not declare, beside a respelling that it does."""
    for process in processes(program):
        line = command_line(program, process)
        script = started_script(program, process) if any(word.startswith("--") for word in line) else None
        own = (flag for flag in flags(program) if script and flag.declaration.scope.module is script.module)
        declared = {spelling: flag.declaration for flag in own for spelling in flag.spellings}
        given = {word.partition("=")[0] for word in line if word.startswith("--") and HOLE not in word}
        for word in sorted(given):
            if not any(each.startswith(word) for each in declared):  # argparse takes any prefix
                for twin in [each for each in declared if each not in given and is_respelling(each, word)][:1]:
                    yield Mismatch(declared[twin], twin, word, process.at(f"passes `{word}`"), "")


def path_mismatches(program: Program) -> Iterator[Mismatch]:
    """A checker reads one exact path, and that file is only ever written in folders below it."""
    by_name: dict[str, list[Access]] = {}
    for access in accesses(program):
        by_name.setdefault(basename(access.file), []).append(access)
    for reader in (each for each in accesses(program) if each.mode == "reads" and dirname(each.file)):
        if HOLE in reader.file or not is_check(reader.site.scope) or is_shipped(program, reader.file):
            continue
        others = [each for each in by_name[basename(reader.file)] if each.file != reader.file or each.mode == "writes"]
        if others and all(_writes_below(program, each, dirname(reader.file)) for each in others):
            yield Mismatch(reader.site, reader.file, others[0].file, others[0].site.at(f"writes {others[0].file}"), "")


def _writes_below(program: Program, access: Access, folder: str) -> bool:
    """The writer spells the folder itself. A helper that hands one over may have walked up from it."""
    parts = list(access.path.ancestors())
    is_typed = any(each.op == "const" and basename(folder) in each.name.split("/") for each in parts)
    if (
        access.mode != "writes"
        or not is_typed
        or any(each.op == "call" and program.links.outgoing(each) for each in parts)
    ):
        return False
    return all(dirname(each.lstrip("/")).startswith(f"{folder}/") for each in texts(program, access.path, access.calls))
