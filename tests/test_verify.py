"""`verify` on the example's record set, with one thing wrong at a time."""

import hashlib
import json
import re
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from commonplace.lib.directory_layout import Role, protocol_findings
from commonplace.lib.quote_grounding import GitPin, resolve_citations
from commonplace.lib.quote_matching import parse_blockquotes, ranged_prose_anchors
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import harnesscheck
from harnesscheck.cli import main

EXAMPLES = Path(__file__).parent.parent / "examples"


def edit(file, old, new):
    text = file.read_text("utf-8")
    assert old in text
    file.write_text(text.replace(old, new, 1), "utf-8")


def run(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def about_records(report):
    return [finding for finding in report.findings if finding.rule.startswith("record-")]


@pytest.fixture
def source(tmp_path):
    return shutil.copytree(EXAMPLES / "harness", tmp_path / "harness")


@pytest.fixture
def records(tmp_path):
    return shutil.copytree(EXAMPLES / "records", tmp_path / "records")


@pytest.fixture
def pin(records, source, commit):
    """Makes the source a repository, and pins the records to its commit."""
    revision = commit(source)
    for file in records.iterdir():
        text = re.sub(r"sha256:\w+", revision, file.read_text("utf-8"))
        file.write_text(text.replace(": directory", ": git").replace("| directory", "| git"), "utf-8")
    return revision


def test_the_example_holds_outside_any_repository(records, source):
    report = harnesscheck.verify(records, source)

    assert about_records(report) == []
    assert {record.status for record in report.records} == {"holds"}
    assert [quote.status for quote in report.quotes] == ["found"] * 8
    assert report.exit_status() == 0


def test_a_source_fault_is_a_limit_on_the_records_that_it_touches(records, source):
    (found,) = [each for each in harnesscheck.verify(records, source).limits if each.rule == "unforwarded-setting"]

    assert {"RT-RTE-baseline", "RT-RTE-gate"} <= set(found.records)
    assert "RT-RTE-ledger" not in found.records


def test_the_example_shows_five_kinds_of_fault(records, source):
    kinds = {"fail-open", "unforwarded-setting", "dropped-denominator", "unverified-score", "broken-handoff"}

    assert kinds <= {finding.rule for finding in harnesscheck.verify(records, source).limits}


def test_a_source_fault_blocks_the_record_that_asserts_the_opposite(records, source):
    edit(records / "runtime.md", "strength: protocol", "strength: invariant")

    (found,) = harnesscheck.verify(records, source).blockers

    assert found.rule == "fail-open" and "RT-RTE-gate" in found.records


def test_pinned_content_is_found_in_any_history(records, source, commit):
    commit(source)
    (source / "gate.py").unlink()
    commit(source)

    assert about_records(harnesscheck.verify(records, source)) == []


def test_a_changed_directory_is_not_taken_for_the_pinned_one(records, source):
    edit(source / "gate.py", "accuracy fell", "worse")

    with pytest.raises(harnesscheck.HarnesscheckError, match="the records pin the content"):
        harnesscheck.verify(records, source)


def test_a_missing_commit_is_named_and_rev_replaces_it(records, source, pin, commit):
    shutil.rmtree(source / ".git")
    edit(source / "gate.py", "import json\n", "import json\n\n")
    commit(source)

    refused = run("verify", records, "--source", source)
    report = harnesscheck.verify(records, source, rev="HEAD")

    assert refused.exit_code == 2 and pin in refused.stderr
    assert not report.blockers
    assert [(quote.status, quote.now) for quote in report.quotes if quote.now] == [("moved", "gate.py:40")]
    assert any(pin in note for note in report.coverage.notes)


@pytest.mark.parametrize(
    ("member", "old", "new", "rule", "said"),
    [
        ("runtime", "> results = runner.run()", "> results = runner.go()", "quote", "does not occur"),
        ("runtime", "> --- `ledger.py`", "> --- `runner.py`", "quote", "does not occur in `runner.py`"),
        ("runtime", "> --- `ledger.py`", "> --- `../harness/ledger.py`", "quote", "is in `ledger.py`"),
        ("runtime", "gate.py:39-39", "gate.py:900-901", "quote", "not at the lines"),
        ("runtime", "> results = runner.run()", "> results", "quote", "occurs 4 times"),
        ("runtime", "- Immediate return: nothing.\n", "", "form", "does not answer `Immediate return`"),
        ("runtime", "- Immediate return", "* immediate Return", "form", "must start exactly `- Immediate return:`"),
        ("runtime", "inapplicable — the", "Inapplicable, the", "form", "inapplicable — reason"),
        ("runtime", "status: wired", "status: working", "form", "not a conclusion status"),
        ("runtime", "strength: protocol", "strength: absolute", "form", "not a guarantee strength"),
        ("runtime", "Label: No automatic rollback\n", "", "form", "`Label:`"),
        ("runtime", "#### RT-ABS-rollback", "#### RT-CLM-screened-edits", "form", "declared twice"),
        ("runtime", "#### RT-ABS-rollback", "#### RT-ABS-Roll_back", "form", "declares nothing"),
        ("runtime", "`ledger.py` appends", "`ledger.py:11` appends", "form", "line numbers"),
        ("runtime", "tuner-01", "tuner-02", "form", "`run-id`"),
        ("memory", "source-identity", "type: twice\nsource-identity", "form", "given twice"),
        ("boundary", "| `runner.py` | Included: scoring |\n", "", "form", "does not classify `runner.py`"),
        ("boundary", "; doctrine/design", "; hearsay", "form", "not an evidence layer"),
        ("boundary", "| `triage-tuner` |", "| `another` |", "form", "No row"),
        ("runtime", "[RT-RTE-gate](#rt-rte-gate)", "[RT-RTE-door](#rt-rte-door)", "citation", "not declared"),
        ("runtime", "(#rt-rte-gate)", "(#rt-rte-ledger)", "citation", "same record"),
        ("runtime", "SRC-1", "SRC-2", "citation", "not in the source register"),
        ("memory", "#boundary-and-evidence", "#scope", "citation", "no heading"),
        ("runtime", "SRC-1, `runner.py`", "SRC-1, `lib/runner.py`", "anchor", "no such path"),
        ("runtime", "`passes_screen`", "`screen_prompt`", "anchor", "`screen_prompt`"),
        ("runtime", "`passes_screen`", "`Runner.passes_screen`", "anchor", "`Runner.passes_screen`"),
        ("runtime", "`--accuracy`", "`--best-score`", "anchor", "`--best-score`"),
        ("runtime", "status: uninspected", "status: observed", "status", "observed run"),
        ("runtime", "checkout|revert", "checkout|rejected", "status", "has matches"),
    ],
)
def test_a_seeded_error_is_reported_once(records, source, member, old, new, rule, said):
    edit(records / f"{member}.md", old, new)

    (finding,) = about_records(harnesscheck.verify(records, source))

    assert finding.rule == f"record-{rule}"
    assert said in finding.message
    assert finding.evidence[0].path == f"{member}.md"


def test_windows_line_ends_and_marks_change_nothing(records, source):
    expected = harnesscheck.verify(records, source)
    for file in (*records.iterdir(), *source.glob("*.py")):
        mark = b"\xef\xbb\xbf" * (file.suffix == ".md")
        file.write_bytes(mark + file.read_bytes().replace(b"\n", b"\r\n"))

    report = harnesscheck.verify(records, source)

    assert (report.records, report.quotes, report.findings) == (expected.records, expected.quotes, expected.findings)


@pytest.mark.parametrize(
    ("pattern", "typed", "status", "said"),
    [
        (r": (sha256:\w+)$", r': "\1"', 0, ""),
        (r"^> --- ", "> — ", 0, ""),
        (r"^(#+) ", "\\1\xa0", 0, ""),
        (r"^#{2,3} .*", lambda found: found[0].title(), 0, ""),
        (r"^- ", "* ", 1, "no other bullet"),
        (r"^Label:", "label:", 1, "must start exactly `Label:`"),
        (r"\A", "\n", 1, "on line 1"),
        (r"(?<=sha256:)\w+", lambda found: found[0].upper(), 2, "in lower case"),
    ],
)
def test_records_as_people_type_them_read_the_same_or_name_the_cause(records, source, pattern, typed, status, said):
    for file in records.glob("*.md"):
        file.write_text(re.sub(pattern, typed, file.read_text("utf-8"), flags=re.MULTILINE), "utf-8")

    result = run("verify", records, "--source", source, "--format", "json")

    assert result.exit_code == status and said in result.output
    assert status == 2 or [each["status"] for each in json.loads(result.stdout)["quotes"]] == ["found"] * 8


def test_the_manifest_is_checked_and_absent_members_are_unread(records, source):
    hashes = {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in records.iterdir()}
    members = {name: {"sha256": value} for name, value in (hashes | {"workflow.md": "0" * 64}).items()}
    (records / "ARTIFACT.yaml").write_text(json.dumps({"members": members}))

    whole = harnesscheck.verify(records, source)
    edit(records / "memory.md", "Scores outlive", "Numbers outlive")
    (blocker,) = harnesscheck.verify(records, source).blockers

    assert [each.path for each in whole.coverage.skipped] == ["workflow.md"] and whole.exit_status() == 3
    assert "`memory.md` is not the file" in blocker.message


def test_without_a_source_nothing_looks_verified(records):
    report = harnesscheck.verify(records)

    assert {each.status for each in (*report.quotes, *report.records)} == {"unverified"}
    assert report.exit_status() == 3


def test_a_capture_is_checked_against_its_hash(tree):
    paper = b"<p>The agent keeps a library of skills.</p>"
    front = f"source: {{kind: capture, revision: v1, sha256: {hashlib.sha256(paper).hexdigest()}}}"
    records = tree({"review.md": f"---\n{front}\n---\n> a library of skills\n> --- `/papers/paper.html`\n"}, "records")
    files = tree({"paper.html": paper, "other.html": b"a library of skills"})

    assert [quote.status for quote in harnesscheck.verify(records, files / "paper.html").quotes] == ["found"]
    with pytest.raises(harnesscheck.HarnesscheckError, match="has no such file"):
        harnesscheck.verify(records, files / "other.html")


def test_an_earlier_dialect_has_its_pin_in_the_overview_and_bare_ids(tree, commit):
    source = tree({"gate.ts": "export const admit = (score, best) => score >= best;\n"})
    revision = commit(source)
    overview = f"---\nreviewed-boundary: {revision}\n---\n| ID | kind |\n|---|---|\n| SRC-1 | git |\n"
    runtime = (
        "#### RTE-1 — The gate\n\n- **Evidence:** `gate.ts` (`SRC-1`); see MEM-OBJ-1 and RTE-2.\n\n"
        f"> score >= best\n> --- `gate.ts:1-1` @ `{revision}`\n"
    )
    (source / "gate.ts").unlink()

    report = harnesscheck.verify(tree({"overview.md": overview, "runtime.md": runtime}, "records"), source)

    assert [finding.message[:33] for finding in report.findings] == ["`RTE-2` is cited but not declared"]
    assert [quote.status for quote in report.quotes] == ["found"]
    assert [each.path for each in report.coverage.skipped] == ["memory.md"]


@pytest.mark.parametrize(
    ("path", "code", "status"),
    [
        ("a.py", "def f(x):\n    check(x)\n    save(x)\n", "found"),
        ("a.py", "def f(x):\n    # check(x)\n    # save(x)\n    pass\n", "inert"),
        ("a.py", 'def f(x):\n    pass\n    """\n    check(x)\n    save(x)\n    """\n', "inert"),
        ("a.py", 'def f(x):\n    """\n    check(x)\n    save(x)\n    """\n', "inert"),
        ("a.py", 'def f(x):\n    """Use it like this:\n\n    check(x)\n    save(x)\n    """\n', "found"),
        ("a.py", 'OLD = """\ncheck(x)\nsave(x)\n"""\n', "inert"),
        ("a.py", 'PROMPT = """\ncheck(x)\nsave(x)\n"""\nask(PROMPT)\n', "found"),
        ("a.py", "def f(x):\n    return x\n    check(x)\n    save(x)\n", "inert"),
        ("a.py", "def f(x):\n    if False and x:\n        check(x)\n        save(x)\n", "inert"),
        ("a.py", "def f(x):\n    if x:\n        return\n    check(x)\n    save(x)\n", "found"),
        ("a.ts", "/*\ncheck(x)\nsave(x)\n*/\n", "inert"),
        ("a.ts", "/* first */ check(x)\nsave(x)\n", "found"),
    ],
)
def test_quoted_code_must_still_be_code(tree, path, code, status):
    records = tree({"review.md": f"> check(x)\n> save(x)\n> --- `{path}`\n"}, "records")

    assert [quote.status for quote in harnesscheck.verify(records, tree({path: code})).quotes] == [status]


def test_plain_markdown_may_attribute_without_backticks_or_to_a_person(tree):
    records = tree({"review.md": "> LIMIT = 4\n> --- gate.py:1\n\n> Less is more.\n> --- A. Designer\n"}, "records")

    report = harnesscheck.verify(records, tree({"gate.py": "LIMIT = 3\n"}))

    assert [(quote.path, quote.status) for quote in report.quotes] == [("gate.py", "missing")]


def test_records_inside_the_source_do_not_vouch_for_themselves(tree):
    root = tree(
        {"gate.py": "LIMIT = 3\n", "docs/review.md": "`no_such_name` is set:\n\n> LIMIT = 3\n> --- `gate.py`\n"}
    )

    (finding,) = harnesscheck.verify(root / "docs", root).findings

    assert "`no_such_name`" in finding.message and finding.evidence[0].path == "docs/review.md"


@pytest.mark.parametrize("broken", [False, True])
def test_the_upstream_validator_accepts_the_document(records, source, pin, broken):
    edit(records / "runtime.md", "`passes_screen`", "`screen_prompt`")
    if broken:
        edit(records / "runtime.md", "> --- `ledger.py`", "> --- `runner.py`\n\nSee SRC-7 and `gate.py:3`.")

    result = run("verify", records, "--source", source, "--format", "markdown")
    body = result.stdout.split("---\n", 2)[2]
    role = Role("verification", "report-verification.md", "", verifies=("runtime", "memory", "reconciliation"))
    resolved = resolve_citations(parse_blockquotes(body), GitPin("triage-tuner", pin, source), kind="code")

    assert result.exit_code == int(broken)
    assert ("## Blockers\n\nnone\n" in body) != broken
    assert protocol_findings(role, body) == []
    assert ranged_prose_anchors(body) == []
    assert resolved and {each.status for each in resolved} == {"match"}


def test_check_says_why_the_document_is_stale(records, source, pin, commit):
    document = records / "report-verification.md"
    command = "verify", records, "--source", source, "-o", document

    def stale(*more):
        result = run(*command, "--check", *more)
        return result.exit_code, result.stderr.partition(" is ")[2].partition(".")[0]

    assert stale() == (1, "stale: it does not exist")
    run(*command)
    assert stale() == (0, "up to date")
    edit(source / "gate.py", "accuracy fell", "worse")
    assert stale("--rev", commit(source)) == (1, "stale: the source changed")
    edit(document, "- verifier: `", "- verifier: `0.0.1 ")
    assert stale() == (1, "stale: the verifier changed")
    run(*command)
    edit(records / "memory.md", "Scores outlive", "Numbers outlive")
    assert stale() == (1, "stale: the records changed")
    run(*command)
    edit(records / "harnesscheck.yaml", "claims:\n", "claims:\n  - exists: gate.py\n")
    assert stale() == (1, "stale: the records changed")


def test_a_member_is_never_overwritten(records, source):
    before = (records / "memory.md").read_bytes()

    assert run("verify", records, "--source", source, "-o", records / "memory.md").exit_code == 2
    assert (records / "memory.md").read_bytes() == before


@pytest.mark.parametrize(("files", "said"), [({}, "has no records"), ({"runtime.md": b"\xff\xfe#"}, "not UTF-8")])
def test_nothing_to_check_is_an_error(tree, source, files, said):
    with pytest.raises(harnesscheck.HarnesscheckError, match=said):
        harnesscheck.verify(tree(files, "empty"), source)


PIECES = [
    *(
        "\n",
        "\n\n",
        "---\n",
        "```",
        "> ",
        "> --- ",
        "`gate.py:1-2`",
        "`",
        " @ ",
        "| SRC-1 |",
        "|---|",
        "- ",
        ": ",
        "    ",
    ),
    *("#### RT-RTE-a", "#### On ", "[RT-RTE-a](#rt-rte-a)", "Part of: ", "Label: ", "## Authority-route ledger", "\r"),
    *("Amendment: ", "conclusion status: ", "source:", "[", "https://github.com/a/b/blob/abcdef1/x#L0", "\f", "\0"),
]


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_any_text_gives_a_report_that_keeps_the_declared_record(tree, text):
    files = {"memory.md": "#### MEM-OBJ-kept\n", "runtime.md": text, "boundary.md": text, "reconciliation.md": text}

    assert "MEM-OBJ-kept" in [record.id for record in harnesscheck.verify(tree(files, "records")).records]


def test_the_api_renders_the_document_that_the_command_writes(records, source):
    document = harnesscheck.render(harnesscheck.verify(records, source), "markdown")

    assert "## Verification" in document
    assert document == run("verify", records, "--source", source, "--format", "markdown").stdout


@pytest.mark.parametrize("command", ["verify", "drift"])
def test_the_page_has_the_map_and_links_only_what_is_in_the_source(command, records, source, pin):
    with (source / ".git/config").open("a") as config:
        config.write('[remote "origin"]\n  url = https://example.com/team/harness\n')
    edit(records / "runtime.md", "\n> ", "\n> nowhere ")
    (records / "harnesscheck.yaml").write_text("claims:\n  - exists: gate.py::gone\n")

    page = run(command, records, "--source", source / ".git", "--format", "html").stdout

    assert '<section id="map">' in page and '"id": "gate.py::gate"' in page
    assert "runtime.md:" in page and "harnesscheck.yaml:" in page
    linked = set(re.findall(rf'href="[^"]*/blob/{pin}/([^"#]+)', page))
    assert all((source / path).is_file() for path in linked)
    assert linked or command == "drift"  # which leaves out the faults that the source already had
