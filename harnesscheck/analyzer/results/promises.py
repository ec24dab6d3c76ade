"""The sentences of the docs that guarantee something or report a gain, and what bears on each."""

import re
from collections.abc import Iterator
from dataclasses import replace

from msgspec import Struct

from harnesscheck.analyzer.excerpts import with_excerpts
from harnesscheck.analyzer.program import Program, once
from harnesscheck.analyzer.results.library import RESULTS, describes_present, pages
from harnesscheck.analyzer.results.manual import is_hidden
from harnesscheck.sources.pages import Page
from harnesscheck.types.claims import ClaimResult, ClaimStatus
from harnesscheck.types.findings import Evidence, Finding
from harnesscheck.types.report import Report
from harnesscheck.types.results import Promise

MOST_TEXT = 200_000  # characters of docs that are searched, nearest the root first
# Said of a whole procedure, these cover whatever their section told the reader to set.
_SWEEPING = re.compile(r"\b(unchanged|as-is|out of the box|no (other|further|code) changes)\b", re.IGNORECASE)
_GUARANTEE = re.compile(
    rf"(?<!-)\b(never|only|every|always|cannot|guarantee[sd]?|ensures)\b(?!-)|{_SWEEPING.pattern}", re.IGNORECASE
)
_GAIN = re.compile(
    r"(?<![\w.])(?<!version )[\d.]+%? ?(→|->) ?\d"
    r"|\b(improv|outperform|beat|boost|gain|rais|ris|rose|lift|jump)\w*\b.{0,80}?\d(%|\.\d|x\b| ?pp\b)"
    r"|\d(%|x| ?pp)\W{1,4}(\w+ )?(improvement|better|gain|higher|fewer)",
    re.IGNORECASE,
)
_SIGN = re.compile(r"(?i)never|only|every|always|cannot|guarantee|ensure|change|as-is|the box|\d[%x.]|→|->| ?pp\b")
_ABOUT_A_HARNESS = re.compile(
    r"\b(gat(e|ed|es|ing)|guard|test|train|held.?out|holdout|split|eval|scor|benchmark|candidate|propos|judge|grad(e|ing)"
    r"|verif|sandbox|leak|baseline|dataset|regress|reproduc|determinis|isolat|accura|pass rate|reward|agent|metric)",
    re.IGNORECASE,
)
_NOT_A_STATEMENT = re.compile(
    r"^\W*(never|always|only (use|run|set)|do|don't|use|run|set|pass|make|ensure|add|keep|see|open|if|to|note|please)\b"
    r"|\b(you|your|should|must|may|might|will|would|not only)\b|[?:]$",
    re.IGNORECASE,
)
_FOR_CONTRIBUTORS = re.compile(r"(?i)contributing|conduct|licen[cs]e|security|notice|(agents|claude|gemini|skill)\.md")
_SENTENCE = re.compile(r"\S.*?(?:(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?](?=\s+[^a-z\s]|\s*$)|$)", re.DOTALL)
_SIGNATURE = re.compile(r"\b(\w+)\([^()]*\)")
_ORDER = ("refuted", "questioned", "supported", "not checked")


class _Sentence(Struct, frozen=True):
    promise: Promise
    trigger: str  # the words that make it one
    source: str  # its lines, with their markup
    section: str  # the source from its heading down to it


def with_promises(program: Program, report: Report) -> Report:
    """Lists the promises, each with the claim or finding that bears on it. Such a finding cites its promise."""
    sentences, unsearched = _sentences(program)
    questioned: dict[Promise, Finding] = {}
    findings = []
    for finding in report.findings:
        about = [each.promise for each in sentences if finding.subjects and _concerns(each, finding)]
        for promise in about:
            questioned.setdefault(promise, finding)
        cited = [replace(promise.at, note=f'promises: "{promise.text}"') for promise in about[:1]]
        findings.append(replace(finding, evidence=(*finding.evidence, *with_excerpts(program, tuple(cited)))))
    promises = [_settled(each, report.claims, questioned.get(each.promise)) for each in sentences]
    notes = [f"Promises were not looked for in {unsearched} further pages of the docs."] * bool(unsearched)
    return replace(
        report,
        findings=tuple(findings),
        promises=tuple(sorted(promises, key=lambda promise: _ORDER.index(promise.status))),
        coverage=replace(report.coverage, notes=(*report.coverage.notes, *notes)),
    )


def _settled(sentence: _Sentence, claims: tuple[ClaimResult, ...], finding: Finding | None) -> Promise:
    promise = sentence.promise
    bound = [(claim, quoted) for claim in claims if (quoted := _quoted_part(promise, claim.says))]
    for claim, _ in bound:
        if claim.status is ClaimStatus.REFUTED:
            return replace(promise, status="refuted", because=claim.reason)
    if finding:
        return replace(promise, status="questioned", because=finding.message, rule=finding.rule)
    for claim, quoted in bound if all(claim.status is ClaimStatus.SUPPORTED for claim, _ in bound) else ():
        # A claim on some other part of the sentence does not support what it promises.
        if _words(sentence.trigger) in quoted or (promise.kind == "gain" and re.search(r"\d", quoted)):
            return replace(promise, status="supported", because=claim.reason)
    return promise


def _quoted_part(promise: Promise, says: Evidence | None) -> str:
    if not says or says.path != promise.at.path or says.line > promise.at.end_line or says.end_line < promise.at.line:
        return ""
    shorter, longer = sorted((_words(says.excerpt), _words(promise.text)), key=len)
    return shorter if shorter in longer else ""


def _words(text: str) -> str:
    return " ".join(re.findall(r"\w+", text.lower()))


def _concerns(sentence: _Sentence, finding: Finding) -> bool:
    """A name that is also an ordinary word counts only where the docs write it as code."""
    # The parameters of a function that the finding does not name are that function's own.
    text = _SIGNATURE.sub(lambda found: found[0 if found[1] in finding.message else 1], sentence.promise.text)
    for subject in finding.subjects:
        name = re.split(r"::|[#:]", subject)[-1].lstrip("-")
        word = re.sub(r"\\?[-_]", "[-_]", re.escape(name)) + r"(?![\w-]|\.\w)"
        as_code = rf"(`|--|<code>){word}|^\s*{word} ?[:=]"
        if name and re.search(rf"(?<![\w-]){word}", text):
            if not name.isalpha() or re.search(as_code, sentence.source):
                return True
        elif name and sentence.section and re.search(as_code, sentence.section, re.MULTILINE):
            return True
    return False


@once
def _sentences(program: Program) -> tuple[list[_Sentence], int]:
    """The promises of the pages at the root, in the manual and in reports, and how many pages were left."""
    chosen = [
        page
        for page in pages(program)
        if (re.match(r"(docs?|reports?|results?)/|[^/]*$", page.path) or RESULTS.search(page.path.rpartition("/")[2]))
        and describes_present(page.path)
        and not is_hidden(page.path)
        and not _FOR_CONTRIBUTORS.search(page.path)
    ]
    chosen.sort(key=lambda page: (page.path.count("/"), not page.path.lower().startswith("readme."), page.path))
    found: list[_Sentence] = []
    size = 0
    for index, page in enumerate(chosen):
        if size > MOST_TEXT:
            return found, len(chosen) - index
        size += len(page.text)
        found += _promised(page)
    return found, 0


def _promised(page: Page) -> Iterator[_Sentence]:
    lines = page.text.split("\n")
    for passage in page.passages(_SIGN):
        if passage.kind != "prose" or not all(map(describes_present, passage.headings[1:])):
            continue
        for found in _SENTENCE.finditer(passage.text):
            text = " ".join(found[0].split())
            own = re.sub(r'["“][^"”]*["”]', "", text)  # what it quotes is not its promise
            gain = _GAIN.search(own)
            trigger = gain or (_ABOUT_A_HARNESS.search(own) and (_SWEEPING.search(own) or _GUARANTEE.search(own)))
            if trigger and len(text) < 400 and text.count(" ") > 2 and not _NOT_A_STATEMENT.search(text):
                at = Evidence(page.path, passage.line_at(found.start()), passage.line_at(found.end()))
                starts = [each.line for each in page.markdown.blocks if each.kind == "heading" and each.line < at.line]
                section = lines[starts[-1] : at.line] if starts and _SWEEPING.search(text) else []
                promise = Promise(text, at, "gain" if gain else "guarantee")
                yield _Sentence(promise, trigger[0], "\n".join(lines[at.line - 1 : at.end_line]), "\n".join(section))
