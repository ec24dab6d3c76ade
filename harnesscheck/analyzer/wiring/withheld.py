"""The calls that leave out a setting which the caller has, with no other call to show that it belongs."""

from collections import Counter
from collections.abc import Iterator

from harnesscheck.analyzer.flow.configuration import Draw, copied_from, declaration_of, default_of, draws, is_setting
from harnesscheck.analyzer.flow.settings import flags
from harnesscheck.analyzer.flow.siblings import exclusive
from harnesscheck.analyzer.link.calls import Link
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.shipped_settings import settings_files
from harnesscheck.analyzer.spelling import name_of, place, spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.analyzer.vocabulary.roles import CONFIG
from harnesscheck.analyzer.vocabulary.settings import is_consequential, is_incidental, is_telling, varies_by_call
from harnesscheck.analyzer.vocabulary.words import mentions
from harnesscheck.analyzer.wiring.arguments import (
    RUNNERS,
    Omission,
    called_name,
    given_by,
    is_counterpart,
    is_retry,
    is_wrapper,
    left_to_default,
    names_taken,
    omitting,
    parameter_names,
    parameters_in_reach,
    written_link,
)
from harnesscheck.analyzer.wiring.exposure import answers_to_interface
from harnesscheck.analyzer.wiring.inertness import is_unused
from harnesscheck.analyzer.wiring.labels import labelling_reads, only_labels, unapplied

_MOST_LAYERS = 2  # of functions between a flag and the call that could have had it


def withheld(program: Program) -> Iterator[Omission]:
    for find in (_of_labels, _of_flags, _of_holders, _of_own_options):
        yield from (each for each in find(program) if not _is_discarded(each.parameter))


def _of_own_options(program: Program) -> Iterator[Omission]:
    """A function takes an option, and does not hand it to a function that takes the same one."""
    taken = names_taken(program)
    for call in _calls_sharing_a_name(program):
        names = taken.get(called_name(call), set()).difference(call.labels)
        for own in parameters_in_reach(call.scope) if names else ():
            if own.name in names and own not in call.args and _may_be_owed(own, call):
                link = written_link(program, call)
                if link and (parameter := left_to_default(program, link, own.name)):
                    passing = _passing(program, own, link)
                    if _is_owed(program, own, parameter, link, passing):
                        yield Omission(parameter, link, "parameter", own, passing)


def _calls_sharing_a_name(program: Program) -> Iterator[Value]:
    """Chosen from the index: the caller, and something of the name that it calls, have a parameter in common."""
    taken, own = names_taken(program), parameter_names(program)
    for name, callers in program.code.index("call").items():
        is_indirect, names = name in RUNNERS or name == "cls", taken.get(name, set())
        for caller in callers if is_indirect or names else ():
            around = own.get(caller.parent, ()) if caller.parent and caller.parent.kind == "function" else ()
            if is_indirect or not (names.isdisjoint(own.get(caller, ())) and names.isdisjoint(around)):
                yield from caller.find("call", name)


def _may_be_owed(own: Value, call: Value) -> bool:
    """What can be told before the call is resolved."""
    if own.is_self or own.const[0] in "**" or is_incidental(own.name) or _is_discarded(own):
        return False
    is_option = bool(own.default) or is_consequential(own.name)
    is_passed = any(user.op == "call" and called_name(user) == called_name(call) for user in own.users)
    return is_passed or is_telling(own.name) or (is_option and (is_retry(call) or only_labels(own)))


def _is_discarded(parameter: Value) -> bool:
    """`del model` says that the function has no use for it."""
    return bool(parameter.users) and all(user.op in ("unknown", "update") for user in parameter.users)


def _passing(program: Program, own: Value, link: Link) -> dict[Link, Value]:
    calls = (each for each in own.scope.find("call") if called_name(each) == called_name(link.call))
    links = (each for call in calls if (each := written_link(program, call)) and each.callee is link.callee)
    given = {each: given_by(program, each).get(own.name) for each in links}
    return {each: argument for each, argument in given.items() if argument and own in copied_from(argument)}


def _is_owed(program: Program, own: Value, parameter: Value, link: Link, passing: dict[Link, Value]) -> bool:
    """Whether the caller's option is the callee's too, and does not merely share its name."""
    name, caller = own.name, own.scope
    if any(is_counterpart(program, link, each, name) for each in passing):
        return True
    if link.call.scope is not caller and not only_labels(own):
        return False  # the outer function applies it for itself
    if link.callee is caller:
        return is_retry(link.call) or is_telling(name)
    if is_consequential(name):
        is_kept_back = is_telling(name) and not passing and is_wrapper(program, link, own)
        return is_kept_back or (bool(own.default or own.users) and only_labels(own))
    if is_unused(own):
        return _is_declared_alike(own, parameter) and not answers_to_interface(program, caller)
    return bool(own.default and own.default.const is not None) and only_labels(own)


def _is_declared_alike(own: Value, parameter: Value) -> bool:
    mine, theirs = own.default, default_of(parameter)
    return bool(mine and theirs and spell(mine) == spell(theirs)) and own.annotation == parameter.annotation


def _of_holders(program: Program) -> Iterator[Omission]:
    """A call is filled by name from a configuration, which also has a value for a parameter that is left out."""
    declared = {(flag.declaration.scope.module, flag.dest) for flag in flags(program)}
    for title, names in names_taken(program).items():
        telling = sorted(filter(is_telling, names))
        for call in program.find("call", title) if telling else ():
            reads = [each.bare for each in call.args[1:] if each.bare.lookup and name_of(each.bare) in names]
            wanted = [name for name in telling if name not in call.labels] if reads and "**" not in call.labels else []
            is_near = (_reads(call.scope, name) or (call.scope.module, name) in declared for name in wanted)
            is_promising = len(reads) > 1 or (reads and any(is_near))
            if wanted and is_promising and (link := written_link(program, call)):
                yield from _unfilled(program, link, wanted)


def _unfilled(program: Program, link: Link, wanted: list[str]) -> Iterator[Omission]:
    drawn = [draw for label, each in given_by(program, link).items() for draw in draws(each) if draw.key == label]
    is_selection = len(given_by(program, link)) * 3 < len(program.links.signature(link))  # a few of very many
    for where, _ in () if is_selection else Counter(place(each.holder) for each in drawn).most_common(1):
        filled = [each for each in drawn if place(each.holder) == where]
        for name in wanted:
            parameter = left_to_default(program, link, name)
            if parameter and (source := _held(program, link.call, filled, name)):
                yield Omission(parameter, link, "parameter", source, {})


def _held(program: Program, call: Value, filled: list[Draw], name: str) -> Value | None:
    """Where the holder is seen to have the setting, unless the caller applies it for itself."""
    holder = filled[0].holder
    reads = [each for each in _reads(call.scope, name) if place(each.args[0]) == place(holder)]
    for read in reads:
        rivals = (user for user in read.users if user.keywords.get(name) is read and exclusive(user, call))
        if any(filled[0].key in map(name_of, each.args) for each in rivals):  # as the other arm does
            return read if is_setting(program, Draw(holder, name, read)) else None
    if not all(map(only_labels, reads)):
        return None
    if len(filled) < 2:  # enough for a flag that is recorded with all the rest, and that nothing reads by name
        is_recorded = call.scope.module.find("call", "vars") and not program.scopes_with("attr", name)
        return declaration_of(program, holder, name) if is_recorded and name not in program.names("const") else None
    is_holder = holder.is_self or mentions(f"{name_of(holder)} {holder.annotation}", CONFIG)
    if is_holder and (declaration := declaration_of(program, holder, name)):
        return declaration
    keys = {name, *(each.key for each in filled)}
    is_unread = name not in program.names("const") and filled[0].read.op != "attr"
    is_shipped = is_unread and any(keys <= each for each in settings_files(program).values())
    return holder if is_shipped and is_setting(program, filled[0]) else None


def _reads(scope: Scope, name: str) -> list[Value]:
    by_key = (user for text in scope.find("const", name) for user in text.users if user.lookup)
    return [*scope.find("attr", name), *by_key]


def _of_labels(program: Program) -> Iterator[Omission]:
    """A flag, or an option of the object, names the run, and the call that takes it never gets it."""
    dests = {flag.dest for flag in flags(program) if not is_incidental(flag.dest)}
    titles: dict[str, list[str]] = {}
    for title, names in names_taken(program).items():
        for name in (each for each in names if each in dests or is_consequential(each)):
            titles.setdefault(name, []).append(title)
    for name in sorted(titles.keys() & program.names("attr")):
        reading = {scope.module for scope in program.code.index("attr")[name]}
        for scope in (each for each in program.scopes_with("call", *titles[name]) if each.module in reading):
            is_named = labelling_reads(program, (scope.module, name)) and not scope.find("param", name)
            if is_named and (source := unapplied(program, scope, name)):
                for link, parameter in omitting(program, scope, name):
                    yield Omission(parameter, link, "parameter", source, {})


def _of_flags(program: Program) -> Iterator[Omission]:
    """Such a flag is meant for a function further down, which no caller ever gives it to."""
    for flag in (each for each in flags(program) if is_consequential(each.dest) and not varies_by_call(each.dest)):
        name, module = flag.dest, flag.declaration.scope.module
        reads = [flag.parameter] if flag.parameter else labelling_reads(program, (module, name))
        for read in reads[:1] if name in program.names("param") else ():
            source = unapplied(program, read.scope, name)
            for scope in _below(program, read.scope, name) if source else ():
                for link, parameter in omitting(program, scope, name):
                    callers = program.links.incoming(link.callee)
                    if source and all(left_to_default(program, each, name) for each in callers):
                        yield Omission(parameter, link, "parameter", source, {})


def _below(program: Program, top: Scope, name: str) -> list[Scope]:
    found, layer = [], [top]
    for _ in range(_MOST_LAYERS):
        callees = (each for scope in layer for call in scope.find("call") for each in program.links.callees(call))
        layer = [each for each in dict.fromkeys(callees) if not each.find("param", name)]
        found += layer
    return found
