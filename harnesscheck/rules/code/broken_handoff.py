from collections.abc import Iterator
from dataclasses import replace

from harnesscheck.analyzer.flow.fields import accesses_of, fields
from harnesscheck.analyzer.flow.files import accesses
from harnesscheck.analyzer.flow.origins import origins
from harnesscheck.analyzer.flow.texts import HOLE
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.vocabulary.handoffs import PROVENANCE
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, limit


@rule("broken-handoff")
def broken_handoff(program: Program) -> Iterator[Finding]:
    """A producer and its consumer disagree on a path, a key or a variable."""
    yield from _ignored_provenance(program)


def _ignored_provenance(program: Program) -> Iterator[Finding]:
    """One fixed file takes the results of any split, and its reader does not ask which."""
    for file in dict.fromkeys(each.file for each in accesses(program) if each.file and HOLE not in each.file):
        readers = [fields(program, each) for each in accesses_of(program, file) if each.mode == "reads"]
        reads = [use for each in readers for use in each.uses]
        if not reads or not all(each.closed for each in readers):
            continue
        writers = (each for each in accesses_of(program, file) if each.mode == "writes" and each.file == file)
        for write in (use for each in writers for use in fields(program, each).uses if use.field in PROVENANCE):
            found = origins(program, write.value, calls=write.calls, derived=False)
            setting = next((each for each in found if each.kind == "flag" and each.source), None)
            if setting and all(use.field != write.field for use in reads):
                read, name = reads[0], setting.source.rpartition(":")[2]
                finding = limit(
                    f"{file} is written for any `{name}`, and `{read.value.scope.name}` ignores its `{write.field}`",
                    read.value.at(f"takes `{read.field}` without looking at `{write.field}`"),
                    read.access.site.at("reads the file"),
                    write.value.at(f"records `{name}` as `{write.field}`"),
                    write.access.site.at(f"writes the same path whatever `{name}` is"),
                    withhold=f"that `{read.field}` in {file} comes from the {write.field} that its reader expects.",
                    holds=f"it does if the last run used that {write.field}.",
                )
                yield replace(finding, subjects=(write.id, setting.source))
                break
