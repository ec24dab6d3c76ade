"""record-omission: the graph has something that no record covers, or that one record lumps together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.analyzer.records.bearing import identity
from harnesscheck.analyzer.records.covered import Covered
from harnesscheck.analyzer.records.wiring import file_of
from harnesscheck.rules.records.wording import doubt, listed
from harnesscheck.types.findings import Evidence, Finding, limit
from harnesscheck.types.graph import Edge, Node

_SHOWN = 5


def record_omission(audit: Audit) -> Iterator[Finding]:
    yield from _lumps(audit)
    covered = Covered(audit)
    if "runtime.md" in audit.records.members:
        yield from _uncovered("entry point", [(node.id, _defined(node, audit)) for node in covered.missed_entries()])
        yield from _uncovered("guard", [(node.id, _defined(node, audit)) for node in covered.missed_guards()])
    if "memory.md" in audit.records.members or "memory.md" not in audit.records.unread:
        writes = [(edge.target, edge.path, edge.line) for edge in covered.missed_state()]
        steps = [
            (file_of(name), audit.files.evidence(path, line, line, f"writes `{name}`")) for name, path, line in writes
        ]
        yield from _uncovered("stored file", steps)


def _uncovered(kind: str, ranked: Sequence[tuple[str, Evidence]]) -> Iterator[Finding]:
    if ranked:
        message = f"No record names the {kind}{'s' * (len(ranked) > 1)} {listed((name for name, _ in ranked), _SHOWN)}"
        steps = [step for _, step in ranked[:_SHOWN]]
        found = limit(
            message, *steps, withhold=f"that the records account for every {kind}.", holds="what they do cover."
        )
        yield replace(found, subjects=tuple(name for name, _ in ranked))


def _defined(node: Node, audit: Audit) -> Evidence:
    blocks = audit.units_named(node.path, "__main__") if node.id == node.path else []
    line = blocks[0].line if blocks else node.line
    return audit.files.evidence(node.path, line, line, f"`{node.id}`")


def _lumps(audit: Audit) -> Iterator[Finding]:
    wiring, records = audit.wiring, audit.records.records
    about = {name: wiring.stored_files(identity(name, audit)) for name in records}
    for name, files in about.items():
        others = (other for other in records.values() if other.id != name)
        if len(files) != 1 or any(name in other.parents or files & about[other.id] for other in others):
            continue
        fields = [edge.target for file in files for edge in wiring.done_by(file, "contains")]
        writers = {field: wiring.acting_on(field, "writes") for field in fields}
        used = [field for field in fields if writers[field] and wiring.acting_on(field, "reads")]
        if len({frozenset(writers[field]) for field in used}) < 2:
            continue
        keys = listed(field.partition("#")[2] for field in used)
        yield doubt(
            audit,
            records[name].place,
            f"`{name}` covers fields of {listed(files)} that have different writers and readers: {keys}",
            *(_written(field, writers, audit) for field in used[:_SHOWN]),
            withhold="any one lineage or authority for the whole file, until each field has a record of its own.",
            holds="the record, as their container.",
        )


def _written(field: str, writers: Mapping[str, Mapping[str, Edge]], audit: Audit) -> Evidence:
    """Shows the writer that has least in common with the other fields."""
    edge = min(writers[field].values(), key=lambda edge: sum(edge.source in each for each in writers.values()))
    readers = audit.wiring.acting_on(field, "reads")
    note = f"`{field}` is written by {listed(sorted(writers[field]))} and read by {listed(sorted(readers))}"
    return audit.files.evidence(edge.path, edge.line, edge.line, note)
