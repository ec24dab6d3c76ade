"""A setting reaches one call and not its sibling."""

from collections.abc import Iterator
from dataclasses import replace

from harnesscheck.analyzer.flow.configuration import Draw, also_holds, draws, settings_at
from harnesscheck.analyzer.link.calls import Link
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import spell
from harnesscheck.analyzer.values import Value
from harnesscheck.analyzer.vocabulary.settings import CONSEQUENTIAL, INCIDENTAL
from harnesscheck.analyzer.vocabulary.words import mentions
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, limit


@rule("unforwarded-setting")
def unforwarded_setting(program: Program) -> Iterator[Finding]:
    """A setting reaches one call and not its sibling."""
    links = program.links
    names = [
        name for name in program.names("param") if mentions(name, CONSEQUENTIAL) and not mentions(name, INCIDENTAL)
    ]
    for parameter in program.find("param", *names) if names else ():
        name = parameter.name
        calls = [link for link in links.incoming(parameter.scope) if link.direct] if parameter.default else []
        given = {link: links.arguments(link) for link in calls}
        passing = [(link, draw) for link in calls if name in given[link] for draw in draws(given[link][name])]
        passing = [(link, draw) for link, draw in passing if settings_at(program, (draw.holder, draw.key))]
        omitting = [
            link
            for link in calls
            if not {name, "**"} & given[link].keys() and any(_alike(program, link, *each) for each in passing)
        ]
        if omitting:
            yield _report(program, parameter, omitting, passing)


def _alike(program: Program, link: Link, sibling: Link, draw: Draw) -> bool:
    theirs = program.links.arguments(sibling)
    shared = [
        mine
        for name, argument in program.links.arguments(link).items()
        for mine in draws(argument)
        if name in theirs and mine.key in [each.key for each in draws(theirs[name])]
    ]
    return len(shared) > 1 and any(also_holds(program, each.holder, draw) for each in shared)


def _report(program: Program, parameter: Value, omitting: list[Link], passing: list[tuple[Link, Draw]]) -> Finding:
    name, draw = parameter.name, passing[0][1]
    finding = limit(
        f"`{omitting[0].call.name}` gets `{name}` from `{spell(draw.holder)}` in some calls and its default in others",
        *(link.call.at(f"does not pass `{name}`") for link in omitting),
        *(each.read.at("passes it") for _, each in passing[:5]),
        parameter.at("the default that is used instead"),
        withhold=f"that their results are comparable when `{draw.key}` is set",
    )
    return replace(finding, subjects=(draw.key, *sorted(settings_at(program, (draw.holder, draw.key)) - {draw.key})))
