"""forwards"""

import re

import msgspec

from harnesscheck.analyzer.claims.reach import callers, loose_callers, reach_of
from harnesscheck.analyzer.claims.symbols import GoneError, parameters, symbol
from harnesscheck.analyzer.flow.origins import SETTINGS, Origin, origins
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.spelling import spell
from harnesscheck.analyzer.values import Scope, Value
from harnesscheck.rules.claims.rulings import refuted, supported, undetermined, unless_unread
from harnesscheck.sources.claims import Form, Text
from harnesscheck.types.claims import Ruling
from harnesscheck.types.suggestions import did_you_mean


class Forwards(Form):
    """Every call of `to`, under `in` or anywhere, is given `setting` for the parameter `as`, or that of its name."""

    setting: Text
    to: Text
    parameter: Text | None = msgspec.field(name="as", default=None)
    within: Text | None = msgspec.field(name="in", default=None)


def forwards(program: Program, claim: Forwards) -> Ruling:
    target, name = symbol(program, claim.to), parameter_name(claim)
    accepted = parameters(program, target)
    if not any(each.name == name or (each.op == "param" and each.const[0] == "**") for each in accepted):
        raise GoneError(f"`{claim.to}` has no parameter `{name}`.{did_you_mean(name, [p.name for p in accepted])}")
    given = {call: _given(program, call, target, name, claim.setting) for call in forwarding_calls(program, claim)}
    if not given:
        raise GoneError(
            f"nothing {f'that `{claim.within}` runs' if claim.within else 'in the source'} calls `{claim.to}`"
        )
    if wrong := [call.at(note) for call, (passes, note) in given.items() if passes is False]:
        return refuted(
            f"`{claim.setting}` does not reach {len(wrong)} of {len(given)} calls of `{claim.to}`", *wrong[:5]
        )
    unclear = [call.at(note) for call, (passes, note) in given.items() if passes is None]
    reach = reach_of(program, symbol(program, claim.within)) if claim.within else None
    unclear += [each.at("may call it too") for each in loose_callers(program, target) if not reach or each in reach]
    if unclear:
        return undetermined(f"not every call of `{claim.to}` can be traced to `{claim.setting}`", *unclear[:3])
    steps = [call.at(note) for call, (_, note) in given.items()]
    return unless_unread(program, supported(f"every call of `{claim.to}` is given `{claim.setting}`", *steps[:5]))


def parameter_name(claim: Forwards) -> str:
    return claim.parameter or _plain(claim.setting)


def forwarding_calls(program: Program, claim: Forwards) -> list[Value]:
    calls = [call for call in callers(program, symbol(program, claim.to)) if call.op == "call"]
    return [call for call in calls if not claim.within or call in reach_of(program, symbol(program, claim.within))]


def _given(program: Program, call: Value, target: Scope, name: str, setting: str) -> tuple[bool | None, str]:
    links = program.links
    link = next((each for each in links.outgoing(call) if target in (each.callee, each.callee.owner)), None)
    arguments = links.arguments(link or links.outgoing(call)[0]) if links.outgoing(call) else {}
    if name in arguments:
        found = origins(program, arguments[name])
    elif "**" in arguments:
        found = origins(program, arguments["**"], keys=(name,))
    elif any(each.op == "star" for each in call.args):
        return None, "its arguments are unpacked"
    else:
        return False, f"does not pass `{name}`"
    shown = f"`{spell(arguments.get(name) or arguments['**'])}`"
    if any(_is_setting(each, setting) for each in found):
        return True, f"passes {shown}"
    if any(each.kind in ("unknown", "parameter") or (each.kind in SETTINGS and not each.key) for each in found):
        return None, f"where {shown} comes from is not resolved"
    return False, f"passes {shown}, which does not come from `{setting}`"


def _is_setting(origin: Origin, setting: str) -> bool:
    if origin.kind in ("literal", "fallback", "unknown"):
        return False
    return origin.id == setting if re.search("[:#]", setting) else _plain(origin.key) == _plain(setting)


def _plain(setting: str) -> str:
    """`dataset`, for `flag:run.py:--dataset`, `config.yaml#dataset` and `env:DATASET`."""
    return re.split("[:#]", setting)[-1].lstrip("-").replace("-", "_").lower()
