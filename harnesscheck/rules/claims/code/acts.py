"""reads, writes and calls."""

from harnesscheck.analyzer.claims.actions import Action, acting_on, calling
from harnesscheck.analyzer.claims.reach import Reach, reach_of, unresolved
from harnesscheck.analyzer.claims.symbols import symbol
from harnesscheck.analyzer.claims.unread import call_into_unread, is_imported
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.values import Value
from harnesscheck.rules.claims.rulings import not_in_source, supported, undetermined
from harnesscheck.sources.claims import Form, Text
from harnesscheck.types.claims import Ruling


class Acts(Form):
    """The function, class or file `by` does this to `what` on some path, itself or through what it calls."""

    by: Text
    what: Text


def reads(program: Program, claim: Acts) -> Ruling:
    return _ruling(program, claim, "reads")


def writes(program: Program, claim: Acts) -> Ruling:
    return _ruling(program, claim, "writes")


def calls(program: Program, claim: Acts) -> Ruling:
    return _ruling(program, claim, "calls")


def witnesses(program: Program, claim: Acts, verb: str) -> list[Value]:
    """Each place that makes the claim true, nearest first."""
    reach, action = reach_of(program, symbol(program, claim.by)), _action(program, claim, verb)
    found = [
        site
        for site in action.sites
        if site in reach and any(each in reach for each in action.stored_by.get(site, [site]))
    ]
    found += [call for helper, call in action.helpers.items() if helper in reach.roots]
    return sorted(dict.fromkeys(found), key=lambda site: len(reach.way_to(site.scope)))


def _action(program: Program, claim: Acts, verb: str) -> Action:
    return calling(program, claim.what) if verb == "calls" else acting_on(program, claim.what, (verb,))


def _ruling(program: Program, claim: Acts, verb: str) -> Ruling:
    actor = symbol(program, claim.by)
    reach, does = reach_of(program, actor), f"{verb} `{claim.what}`"
    if found := witnesses(program, claim, verb):
        return supported(f"`{claim.by}` {does}", *reach.way_to(found[0].scope), found[0].at(does))
    action, nothing = _action(program, claim, verb), f"nothing that `{claim.by}` is known to run {does}"
    if doubt := _doubt(program, reach, action):
        return undetermined(f"{nothing}, but {doubt[1]}", doubt[0].at(doubt[1]))
    left_open = [
        site.at(why) if site in reach else unresolved(reach.loose_way_to([site.scope]) or site)
        for site, why in action.left_open.items()
        if site in reach or reach.might_run(site.scope)
    ]
    left_open += [unresolved(reach.foreign_call)] if reach.foreign_call else []
    if unread := call_into_unread(program, reach.calls()):
        left_open.append(unread[0].at(f"this may run code in `{unread[1]}`, which could not be read"))
    elsewhere = [site.at(f"`{site.scope.id}` does") for site in action.sites[:2]]
    return not_in_source(f"nothing that `{claim.by}` runs {does}", (actor.at("from here"), *elsewhere), left_open)


def _doubt(program: Program, reach: Reach, action: Action) -> tuple[Value, str] | None:
    if unclear := next(((site, why) for site, why in action.unclear.items() if site in reach), None):
        return unclear
    if step := reach.loose_way_to(site.scope for site in (*action.sites, *action.unclear)):
        return step, unresolved(step).note
    if action.function and reach.runs_anything:
        return reach.runs_anything, unresolved(reach.runs_anything).note
    if (unread := call_into_unread(program, reach.calls())) and is_imported(unread[1], reach.via):
        return unread[0], f"this may run code in `{unread[1]}`, which could not be read"
    return None
