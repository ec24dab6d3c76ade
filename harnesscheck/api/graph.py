"""Maps a harness: what produces and what consumes each file, field, setting, process and model call."""

from harnesscheck.analyzer.codebase import Progress
from harnesscheck.analyzer.coverage import require_something_to_analyse
from harnesscheck.analyzer.program import Program
from harnesscheck.analyzer.workers import analysing
from harnesscheck.api.claims import ClaimsFile, given_claims
from harnesscheck.api.review import review_program
from harnesscheck.reports.maps.neighbourhood import neighbourhood
from harnesscheck.sources.target import Target, open_target
from harnesscheck.types.report import Report


@analysing()
def graph(
    path: Target,
    rev: str | None = None,
    *,
    around: str | None = None,
    depth: int = 1,
    claims: ClaimsFile = None,
    cache: bool = True,
    progress: Progress | None = None,
) -> Report:
    """A report whose `graph` is the whole, or what is within `depth` edges of the node `around`. No rule is run."""
    with open_target(path, rev) as snapshot:
        require_something_to_analyse(snapshot)
        program = Program(snapshot, cache=cache, progress=progress, include=given_claims(claims).cited)
        report = review_program(program, rules=(), with_graph=True)
    assert report.graph is not None
    drawn = report.graph if around is None else neighbourhood(report.graph, around, depth)
    return Report("graph", report.subject, report.coverage, graph=drawn)
