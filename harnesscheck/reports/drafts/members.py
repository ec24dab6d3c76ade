"""Writes the members of a draft, in the current dialect of the record format."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import yaml
from msgspec import Struct

from harnesscheck.analyzer.records.files import Files
from harnesscheck.analyzer.vocabulary.words import words
from harnesscheck.reports.drafts.quotations import quotation
from harnesscheck.reports.drafts.sketches import Sketch, link, uninspected
from harnesscheck.reports.markup import code, escape, prose, table
from harnesscheck.reports.text import counted
from harnesscheck.types.records import Pin
from harnesscheck.types.report import Coverage

_GROUPS = {
    "CMP": "Components",
    "OBJ": "Operative objects",
    "RTE": "Routes",
    "CLM": "Claims",
    "ABS": "Evidenced absences",
    "BAP": "Behavioral-authority paths",
}
_REGISTER = (
    "Source ID",
    "Kind",
    "Identity",
    "Revision",
    "Evidence layer",
    "Inspected scope",
    "Citation anchors",
    "Access gaps",
)
_DRAFTED = "This member was drafted from the wiring of SRC-1, and has not been reviewed. Nothing was run."
_NONE = "none declared in this member"


class Writer(Struct):
    name: str
    pin: Pin
    date: str
    files: Files
    sketches: Sequence[Sketch]
    left_out: Mapping[str, int]
    coverage: Coverage
    cannot_run: Mapping[str, str]  # by file, what is wrong with a call or an import in it

    def members(self) -> dict[str, str]:
        source = {"kind": self.pin.kind, "identity": self.pin.identity, "revision": self.pin.revision, "sha256": None}
        boundary = {
            "result-disposition": "complete",
            "target-class": "agent or evaluation harness",
            "boundary-kind": "whole-system",
            "analysis-cutoff": self.date,
            "evidence-tier": "code-grounded",
            "source": source,
        }
        return {
            "boundary.md": self._member("boundary", "what the records cover", self._boundary(), boundary),
            "runtime.md": self._member("runtime-report", "entry points, inputs and components", self._runtime(), {}),
            "memory.md": self._member(
                "memory-report",
                "stored files, their writers and readers",
                self._memory(),
                {"source-identity": self.pin.identity},
            ),
            "epistemic.md": self._member("epistemic-report", "guards and promises", self._epistemic(), {}),
        }

    def _member(self, kind: str, about: str, sections: Mapping[str, str], more: dict[str, Any]) -> str:
        slug = "-".join(words(self.name)) or "harness"
        front = {
            "type": f"agentic-system-analyses/types/agentic-system-{kind}.md",
            "description": f"A draft about {self.name[:100]}, written from its source code: {about}.",
            "run-id": f"AAS-{self.date}-{slug}-01",
            "reviewed-boundary": self.pin.revision,
        }
        parts = [f"---\n{yaml.safe_dump(front | more, sort_keys=False, width=1000)}---"]
        parts.append(f"# {escape(self.name)} {kind.replace('-', ' ')}")
        return "\n\n".join([*parts, *(f"## {title}\n\n{text}" for title, text in sections.items())]) + "\n"

    def _boundary(self) -> dict[str, str]:
        snapshot = self.files.snapshot
        paths = (*snapshot.paths, *(each.path for each in snapshot.passed_over))
        entries = sorted({"".join(path.partition("/")[:2]) for path in paths})
        quoted = {"".join(path.partition("/")[:2]) for sketch in self.sketches for path, _ in sketch.places}
        kinds = ("Uninspected: no drafted record rests on it", "Included: records quote it")
        gaps = [f"{counted(count, f'further {kind}')}" for kind, count in self.left_out.items() if count]
        unread = [f"{code(each.path)} went unread: {prose(each.reason)}." for each in self.coverage.skipped]
        text = [
            f"{_DRAFTED} Only Python was analysed, apart from tests and vendored code.",
            *[f"The draft keeps the most connected parts, and leaves out {', '.join(gaps)}."] * bool(gaps),
            *unread,
            table(("Top-level entry", "Classification"), ((code(each), kinds[each in quoted]) for each in entries)),
        ]
        scope = counted(self.coverage.python_files, "Python file")
        row = (
            "SRC-1",
            self.pin.kind,
            code(self.pin.identity),
            self.pin.revision,
            "implementation; doctrine/design",
            scope,
        )
        register = table(_REGISTER, [(*row, "See each record", "No run was supplied")])
        return {"Boundary and evidence": "\n\n".join(text), "Source register": register}

    def _runtime(self) -> dict[str, str]:
        account = self._index("RT-RTE", "No entry point was found, so this may be a library.")
        return {
            "Runtime account": f"{_DRAFTED}\n\n{account}",
            "Shared records": self._records("runtime.md"),
            "Annotations": "none",
        }

    def _memory(self) -> dict[str, str]:
        return {
            "Boundary and evidence": f"{_DRAFTED} See the [boundary](boundary.md#boundary-and-evidence).",
            "Core ideas": uninspected("what the stored state is for is a judgement that the wiring does not give"),
            "Shared records": self._records("memory.md"),
            "Annotations": "none",
            "Write side": self._index("MEM-OBJ", "No code was seen to write a file whose name is known."),
            "Read-back": "Each record names the code that reads it. A person or an agent may read it too.",
            "Integration issues": uninspected("`harnesscheck verify` reports the faults in the code that is cited"),
            "Limitations and checks": "Databases, services and files named only at run time are not covered.",
        }

    def _epistemic(self) -> dict[str, str]:
        guards = [(link(each.id), each.function, "implemented") for each in self.sketches if each.function]
        ledger = table(("Route ID", "Route function", "Architectural status"), guards)
        return {
            "Source-and-claim boundary": f"{_DRAFTED} See the [boundary](boundary.md#boundary-and-evidence).",
            "Epistemic-object inventory": uninspected("which stored values count as evidence is a judgement"),
            "Authority-route ledger": ledger if guards else "no route found within boundary",
            "System-claim versus route comparison": self._index(
                "EPI-CLM", "No guarantee or gain was found in the docs."
            ),
            "Bounded conclusion": uninspected("source shows wiring, and not that a check ran or that a score rose"),
            "Shared records": self._records("epistemic.md"),
        }

    def _index(self, prefix: str, otherwise: str) -> str:
        return (
            "\n".join(f"- {link(each.id)}: {each.label}" for each in self.sketches if each.id.startswith(prefix))
            or otherwise
        )

    def _records(self, member: str) -> str:
        parts = []
        for kind, title in _GROUPS.items():
            sketches = [each for each in self.sketches if each.member == member and each.id.split("-")[1] == kind]
            parts += [f"### {title}", *([part for each in sketches for part in self._record(each)] or [_NONE])]
        return "\n\n".join(parts)

    def _record(self, sketch: Sketch) -> Iterator[str]:
        yield f"#### {sketch.id}\nLabel: {sketch.label}"
        if sketch.parent:
            yield f"Part of: {link(sketch.parent)}"
        yield sketch.text
        yield from filter(None, dict.fromkeys(quotation(self.files, *place) for place in sketch.places))
        if sketch.fields:
            fault = next((self.cannot_run[path] for path, _ in sketch.places if path in self.cannot_run), "")
            yield from [f"Its code may not run: {prose(fault)}."] * bool(fault)
            statuses = {
                "implementation conclusion status": "afforded" if fault else "wired",
                "operation conclusion status": "uninspected",
            }
            yield "\n".join(f"- {label}: {answer}" for label, answer in (sketch.fields | statuses).items())
