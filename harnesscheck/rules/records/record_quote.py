"""record-quote: a quotation is not in the source as stated."""

from collections.abc import Iterator

from harnesscheck.analyzer.quotes.locate import Placement, elsewhere, lines_of
from harnesscheck.analyzer.records.audit import Audit
from harnesscheck.rules.records.wording import doubt, fault
from harnesscheck.types.findings import Evidence, Finding
from harnesscheck.types.records import Quote


def record_quote(audit: Audit) -> Iterator[Finding]:
    pin = audit.records.pin
    for quote, placed in audit.placements.items():
        message = f"The {'link' if quote.text is None else 'quotation'} {placed.reason}"
        if placed.status in ("missing", "inert") or (audit.at_pin and placed.status in ("moved", "ambiguous")):
            yield fault(audit, quote, message, *_sightings(quote, placed, audit))
        elif placed.status in ("moved", "ambiguous"):
            withhold = "that the attribution singles out this passage at this revision."
            steps = _sightings(quote, placed, audit)
            yield doubt(audit, quote, message, *steps, withhold=withhold, holds="the text is in the source.")
        elif audit.records.dialect == "linked" and pin.kind == "git" and not audit.is_ours(quote.cited):
            yield fault(audit, quote, "The attribution is not to the pinned repository and revision")


def _sightings(quote: Quote, placed: Placement, audit: Audit) -> list[Evidence]:
    if placed.status == "missing" and quote.text and quote.text.strip():
        placed = elsewhere(quote.text, audit.files) or placed
    text = audit.files.text(placed.path) or ""
    return [audit.files.evidence(placed.path, *lines_of(text, match), "it is here") for match in placed.matches[:3]]
