"""The literals that stand where a setting of the same name is at hand."""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.flow.configuration import declaration_of, default_of, draws
from harnesscheck.analyzer.flow.settings import flags
from harnesscheck.analyzer.flow.siblings import exclusive
from harnesscheck.analyzer.program import Program, once, once_each
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.analyzer.values import Module, Scope, Value
from harnesscheck.analyzer.vocabulary.settings import (
    EVALUATES,
    SEEDERS,
    defines_run,
    is_telling,
    selects_items,
    shapes_results,
)
from harnesscheck.analyzer.vocabulary.words import last_word, words
from harnesscheck.analyzer.wiring.arguments import is_alike, is_within_reach, turns_on
from harnesscheck.analyzer.wiring.disowned import is_disowned
from harnesscheck.analyzer.wiring.exposure import answers_to_interface
from harnesscheck.analyzer.wiring.inertness import idle_uses
from harnesscheck.analyzer.wiring.unread import flag_ends


class Override(NamedTuple):
    name: str
    literal: Value
    declaration: Value  # the parameter, field or flag


@once
def overrides(program: Program) -> list[Override]:
    found = {each.literal: each for each in (*_keywords(program), *_positionals(program), *_fixed_seeds(program))}
    return [each for each in found.values() if not is_disowned(program, each.name, each.declaration, each.literal)]


def _keywords(program: Program) -> Iterator[Override]:
    names = set(filter(shapes_results, program.names("label")))
    for scope in program.scopes_with("label", *names) if names else ():
        for user in (each for each in (*scope.find("call"), *scope.find("dict")) if not names.isdisjoint(each.labels)):
            for name, literal in user.keywords.items():
                if name in names and _is_chosen(literal, name) and not is_logging(user):
                    declaration = _default_copied(program, user, name) if is_telling(name) else None
                    if not declaration and user.op == "call":
                        passing = _passing(program, (scope.module, user.name, name))
                        siblings = {each: given for each, given in passing.items() if is_alike(each, user)}
                        declaration = _displaced(program, user, name, literal, siblings)
                    if declaration:
                        yield Override(name, literal, declaration)


@once_each
def _passing(program: Program, key: tuple[Module, str, str]) -> dict[Value, Value]:
    """A module's calls of one name that give a keyword something other than a literal, with what they give."""
    module, called, keyword = key
    given = ((call, each) for call in module.find("call", called) for each in call.labelled(keyword))
    return {call: each for call, each in given if each.op != "const"}


def _positionals(program: Program) -> Iterator[Override]:
    links, names = program.links, set(filter(defines_run, program.names("param")))
    for parameter in program.find("param", *names) if names else ():
        name = parameter.name
        calls = (each for each in links.incoming(parameter.scope) if each.direct)
        given = {link.call: each for link in calls if (each := links.arguments(link).get(name))}
        for call, literal in given.items():
            if _is_chosen(literal, name) and (declaration := _displaced(program, call, name, literal, given)):
                yield Override(name, literal, declaration)


def _fixed_seeds(program: Program) -> Iterator[Override]:
    for call in program.find("call", *SEEDERS):
        for literal in (each for each in call.positional[:1] if _is_chosen(each, "seed")):
            if declaration := _displaced(program, call, "seed", literal, {}):
                yield Override("seed", literal, declaration)


def _displaced(program: Program, call: Value, name: str, literal: Value, siblings: dict[Value, Value]) -> Value | None:
    """The setting that the literal stands in for. `siblings` are calls of the same function, with what they give."""
    declaration = _declared(program, call.scope, name)
    passed = {other: each for other, each in siblings.items() if each.op != "const" and name_of(each.bare) == name}
    if not (declaration or passed) or turns_on(call, {name}):
        return None
    choices = declaration.keywords.get("choices") if declaration else None
    if choices and choices.op in ("list", "tuple") and len(choices.args) == 1:
        return None
    if declaration and (_is_idle(program, declaration, name) or _is_repeated(declaration, call, name, literal)):
        return declaration
    for other, setting in passed.items() if defines_run(name) or is_telling(name) else ():
        if is_within_reach(program, setting, call) and _should_agree(call, other, name):
            return setting
    return None


def _declared(program: Program, scope: Scope, name: str) -> Value | None:
    """The setting of that name which the function has: a parameter, a flag, a field, or an option of its object."""
    if own := scope.find("param", name):
        return own[0]
    if not defines_run(name):
        return None
    holders = [each.args[0] for each in scope.find("attr", name)[:1]] + [
        each for each in scope.parameters if each.is_self
    ]
    declared = (declaration_of(program, each, name) for each in holders)
    parsed = (each.declaration for each in flags(program) if each.dest == name and each.declaration.scope is scope)
    return next(filter(None, chain(declared, parsed)), None)


def _is_idle(program: Program, declaration: Value, name: str) -> bool:
    """Whether the setting has no effect anywhere. A helper may keep a leftover, and a method may have to fit a base."""
    function = declaration.scope
    if declaration.op != "param":
        return any(flag_ends(program, each) is not None for each in flags(program) if each.declaration is declaration)
    if not defines_run(name) and function.name.startswith("_"):
        return False
    is_demanded = not declaration.default and answers_to_interface(program, function)
    return not is_demanded and idle_uses(program, declaration) is not None


def _is_repeated(declaration: Value, call: Value, name: str, literal: Value) -> bool:
    """Whether the literal is the setting's default typed out again, or a dataset where one is chosen already."""
    default = default_of(declaration)
    is_copy = default is not None and default.op == "const" and default.const == literal.const
    is_a_limit = isinstance(literal.const, int) and last_word(name) != "seed"  # each stage may have its own
    return (
        (is_copy or name == "dataset") and defines_run(name) and not (is_a_limit or _is_one_case(call, name, literal))
    )


def _should_agree(call: Value, other: Value, name: str) -> bool:
    """A second model or split may be chosen on purpose, and what two calls alone differ in is what they compare."""
    if exclusive(call, other):
        return False
    pairs = zip(call.args, other.args, strict=False)
    # Where this call has the chosen items and the other does not, the fault is the other's.
    differing = sum(spell(mine) != spell(theirs) and not selects_items(name_of(mine)) for mine, theirs in pairs)
    if last_word(name) in ("dataset", "seed"):
        return True
    if last_word(name) == "split" and differing > 1 and EVALUATES.intersection(words(call.name)):
        return True
    return differing > 1 and _are_compared(call, other)


def _are_compared(call: Value, other: Value) -> bool:
    operations = (*call.scope.find("binary", "-"), *call.scope.find("compare"))
    sides = ([set(side.ancestors()) for side in each.args] for each in operations)
    return any((call in left and other in right) or (call in right and other in left) for left, right in sides)


def _is_chosen(literal: Value, name: str) -> bool:
    """None and "" leave the choice open, and under a test of the setting a literal is one of its cases."""
    if literal.op != "const" or literal.const in (None, ""):
        return False
    tests = (each.test for each in literal.conditions if each.test and each.kind in ("if", "unless"))
    return not any(each.name == name for test in tests for each in (test, *test.args))


def _default_copied(program: Program, user: Value, name: str) -> Value | None:
    """A setting whose default is typed out again, beside others that are taken from the same configuration."""
    holders = [draw.holder for label, each in user.keywords.items() for draw in draws(each) if draw.key == label]
    if len(holders) < 2:
        return None
    declaration = declaration_of(program, holders[0], name)
    default = default_of(declaration) if declaration else None
    literal = user.keywords[name].const
    # A zero, a one or a switch is as likely to be chosen afresh as copied.
    is_copy = default and default.op == "const" and default.const == literal and literal not in (0, 1)
    derives_another = declaration and declaration.scope.name == user.name  # a configuration with its own choices
    return declaration if is_copy and not (derives_another or _is_one_case(user, name, user.keywords[name])) else None


def _is_one_case(user: Value, name: str, literal: Value) -> bool:
    """Whether the module tests for this value, or gives the keyword others, as in one call for each split."""
    module = user.scope.module
    mentions = module.find("const", literal.name) if literal.name else []
    others = (each.keywords.get(name) for each in module.find(user.op, user.name))
    is_tested = any(each.op == "compare" for text in mentions for each in text.users)
    return is_tested or any(each and each.op == "const" and each.const != literal.const for each in others)
