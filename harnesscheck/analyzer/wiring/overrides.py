"""The literals that stand where a setting of the same name is at hand."""

from typing import NamedTuple

from harnesscheck.analyzer.effects import is_logging
from harnesscheck.analyzer.flow.configuration import declaration_of, default_of, draws
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.settings import is_telling
from harnesscheck.analyzer.wiring.disowned import is_disowned


class Override(NamedTuple):
    name: str
    literal: Value
    declaration: Value  # the parameter, field or flag


@once
def overrides(program: Program) -> list[Override]:
    found = []
    names = set(filter(is_telling, program.names("label")))
    for scope in program.scopes_with("label", *names) if names else ():
        for user in (each for each in (*scope.find("call"), *scope.find("dict")) if not names.isdisjoint(each.labels)):
            for name, literal in user.keywords.items():
                if name in names and _is_chosen(literal, name) and not is_logging(user):
                    declaration = _default_copied(program, user, name)
                    if declaration and not is_disowned(program, name, declaration, literal):
                        found.append(Override(name, literal, declaration))
    return found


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
    return declaration if is_copy and not (derives_another or _is_one_case(user, name)) else None


def _is_one_case(user: Value, name: str) -> bool:
    """Whether the module tests for this value, or gives the keyword others, as in one call for each split."""
    module, literal = user.scope.module, user.keywords[name]
    mentions = module.find("const", literal.name) if literal.name else []
    others = (each.keywords.get(name) for each in module.find(user.op, user.name))
    is_tested = any(each.op == "compare" for text in mentions for each in text.users)
    return is_tested or any(each and each.op == "const" and each.const != literal.const for each in others)
