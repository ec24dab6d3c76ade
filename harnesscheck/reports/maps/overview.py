"""Chooses the part of the map that a report opens on: the findings, then the state that reaches a gate."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from harnesscheck.reports.maps.wiring import Link, Wiring

_ROWS_PER_CARD = 6
_PER_STATE = 3  # writers, and readers, of one piece of state


@dataclass(frozen=True)
class Overview:
    """Three columns of node ids. A function that writes and reads is on both sides."""

    writers: list[str]
    state: list[str]
    readers: list[str]


def overview(wiring: Wiring, rows: int) -> Overview:
    """`rows` bounds each column, whatever the size of the repository."""
    writers: dict[str, None] = {}
    readers: dict[str, None] = {}

    def add(column: dict[str, None], node_ids: Iterable[str], most: int) -> None:
        for node_id in sorted(set(node_ids), key=lambda each: _rank(wiring, each))[:most]:
            if len(column) < rows:
                column[node_id] = None

    for node_id in [each for each in wiring.marks if wiring.is_code(each)][: rows * 2 // 3]:
        writes = any(link.kind == "writes" for link in wiring.out_of[node_id])
        add(writers if writes and not _near_gate(wiring, node_id) else readers, [node_id], 1)
    for node_id in list(readers):
        add(readers, (link.target for link in wiring.out_of[node_id] if link.kind == "feeds"), 1)
    state = _state(wiring, rows)
    for most in range(1, _PER_STATE + 1):  # every piece of state gets one of each before any gets a second
        for node_id in state:
            add(writers, (link.source for link in wiring.into[node_id]), most)
            add(readers, (link.target for link in wiring.out_of[node_id]), most)
    for node_id in list(readers):
        add(readers, [link.target for link in wiring.out_of[node_id] if link.kind == "feeds"][:1], 1)
    for node_id in list(writers):
        add(writers, [link.source for link in wiring.into[node_id] if link.kind == "runs"][:1], 1)
    if not (state or readers):
        add(readers, (node.id for node in wiring.nodes.values() if node.guard), rows)
    drawn = {*writers, *readers}
    linked = [each for each in state if any({link.source, link.target} & drawn for link in _links(wiring, each))]
    return Overview(list(writers), linked, list(readers))


def _state(wiring: Wiring, rows: int) -> list[str]:
    candidates = [node_id for node_id in wiring.nodes if not wiring.is_code(node_id) and _links(wiring, node_id)]

    def weight(node_id: str) -> int:
        writers = {link.source for link in wiring.into[node_id]}
        readers = {link.target for link in wiring.out_of[node_id]}
        return (
            8 * (node_id in wiring.marks)
            + 2 * any(_near_gate(wiring, reader) for reader in readers)
            + 2 * any(user in wiring.marks for user in writers | readers)
            + 2 * bool(writers and readers - writers)  # one part of the harness hands it to another
            + 3 * (wiring.nodes[node_id].kind in ("file", "field"))
        )

    chosen: list[str] = []
    taken: Counter[str] = Counter()
    for node_id in sorted(candidates, key=lambda each: (-weight(each), _rank(wiring, each))):
        card = wiring.card(wiring.nodes[node_id])
        if taken[card] < _ROWS_PER_CARD and len({*chosen, *taken}) < rows:
            taken[card] += 1
            chosen.append(node_id)
    return chosen


def _links(wiring: Wiring, node_id: str) -> list[Link]:
    return wiring.into[node_id] + wiring.out_of[node_id]


def _near_gate(wiring: Wiring, node_id: str) -> bool:
    return wiring.nodes[node_id].guard or any(link.kind == "feeds" for link in wiring.out_of[node_id])


def _rank(wiring: Wiring, node_id: str) -> tuple[object, ...]:
    worst = min(wiring.marks.get(node_id, [float("inf")]))
    gate = wiring.nodes[node_id].guard
    return worst, not gate, not _near_gate(wiring, node_id), -len(_links(wiring, node_id)), node_id
