"""Chooses the part of the map that a report opens on: the deciding gates, the findings, then their state."""

from collections import Counter
from collections.abc import Iterable
from itertools import chain, zip_longest
from typing import NamedTuple

from harnesscheck.analyzer.vocabulary.words import mentions, terms
from harnesscheck.reports.maps.wiring import Wiring

_EVALUATION = terms(
    "score scores scorer scoring result results metric metrics reward grade grader judge eval evals benchmark "
    "dataset split suite task tasks baseline threshold model"
)
_ROWS_PER_CARD = 5
_PER_STATE = 3  # writers, and readers, of one piece of state
_LOOK_ALIKES = 2  # files with the very same writers and readers


class Overview(NamedTuple):
    """Three columns of node ids. A function that writes and reads is on both sides."""

    writers: list[str]
    state: list[str]
    readers: list[str]


class _Column:
    """Takes nodes for as long as they fit in its height, in rows. A card's heading and gap count too."""

    def __init__(self, wiring: Wiring, height: float) -> None:
        self.wiring, self.height = wiring, height
        self.ids: list[str] = []

    def fits(self, node_id: str, share: float = 1) -> bool:
        ids = {*self.ids, node_id}
        cards = {self.wiring.card(self.wiring.nodes[each]) for each in ids}
        return len(ids - cards) + 1.8 * len(cards) <= self.height * share

    def add(self, node_ids: Iterable[str], most: int = 1) -> None:
        for node_id in sorted(filter(self.fits, set(node_ids)), key=lambda each: _rank(self.wiring, each))[:most]:
            if node_id not in self.ids and self.fits(node_id):
                self.ids.append(node_id)

    def takes_one(self, node_ids: list[str]) -> bool:
        return not node_ids or any(map(self.fits, node_ids))


def overview(wiring: Wiring, height: int) -> Overview:
    """No column is taller than `height` rows, whatever the size of the repository."""
    writers, state, readers = (_Column(wiring, height) for _ in range(3))
    for node in wiring.deciders:
        readers.add([node.id] * readers.fits(node.id, share=0.45))
    marked = [[each for each in node_ids if wiring.is_code(each)] for node_ids in wiring.marked]
    for node_id in filter(None, chain(*zip_longest(*marked))):  # every finding's first place before any second
        is_writer = wiring.after(node_id, "writes") and not _near_gate(wiring, node_id)
        column = writers if is_writer else readers
        if column.fits(node_id, share=0.7 if is_writer else 0.8):
            column.add([node_id])
    for node_id in _state_by_weight(wiring):
        before, after = wiring.before(node_id), wiring.after(node_id)
        if state.fits(node_id) and writers.takes_one(before) and readers.takes_one(after):
            state.add([node_id])
            writers.add(before)
            readers.add(after)
    for node_id in list(readers.ids):
        readers.add(wiring.after(node_id, "feeds"))
    for node_id in list(writers.ids):
        writers.add(wiring.before(node_id, "runs")[:1])
    for most in range(2, _PER_STATE + 1):
        for node_id in state.ids:
            writers.add(wiring.before(node_id), most)
            readers.add(wiring.after(node_id), most)
    for node in () if state.ids else wiring.nodes.values():  # with no state, there are still the ways in and the gates
        writers.add([node.id] * (node.kind == "entry"))
        readers.add([node.id] * node.is_gate)
    return Overview(writers.ids, state.ids, readers.ids)


def _state_by_weight(wiring: Wiring) -> Iterable[str]:
    candidates = [each for each in wiring.nodes if not wiring.is_code(each) and _degree(wiring, each)]
    rows: Counter[str] = Counter()
    alike: dict[object, set[str]] = {}
    for node_id in sorted(candidates, key=lambda each: (-_weight(wiring, each), _rank(wiring, each))):
        card = wiring.card(wiring.nodes[node_id])
        cards = alike.setdefault((frozenset(wiring.before(node_id)), frozenset(wiring.after(node_id))), set())
        if rows[card] < _ROWS_PER_CARD and len(cards | {card}) <= _LOOK_ALIKES:
            rows[card] += 1
            cards.add(card)
            yield node_id


def _weight(wiring: Wiring, node_id: str) -> int:
    node = wiring.nodes[node_id]
    writers, readers = set(wiring.before(node_id)), set(wiring.after(node_id))
    return (
        8 * (node_id in wiring.marks)
        + 4 * any(_near_decision(wiring, user) for user in writers | readers)
        + 2 * any(_near_gate(wiring, reader) for reader in readers)
        + 2 * any(user in wiring.marks for user in writers | readers)
        + 2 * bool(writers and readers - writers)  # one part of the harness hands it to another
        - 6 * node_id.endswith((".lock", ".tmp"))
        + 2 * (node.kind in ("file", "field"))
        + 3 * mentions(wiring.label(node) if node.kind == "flag" else node_id, _EVALUATION)
    )


def _near_gate(wiring: Wiring, node_id: str) -> bool:
    return wiring.nodes[node_id].is_gate or bool(wiring.after(node_id, "feeds"))


def _near_decision(wiring: Wiring, node_id: str) -> bool:
    return any(wiring.nodes[each].decisions for each in (node_id, *wiring.after(node_id, "feeds")))


def _degree(wiring: Wiring, node_id: str) -> int:
    return len(wiring.before(node_id)) + len(wiring.after(node_id))


def _rank(wiring: Wiring, node_id: str) -> tuple[object, ...]:
    worst = min(wiring.marks.get(node_id, [float("inf")]))
    return (
        worst,
        not _near_decision(wiring, node_id),
        not wiring.nodes[node_id].is_gate,
        not _near_gate(wiring, node_id),
        -_degree(wiring, node_id),
        node_id,
    )
