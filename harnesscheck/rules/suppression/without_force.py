"""What a target says about harnesscheck, which `review` lists and does not obey."""

import json

from harnesscheck.analyzer.program import Program
from harnesscheck.rules.suppression.stale_suppression import suppressions
from harnesscheck.sources import baseline, settings
from harnesscheck.types.declared import CLAIMS_FILE
from harnesscheck.types.errors import UnreadableError


def without_force(program: Program) -> list[str]:
    """Sentences for `Coverage.notes`."""
    notes = []
    try:
        if table := settings.settings_table(program.snapshot):
            written = json.dumps(table, ensure_ascii=False, default=str)
            notes.append(f"The target's {settings.WHERE} has no force here: `{written}`.")
    except UnreadableError:
        pass  # then `check` cannot run, and has no settings to obey either
    if baseline.FILE in program.snapshot:
        notes.append(f"The target's baseline, `{baseline.FILE}`, has no force here.")
    if CLAIMS_FILE in program.snapshot:
        notes.append(f"The target's `{CLAIMS_FILE}` has no force here, unless you name it with `--claims`.")
    for comment in suppressions(program):
        words = f"ignore[{', '.join(comment.rules)}] {comment.reason}".strip()
        notes.append(f"The suppression at `{comment.path}:{comment.line}` has no force here: `{words}`.")
    return notes
