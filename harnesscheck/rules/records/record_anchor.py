"""record-anchor: a named path, symbol, flag or key is neither in the source nor produced by it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import PurePosixPath

from harnesscheck.analyzer.quotes.locate import locate
from harnesscheck.analyzer.records import names
from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.analyzer.records.bearing import identity
from harnesscheck.rules.records.wording import doubt, fault, listed
from harnesscheck.types.findings import Finding
from harnesscheck.types.records import DERIVED, PROFILE_AXES, Mention
from harnesscheck.types.suggestions import did_you_mean


def record_anchor(audit: Audit) -> Iterator[Finding]:
    yield from _links(audit)
    loose: dict[tuple[str, str], list[Mention]] = defaultdict(list)
    for mention in unanchored(audit):
        if names.is_path(mention.text) and mention.source in _pinned_sources(audit):
            hint = did_you_mean(mention.text, audit.files.snapshot.paths)
            yield fault(
                audit, mention, f"`{mention.text}` is cited from {mention.source}, which has no such path.{hint}"
            )
        else:
            loose[mention.member, mention.record].append(mention)
    for first, *others in loose.values():
        message = f"The source neither has nor produces {listed(each.text for each in (first, *others))}"
        steps = {each.line: audit.at(each) for each in others if each.line != first.line}
        yield doubt(audit, first, message, *list(steps.values())[:3], withhold="what is said of these names.")
    yield from _misplaced_parts(audit)


def unanchored(audit: Audit) -> list[Mention]:
    """The code spans that name something which the source does not have."""
    absences = {name for name, record in audit.records.records.items() if record.kind == "ABS"}
    needs = {
        mention: words
        for mention in audit.mentions
        if (words := _words(mention, audit))
        and (mention.source or not (mention.record in absences or names.is_disowned(mention)))
    }
    absent = names.absent_words({word for words in needs.values() for word in words}, audit.files, audit.cited_files)
    return [mention for mention, words in needs.items() if absent.intersection(words) or _is_no_member(mention, audit)]


def _is_no_member(mention: Mention, audit: Audit) -> bool:
    """`Runner.save`, when the records' only `Runner` inherits nothing and has no `save`."""
    *_, owner, member = f"..{names.symbol_in(mention.text)}".split(".")
    classes = [unit for path in audit.cited_files if owner for unit in audit.units_named(path, owner)]
    if len(classes) != 1 or not classes[0].lacks(member):
        return False
    texts = audit.files.small_texts.values()
    return sum(text.count(f"class {owner}") for text in texts) == 1 and all(f"{owner}.{member}" not in t for t in texts)


def _words(mention: Mention, audit: Audit) -> list[str]:
    """What the source's text must hold for the span to stand."""
    if audit.files.resolve(mention.text) or audit.files.is_out_of_reach(mention.text):
        return []
    if not names.is_path(mention.text):
        return [word for word in names.words_to_find(mention.text) if word not in PROFILE_AXES]
    path = PurePosixPath(mention.text)
    if names.is_code_file(mention.text) and (mention.source or audit.files.resolve(path.name)):
        return [mention.text]  # a file of that name in another folder does not produce this one
    # The rest of a run-time path is often put together from settings.
    return [path.name] if mention.source or names.is_code_file(mention.text) else names.words_to_find(path.stem)


def _pinned_sources(audit: Audit) -> set[str]:
    return {row.cells[0].strip("`") for row in audit.records.register if audit.records.pin.revision in row.text}


def _links(audit: Audit) -> Iterator[Finding]:
    for link in audit.records.links:
        if link.cited and link.member not in DERIVED and audit.is_ours(link.cited):
            placed = locate(None, link.cited, audit.files)
            if placed.status == "missing":
                yield fault(audit, link, f"The link {placed.reason}")


def _misplaced_parts(audit: Audit) -> Iterator[Finding]:
    """One stored file cannot be part of another."""
    for record in audit.records.records.values():
        for parent in filter(audit.records.records.__contains__, record.parents):
            part, whole = (audit.wiring.stored_files(identity(name, audit)) for name in (record.id, parent))
            named = {file for span in audit.footings[parent].spans for file in audit.wiring.stored_files(span.text)}
            if part and whole and not part & named and not identity(parent, audit).endswith("/"):
                message = f"`{record.id}` is stored in {listed(sorted(part))}, but its whole is {listed(sorted(whole))}"
                found = doubt(audit, record.place, message, withhold=f"that it is part of `{parent}`.")
                yield replace(found, records=(record.id, parent))
