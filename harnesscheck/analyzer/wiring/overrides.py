"""The literals that stand where a setting of the same name is at hand."""

from collections.abc import Iterator
from typing import NamedTuple

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.flow.configuration import declaration_of, default_of, draws, is_option
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.spelling import spell
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.settings import (
    SEEDERS,
    is_consequential,
    is_telling,
    selects_items,
    varies_by_call,
)
from harnesscheck.analyzer.vocabulary.words import last_word
from harnesscheck.analyzer.wiring.disowned import is_disowned
from harnesscheck.analyzer.wiring.inertness import idle_uses
from harnesscheck.analyzer.wiring.labels import only_labels, unapplied


class Override(NamedTuple):
    name: str
    literal: Value
    declaration: Value  # the parameter, field or flag
    call: Value | None = None  # where a constant is passed, since its name has only the line of its first use


@once
def overrides(program: Program) -> list[Override]:
    found = []
    names = set(filter(is_consequential, program.names("label")))
    for scope in program.scopes_with("label", *names) if names else ():
        for user in (each for each in (*scope.find("call"), *scope.find("dict")) if not names.isdisjoint(each.labels)):
            for name, literal in user.keywords.items():
                if name in names and _is_chosen(literal, name) and not is_logging(user):
                    declaration = (
                        _unused(program, user, name)
                        or _default_copied(program, user, name)
                        or _passed_beside(program, user, name)
                    )
                    if declaration and not is_disowned(program, declaration, literal):
                        found.append(Override(name, literal, declaration))
    return [*found, *_overwritten(program), *_fixed_seeds(program), *_defaults_used(program)]


def _overwritten(program: Program) -> Iterator[Override]:
    """A parameter that is given a literal before anything has looked at it."""
    names = set(filter(is_consequential, program.names("param"))).intersection(program.names("bind"))
    for bind in program.find("bind", *names) if names else ():
        for own in bind.scope.find("param", bind.name) if _is_chosen(bind.args[0], bind.name) else ():
            if not own.users and bind.users and not is_disowned(program, own, bind):
                yield Override(bind.name, bind.args[0], own)


def _fixed_seeds(program: Program) -> Iterator[Override]:
    for call in program.find("call", *SEEDERS):
        for literal in (each for each in call.positional[:1] if _is_chosen(each, "seed")):
            if (own := unapplied(program, call.scope, "seed")) and not is_disowned(program, own, literal):
                yield Override("seed", literal, own)


def _defaults_used(program: Program) -> Iterator[Override]:
    """A function passes on the constant that is its option's default, in place of the option."""
    for own in program.find("param", *filter(is_consequential, program.names("param"))):
        default = own.default
        if default and default.op in ("name", "bind") and default.name.isupper() and only_labels(own):
            calls = (user for each in own.scope.find("name", default.name) for user in each.users if user.op == "call")
            for call in (each for each in calls if not is_logging(each)):
                constant = next(each for each in call.args if each.name == default.name)
                yield Override(own.name, constant, own, call)


def _is_chosen(literal: Value, name: str) -> bool:
    """None and "" leave the choice open, and under a test of the setting a literal is one of its cases."""
    if literal.op != "const" or literal.const in (None, ""):
        return False
    tests = (each.test for each in literal.conditions if each.test and each.kind in ("if", "unless"))
    return not any(each.name == name for test in tests for each in (test, *test.args))


def _unused(program: Program, user: Value, name: str) -> Value | None:
    """An option of the function, or of its object, that has no effect anywhere."""
    function, links = user.scope, program.links
    own = function.find("param", name)
    if own and not (own[0].default or _is_number(user.keywords[name])):
        return None
    is_private = function.name.startswith("_") and function.name != "__init__"
    if own and is_private and not any(name in links.arguments(link) for link in links.incoming(function)):
        return None
    if not own and function.owner and function.parameters and function.parameters[0].is_self:
        stored = declaration_of(program, function.parameters[0], name)
        own = [stored] if stored else []
    idle = (each for each in own if idle_uses(program, each) is not None)
    return next(idle, None) or (unapplied(program, function, name) if user.op == "call" else None)


def _passed_beside(program: Program, user: Value, name: str) -> Value | None:
    """The setting, where the same call is made with it too. A second split or temperature is chosen on purpose."""
    is_candidate = user.op == "call" and is_telling(name) and last_word(name) not in ("split", "temperature", "model")
    for other in user.scope.module.find("call", user.name) if is_candidate else ():
        source = other.keywords[name] if other.labels == user.labels else None
        if source and source.op != "const":
            pairs = list(zip(user.args, other.args, strict=True))
            same = [mine for mine, theirs in pairs if spell(mine) == spell(theirs)]
            holders = {spell(draw.holder) for each in same for draw in draws(each)}
            is_configured = any(each.key == name and spell(each.holder) in holders for each in draws(source))
            is_repeat = other.scope is user.scope and selects_items(name) and len(same) == len(pairs) - 1
            if (is_repeat or (is_configured and len(same) >= len(pairs) - 2)) and is_option(program, source):
                return source
    return None


def _is_number(literal: Value) -> bool:
    return type(literal.const) in (int, float)


def _default_copied(program: Program, user: Value, name: str) -> Value | None:
    """A setting whose default is typed out again, beside others that are taken from the same configuration."""
    holders = [draw.holder for label, each in user.keywords.items() for draw in draws(each) if draw.key == label]
    if len(holders) < 2 or varies_by_call(name):
        return None
    declaration = declaration_of(program, holders[0], name)
    default = default_of(declaration) if declaration else None
    literal = user.keywords[name].const
    # A zero, a one or a switch is as likely to be chosen afresh as copied.
    is_copy = default and default.op == "const" and default.const == literal and literal not in (0, 1)
    derives_another = declaration and declaration.scope.name == user.name  # a configuration with its own choices
    return declaration if is_copy and not (derives_another or _is_one_case(user, name)) else None


def _is_one_case(user: Value, name: str) -> bool:
    """Whether the module tests for this value, or gives the keyword others, as in one call for each split."""
    module, literal = user.scope.module, user.keywords[name]
    mentions = module.find("const", literal.name) if literal.name else []
    others = (each.keywords.get(name) for each in module.find(user.op, user.name))
    is_tested = any(each.op == "compare" for text in mentions for each in text.users)
    return is_tested or any(each and each.op == "const" and each.const != literal.const for each in others)
