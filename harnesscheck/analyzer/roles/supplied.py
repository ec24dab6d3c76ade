"""Scores that come from outside the harness, and the files that a candidate is allowed to change."""

from collections.abc import Iterator

from msgspec import Struct

from harnesscheck.analyzer.flow.settings import flag_reads, flags
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import name_of
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary import handoffs as vocabulary
from harnesscheck.analyzer.vocabulary.scores import is_score_name
from harnesscheck.analyzer.vocabulary.words import mentions


class Supplied(Struct, frozen=True, eq=False):
    reads: list[Value]
    declaration: Value
    source: str  # in words: "`--score` on the command line"
    subject: str


def supplied_scores(program: Program) -> Iterator[Supplied]:
    """From a command line, a request or an agent's tool call."""
    for flag in (flag for flag in flags(program) if _is_measurement(flag.dest)):
        reads = [read for each, read in flag_reads(program) if each is flag]
        yield Supplied(reads, flag.declaration, f"`{flag.spellings[0]}` on the command line", flag.id)
    for bind in (bind for scope in program.scopes_with("attr", "argv") for bind in scope.find("bind")):
        is_number = _is_measurement(bind.name) and bind.bare.op == "call" and bind.bare.name == "float"
        if is_number and any(each.op == "attr" and each.name == "argv" for each in bind.ancestors()):
            yield Supplied([bind], bind, f"`{bind.name}` on the command line", bind.scope.id)
    for function in (scope for scope in program.scopes if scope.decorators and scope.decorated(*vocabulary.EXPOSING)):
        for each in function.parameters:
            if _is_measurement(each.name):
                yield Supplied([each], each, f"`{each.name}` from whoever calls `{function.name}`", function.id)


def _is_measurement(name: str) -> bool:
    return is_score_name(name) and not mentions(name, vocabulary.BAR)


def editable_paths(program: Program) -> Iterator[tuple[Value, Value]]:
    """Each constant that lists what a candidate may change, with each of its entries."""
    names = [name for name in program.names("bind") if name.isupper() and _may_list_editable(name)]
    for constant in program.find("bind", *names) if names else ():
        if not _is_about_edits(program, constant):
            continue
        listed = (each for each in constant.ancestors() if each.op in ("list", "tuple", "set"))
        yield from ((constant, entry) for each in listed for entry in each.args if entry.op == "const" and entry.name)


def _may_list_editable(name: str) -> bool:
    allows = mentions(name, vocabulary.ALLOWING | vocabulary.EDITABLE)
    return allows and not mentions(name, frozenset({"non", "not", "no"}))


def _is_about_edits(program: Program, constant: Value) -> bool:
    """By its own name, or by that of the paths which are looked up in it."""
    if mentions(constant.name, vocabulary.EDITABLE | vocabulary.EDITOR):
        return True
    uses = (use for read in program.links.readers(constant) for use in read.users)
    return any(mentions(name_of(each), vocabulary.EDITED) for use in uses for each in use.ancestors())
