"""flows"""

import msgspec

from harnesscheck.analyzer.claims.flowing import flow
from harnesscheck.analyzer.program import Program
from harnesscheck.rules.claims.rulings import not_in_source, supported, undetermined, unless_unread
from harnesscheck.sources.claims import Form, Text
from harnesscheck.types.claims import Ruling


class Flows(Form):
    """Data `from` a file, field, setting or function's result reaches `to`, changed or not."""

    source: Text = msgspec.field(name="from")
    to: Text


def flows(program: Program, claim: Flows) -> Ruling:
    found = flow(program, claim.source, claim.to)
    if found.way:
        return supported(f"data from `{claim.source}` reaches `{claim.to}`", *found.way)
    nothing = f"no data from `{claim.source}` is seen to reach `{claim.to}`"
    if found.unclear:
        return undetermined(f"{nothing}, but {found.unclear[0].note}", *found.unclear[:3])
    return unless_unread(program, not_in_source(nothing, (), found.left_open))
