from collections.abc import Iterator
from dataclasses import replace

from harnesscheck.analyzer.flow.fields import accesses_of, fields
from harnesscheck.analyzer.flow.files import accesses
from harnesscheck.analyzer.flow.origins import origins
from harnesscheck.analyzer.flow.texts import HOLE
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.roles.addresses import flag_mismatches, path_mismatches, respelled_paths, variable_mismatches
from harnesscheck.analyzer.roles.handed_values import key_type_mismatches, order_mismatches
from harnesscheck.analyzer.roles.handoffs import Mismatch, returned_key_mismatches, stored_key_mismatches
from harnesscheck.analyzer.roles.retyped import Retyped, retyped_constants
from harnesscheck.analyzer.roles.shipped_settings import setting_mismatches
from harnesscheck.analyzer.vocabulary.handoffs import PROVENANCE
from harnesscheck.rules.registry import rule
from harnesscheck.types.findings import Finding, limit

_MISMATCHES = (
    setting_mismatches,
    stored_key_mismatches,
    returned_key_mismatches,
    respelled_paths,
    path_mismatches,
    flag_mismatches,
    variable_mismatches,
    order_mismatches,
    key_type_mismatches,
)


@rule("broken-handoff")
def broken_handoff(program: Program) -> Iterator[Finding]:
    """A producer and its consumer disagree on a path, a key or a variable."""
    yield from _ignored_provenance(program)
    causes: dict[tuple[str, str], list[Mismatch]] = {}
    for find in _MISMATCHES:
        for mismatch in find(program):
            causes.setdefault((mismatch.wanted, mismatch.offered), []).append(mismatch)
    yield from map(_report_mismatch, causes.values())
    yield from map(_report_retyped, retyped_constants(program))


def _report_mismatch(mismatches: list[Mismatch]) -> Finding:
    first, within = mismatches[0], f" in {mismatches[0].holder}" if mismatches[0].holder else ""
    reads = dict.fromkeys(each.read.at(f"asks for `{each.wanted}`") for each in mismatches)
    finding = limit(
        f"`{first.wanted}` is looked for{within}, but what is provided is `{first.offered}`",
        *list(reads)[:4],
        first.offer,
        withhold=f"that what is given as `{first.offered}` reaches this reader.",
    )
    return replace(finding, subjects=(first.wanted, first.offered))


def _report_retyped(retyped: Retyped) -> Finding:
    copy, original, missing = retyped.copy, retyped.original, ", ".join(f"`{each}`" for each in retyped.missing[:3])
    finding = limit(
        f"`{copy.name}` retypes part of `{original.name}`, so the check does not recognise {missing}",
        copy.at("the checker's own copy"),
        original.at(f"also has {missing}"),
        retyped.use.at("checks against the copy"),
        withhold="that this check judges every form that the product uses.",
    )
    return replace(finding, subjects=(copy.name, original.name))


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
