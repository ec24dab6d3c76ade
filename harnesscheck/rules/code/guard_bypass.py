from collections.abc import Iterator
from dataclasses import replace

from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.conjunctions import weaker_verdicts
from harnesscheck.analyzer.roles.precautions import unrestrained_calls, unvalidated_arguments
from harnesscheck.analyzer.roles.resolvers import bypasses, link_tests_after_resolving, resolvers
from harnesscheck.analyzer.roles.screens import unscreened_effects
from harnesscheck.analyzer.spelling import name_of, spell
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, limit


@rule("guard-bypass")
def guard_bypass(program: Program) -> Iterator[Finding]:
    """One path reaches an effect without the guard that its siblings use."""
    for find in (
        _unbounded_joins,
        _resolved_link_tests,
        _unrestrained_calls,
        _unvalidated_arguments,
        _unscreened_effects,
        _weaker_verdicts,
    ):
        yield from find(program)


def _unbounded_joins(program: Program) -> Iterator[Finding]:
    for resolver in resolvers(program):
        if found := list(bypasses(program, resolver)):
            name, root = resolver.function.name, spell(found[0].root)
            places = " and ".join(dict.fromkeys(f"`{each.join.scope.name}`" for each in found[:3]))
            finding = limit(
                f"`{spell(found[0].part)}` can lead out of `{root}` in {places}, where the path skips `{name}`",
                *(each.join.at("joins it to the root directly") for each in found[:4]),
                resolver.test.at(f"`{name}` refuses a path outside the root"),
                found[0].effect.at("uses the path"),
                withhold=f"that every path stays inside `{root}`.",
                holds=f"the paths that go through `{name}` do.",
            )
            yield replace(finding, subjects=(resolver.function.id,))


def _resolved_link_tests(program: Program) -> Iterator[Finding]:
    for resolved, test in link_tests_after_resolving(program).items():
        name, path = test.scope.qualified_name or test.scope.path, spell(test.args[-1])
        yield limit(
            f"`{name}` resolves `{path}` before it looks for a symbolic link, so it never refuses one",
            test.at("is false for a resolved path"),
            resolved.at("follows the link"),
            withhold="that symbolic links are noticed here.",
        )


def _unrestrained_calls(program: Program) -> Iterator[Finding]:
    for each in unrestrained_calls(program):
        setting, effect = spell(each.setting), each.effect.name
        finding = limit(
            f"`{setting}` holds back one call of `{each.parameter.scope.name}`, and another still runs `{effect}`",
            *(call.at(f"does not pass `{each.parameter.name}`") for call in each.calls[:4]),
            each.setting.at("this call passes it"),
            each.effect.at("runs by default"),
            withhold=f"that `{setting}` prevents `{effect}`.",
        )
        yield replace(finding, subjects=(name_of(each.setting),))


def _unvalidated_arguments(program: Program) -> Iterator[Finding]:
    for each in unvalidated_arguments(program):
        guard, helper, caller = each.guard.name, each.helper.name, each.calls[0].scope.name
        finding = limit(
            f"`{caller}` hands `{each.name}` to `{helper}` without the `{guard}` of its siblings",
            *(call.at(f"`{each.name}` is not checked") for call in each.calls[:3]),
            *(check.at(f"`{check.scope.name}` checks it first") for check in each.checks[:2]),
            withhold=f"that `{helper}` only gets a `{each.name}` that has passed `{guard}`.",
        )
        yield replace(finding, subjects=(each.guard.id,))


def _unscreened_effects(program: Program) -> Iterator[Finding]:
    reported = {call for each in unvalidated_arguments(program) for call in each.calls}
    for each in {
        each.effect.scope: each for each in unscreened_effects(program) if each.effect not in reported
    }.values():
        guard, sibling = each.guard.name, each.guard.scope.name
        yield limit(
            f"`{each.effect.scope.name}` acts on `{each.name}` without `{guard}`, which `{sibling}` applies first",
            each.effect.at(f"`{each.name}` has not been through `{guard}`"),
            each.guard.at("the guard"),
            each.sibling.at("the like effect, behind the guard"),
            withhold=f"that every `{each.name}` has passed `{guard}`.",
        )


def _weaker_verdicts(program: Program) -> Iterator[Finding]:
    for each in {each.weak: each for each in weaker_verdicts(program)}.values():
        omitted = spell(each.omitted)
        yield limit(
            f"`{each.field}` requires `{omitted}` on one way out of `{each.weak.scope.name}`, and not on another",
            each.weak.at("passes on this comparison alone"),
            each.strong.at(f"also requires `{omitted}`"),
            withhold=f"that `{each.field}` implies `{omitted}`.",
        )
