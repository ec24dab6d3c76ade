"""The graph as a map shows it: who writes and reads each piece of state, which gates that feeds, and the findings."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import Literal

from msgspec import Struct

from harnesscheck.analyzer.flow.texts import same_file
from harnesscheck.analyzer.vocabulary.words import mentions, terms
from harnesscheck.reports.text import names_apart
from harnesscheck.types.findings import Finding
from harnesscheck.types.graph import Graph, Node

CODE = ("entry", "function", "class")
_POOLS = {"env": "Environment", "process": "Processes", "model": "Model calls"}
_ASIDE = terms("example examples demo baselines")
_NEAREST = 4  # entry points and gates listed for a function
_GATE_CALLS = 3  # a gate further up than this has little to do with what a function reads


class Link(Struct, frozen=True):
    """In the direction that data flows. An entry point `runs` a function, which `feeds` a gate that calls it."""

    source: str
    target: str
    kind: Literal["writes", "starts", "calls", "reads", "runs", "feeds"]
    path: str = ""
    line: int = 0


def deciders(nodes: Iterable[Node]) -> list[Node]:
    """The functions that decide on a candidate. Those named as gates come first, and examples last."""
    deciding = (node for node in nodes if node.decisions)
    return sorted(
        deciding, key=lambda node: (mentions(node.path, _ASIDE), not node.guard, -len(node.decisions), node.id)
    )


class Wiring:
    def __init__(self, graph: Graph, findings: Sequence[Finding] = ()) -> None:
        self.nodes = {node.id: node for node in graph.nodes}
        self._callees: dict[str, list[str]] = defaultdict(list)
        self._container: dict[str, str] = {}
        accesses: dict[tuple[str, str, str], list[Link]] = defaultdict(list)
        for edge in graph.edges:
            if edge.relation == "contains":
                self._container.setdefault(edge.target, edge.source)
            elif self.is_code(edge.target):
                self._callees[edge.source].append(edge.target)
            elif self.is_code(edge.source):
                ends = (edge.target, edge.source) if edge.relation == "reads" else (edge.source, edge.target)
                accesses[*ends, edge.relation].append(Link(*ends, edge.relation, edge.path, edge.line))
        self.marked = list(self._marked(findings, [link for sites in accesses.values() for link in sites]))
        self.marks: dict[str, list[int]] = {}  # the numbers of each node's findings
        for number, node_ids in enumerate(self.marked, 1):
            for node_id in node_ids:
                self.marks.setdefault(node_id, []).append(number)
        self.links = [sites[0] for sites in accesses.values()]
        gates = [node.id for node in graph.nodes if node.is_gate]
        entries = [node.id for node in graph.nodes if node.kind == "entry"]
        readers = {*self.marks, *gates, *(link.target for link in self.links)}
        self.links += [Link(end, gate, "feeds") for gate, end in self._reach(gates, _GATE_CALLS) if end in readers]
        actors = readers | {link.source for link in self.links}
        self.links += [
            Link(entry, end, "runs") for entry, end in self._reach(entries, len(self.nodes)) if end in actors
        ]
        self._into: dict[str, list[Link]] = defaultdict(list)
        self._out_of: dict[str, list[Link]] = defaultdict(list)
        for link in self.links:
            self._into[link.target].append(link)
            self._out_of[link.source].append(link)

    @property
    def deciders(self) -> list[Node]:
        return deciders(self.nodes.values())

    def before(self, node_id: str, *kinds: str) -> list[str]:
        return [link.source for link in self._into[node_id] if link.kind in kinds or not kinds]

    def after(self, node_id: str, *kinds: str) -> list[str]:
        return [link.target for link in self._out_of[node_id] if link.kind in kinds or not kinds]

    def is_code(self, node_id: str) -> bool:
        return self.nodes[node_id].kind in CODE

    def card(self, node: Node) -> str:
        """The box that a node is drawn in: its file, or its kind. A node whose id is that name heads the box."""
        if node.kind in CODE:
            return node.path or node.id
        if node.kind == "flag":
            return f"Flags of {node.id.removeprefix('flag:').rpartition(':')[0]}"
        if node.kind in ("field", "config"):
            return self._container.get(node.id) or node.id.rpartition("#")[0] or "Settings"
        return _POOLS.get(node.kind, node.id)

    def label(self, node: Node) -> str:
        """Its name within its card."""
        name = node.id.removeprefix(f"{node.kind}:")
        return name.removeprefix(self.card(node).removeprefix("Flags of ")).lstrip(":#") or name

    def _reach(self, starts: list[str], most_calls: int) -> Iterator[tuple[str, str]]:
        """Each function with the few starts that reach it in the fewest calls."""
        reached: dict[str, list[str]] = defaultdict(list)
        queue = deque((start, start, 0) for start in starts)
        while queue:
            start, at, calls = queue.popleft()
            for callee in self._callees.get(at, ()) if calls < most_calls else ():
                if callee != start and start not in reached[callee] and len(reached[callee]) < _NEAREST:
                    reached[callee].append(start)
                    queue.append((start, callee, calls + 1))
                    yield start, callee

    def _marked(self, findings: Sequence[Finding], accesses: list[Link]) -> Iterator[list[str]]:
        """For each finding, the functions that its evidence is in and the state that it is about."""
        code_in: dict[str, list[Node]] = defaultdict(list)
        for node in self.nodes.values():
            if node.kind in CODE:
                code_in[node.path].append(node)
        accesses_in: dict[str, list[Link]] = defaultdict(list)
        for link in accesses:
            accesses_in[link.path].append(link)
        files = [node.id for node in self.nodes.values() if node.kind == "file"]
        for finding in findings:
            marked = []
            named = {*finding.subjects, *(name for name, is_name in names_apart(finding.message) if is_name)}
            for step in finding.evidence:
                around = [node for node in code_in[step.path] if node.line <= step.line <= node.end_line]
                marked += [max(around, key=lambda node: (node.line, -node.end_line)).id] if around else []
                sites = [link for link in accesses_in[step.path] if step.line <= link.line <= step.end_line]
                touched = dict.fromkeys(link.source if link.kind == "reads" else link.target for link in sites)
                # One line can write a whole row, of which the finding is about one column.
                marked += [each for each in touched if len(touched) == 1 or self.label(self.nodes[each]) in named]
            for step in finding.evidence[:1]:  # a fault in a stored result
                marked += [file for file in files if not step.path.endswith(".py") and same_file(file, step.path)]
            marked += [subject for subject in finding.subjects if subject in self.nodes]
            yield list(dict.fromkeys(marked))
