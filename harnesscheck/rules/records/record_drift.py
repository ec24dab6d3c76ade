"""record-drift: what a record rests on changed between two revisions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

from harnesscheck.analyzer.quotes.locate import Placement, align, locate
from harnesscheck.analyzer.records.bearing import records_touched, resting_on
from harnesscheck.analyzer.records.comparison import Comparison
from harnesscheck.analyzer.records.files import Files
from harnesscheck.analyzer.records.names import is_path, words_to_find
from harnesscheck.analyzer.records.outline import Unit
from harnesscheck.analyzer.records.searches import hits, searches
from harnesscheck.rules.records.record_anchor import unanchored
from harnesscheck.rules.records.source_faults import BREACHES
from harnesscheck.rules.records.wording import doubt, fault, listed
from harnesscheck.sources.records.history import History
from harnesscheck.types.findings import Evidence, Finding, Level, blocker, limit
from harnesscheck.types.records import DERIVED, Citation, Place, Quote

_LOOK_AGAIN = "what these records say of it, until they have been read against the new code."


def record_drift(two: Comparison, history: History) -> list[Finding]:
    found = chain(
        *(cause(two, history) for cause in (_quotations, _paths, _functions)),
        *(cause(two) for cause in (_names, _writers, _guards, _faults, _absences, _files)),
    )
    return [replace(finding, rule="record-drift") for finding in found]


def _quotations(two: Comparison, history: History) -> Iterator[Finding]:
    stale, seen = [], set()
    for quote, now in two.placements.items():
        was = two.before.placements[quote]
        if now.status in ("found", "moved", "unverified") or was.status == now.status == "ambiguous":
            continue
        if was.status in ("missing", "inert"):
            stale.append(quote)
        elif now.status == "ambiguous":
            withhold = "that the attribution singles out one passage."
            yield doubt(two.after, quote, f"The quotation now {now.reason}", withhold=withhold)
        elif (cause := (quote.text, quote.cited, quote.record)) not in seen:
            seen.add(cause)
            blame = _who_lost(quote, was, history) if was.is_live else ""
            message = f"The {'link' if quote.text is None else 'quotation'} {now.reason}. {blame}"
            yield fault(two.after, quote, message.strip(), *_what_is_there(was, now, two))
    if stale:
        message = f"Already not in the source at the earlier revision: {listed(f'{q.member}:{q.line}' for q in stale)}"
        found = limit(message, *map(two.after.at, stale[:3]), withhold="what these quotations support. Run `verify`.")
        yield _on(found, stale)


def _who_lost(quote: Quote, was: Placement, history: History) -> str:
    cited = Citation(was.path)
    return history.responsible(was.path, lambda then: locate(quote.text, cited, Files(then), loosely=True).is_live)


def _what_is_there(was: Placement, now: Placement, two: Comparison) -> list[Evidence]:
    if now.line:
        return [two.after.files.evidence(now.path, now.line, now.end_line, "it is here")]
    path = two.renames.path(was.path) if was.line else None
    return [_first_difference(was.path, was.line, was.end_line, path, two)] if path else []


def _first_difference(old_path: str, first: int, last: int, path: str, two: Comparison) -> Evidence:
    """The lines that have taken the place of these."""
    old, new = two.before.files.text(old_path) or "", two.after.files.text(path) or ""
    for change, start, end, new_start, new_end in align(old, new).get_opcodes():
        if change != "equal" and start <= last and end >= first:
            line = min(new_start + 1, new.count("\n") or 1)
            note = "the change" if new_end > new_start else "lines were removed before this one"
            return two.after.files.evidence(path, line, max(line, min(new_end, line + 5)), note)
    return Evidence(path, 0, 0)


def _paths(two: Comparison, history: History) -> Iterator[Finding]:
    gone: dict[str, list[Place]] = defaultdict(list)
    for footing in two.before.footings.values():
        for path, place in footing.paths.items():
            if not isinstance(place, Quote) and two.renames.path(path) is None:
                gone[path].append(place)
    for path, places in gone.items():
        places.sort(key=lambda place: not place.record)
        blame = history.responsible(path, lambda then, path=path: path in then)  # type: ignore[misc]
        found = _on(blocker(f"`{path}` is gone. {blame}".strip(), *map(two.after.at, places[:3])), places)
        yield found if found.records else replace(found, level=Level.LIMIT, withhold="what the account says of it.")


def _names(two: Comparison) -> Iterator[Finding]:
    if not two.renames.changed and two.before.files.snapshot.paths == two.after.files.snapshot.paths:
        return
    gone: dict[str, list[Place]] = defaultdict(list)
    lost = unanchored(two.after)
    known = set(unanchored(two.before)) if lost and two.before.has_source else set()
    for mention in lost:
        renamed = any(word in two.renames.symbols for word in words_to_find(mention.text))
        if (
            mention not in known
            and not renamed
            and not (is_path(mention.text) and two.before.files.resolve(mention.text))
        ):
            gone[mention.text].append(mention)
    for name, places in gone.items():
        found = _on(blocker(f"The source no longer has `{name}`", *map(two.after.at, places[:3])), places)
        sure = two.before.has_source and two.records.dialect != "plain" and found.records
        yield found if sure else replace(found, level=Level.LIMIT, withhold="what is said of it.")


def _functions(two: Comparison, history: History) -> Iterator[Finding]:
    """Those that a record quotes or names. One finding a function."""
    edited: dict[tuple[str, Unit, str], list[Place]] = defaultdict(list)
    for quote, now in two.placements.items():
        was = two.before.placements[quote]
        old = two.before.files.unit_at(was.path, was.line) if was.is_live and now.is_live else None
        if old and quote.member not in DERIVED and two.edited_unit(was.path, old, now):
            edited[was.path, old, now.path].append(quote)
    for name in two.records.records:
        for (path, symbol), mention in two.before.footings[name].symbols.items():
            old = two.before.units_named(path, symbol)[0]
            new = (path, old) if two.renames.is_unchanged(path) else two.renames.unit(path, old)
            if new is None and two.renames.path(path):
                yield fault(two.after, mention, f"`{path}` no longer defines `{symbol}`")
            elif new and not old.is_class and two.renames.renaming(old, new[1]) is None:
                edited[path, old, new[0]].append(mention)
    for (path, old, home), places in edited.items():
        what = f"`{old.name}` in `{path}`" if old.name else f"The statement at line {old.line} of `{path}`"
        step = _first_difference(path, old.line, old.end_line, home, two)
        message = f"{what} has changed. {_who_edited(path, old, history)}".strip()
        yield _on(limit(message, step, two.after.at(places[0], "rests on it"), withhold=_LOOK_AGAIN), places)


def _who_edited(path: str, old: Unit, history: History) -> str:
    def has_it(files: Files) -> bool:
        outline = files.outline(path)
        return bool(outline and any((unit.names, unit.shape) == (old.names, old.shape) for unit in outline.units))

    return history.responsible(path, lambda then: has_it(Files(then)))


def _files(two: Comparison) -> Iterator[Finding]:
    """A record that quotes and names nothing finer rests on whole files."""
    vague = {quote.record for quote, now in two.placements.items() if quote.text is None and not now.line}
    quoting = {quote.record for quote in two.placements}
    places: dict[Place, str] = {}
    for name in two.records.records:
        footing = two.before.footings[name]
        if name in vague or not (name in quoting or footing.symbols):
            places |= {place: path for path, place in footing.paths.items() if two.is_edited(path)}
    if places:
        message = f"Files that are cited as a whole have changed: {listed(places.values())}"
        yield _on(limit(message, *map(two.after.at, list(places)[:3]), withhold=_LOOK_AGAIN), places)


def _absences(two: Comparison) -> Iterator[Finding]:
    for search in searches(two.before) if two.before.has_source else ():
        known = {hit.excerpt.strip() for hit in hits(search, two.before.files)}
        if fresh := [hit for hit in hits(search, two.after.files) if hit.excerpt.strip() not in known]:
            message = f"The search for `{search.query.text}` has new matches"
            found = doubt(two.after, search.query, message, *fresh[:3], withhold="the absence.")
            yield replace(found, level=Level.BLOCKER) if search.found_nothing else found


def _writers(two: Comparison) -> Iterator[Finding]:
    for name, record in two.records.records.items():
        for edge in two.new_writers(name):
            step = two.after.files.evidence(edge.path, edge.line, edge.line, "writes it")
            message = f"`{edge.target}` has a new writer, `{edge.source}`"
            yield _on(blocker(message, step, two.after.at(record.place, "describes it")), [record.place])


def _guards(two: Comparison) -> Iterator[Finding]:
    for guard, records, edge in two.ways_round():
        step = two.after.files.evidence(edge.path, edge.line, edge.line, "without the guard")
        message = f"A new way round `{guard.id}`: `{edge.source}` {edge.relation} `{edge.target}` without it"
        places = [two.records.records[name].place for name in records]
        yield _on(blocker(message, step, two.after.at(places[0], "records the guard")), places)


def _faults(two: Comparison) -> Iterator[Finding]:
    """Faults that are new in code that the records cite. One that lets something past a quoted guard breaks it."""

    def cause(finding: Finding, files: Files) -> tuple[str, str]:
        step = finding.evidence[0]
        unit = files.unit_at(step.path, step.line)
        return finding.rule, unit.name if unit else step.path

    known = {cause(finding, two.before.files) for finding in two.before.source_findings if finding.evidence}
    known |= {(rule, two.renames.symbols.get(name, name)) for rule, name in known}
    for finding in two.after.source_findings if two.before.has_source else ():
        if finding.evidence and cause(finding, two.after.files) not in known:
            breaks = finding.rule in BREACHES and resting_on(finding.evidence[0], two.after)
            level = Level.BLOCKER if breaks else Level.LIMIT
            if records := records_touched(finding, two.after):
                yield replace(
                    finding, level=level, message=f"A new `{finding.rule}` fault: {finding.message}", records=records
                )


def _on(finding: Finding, places: Iterable[Place]) -> Finding:
    return replace(finding, records=tuple(dict.fromkeys(place.record for place in places if place.record)))
