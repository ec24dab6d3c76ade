import json
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import harnesscheck
from harnesscheck.api.claims import claims_schema
from harnesscheck.cli import main

ROOT = Path(__file__).parents[2]
GATE = """\
import subprocess

def gate_passes():
    try:
        return subprocess.check_output(["judge"]) == b"yes"
    except OSError:
        return True
"""
RECORD = "## Shared records\n\n#### RT-CMP-gate — Gate\n\n> return True\n> --- `gate.py`\n"


def test_the_published_schema_is_current():
    assert (ROOT / "docs/claims.schema.json").read_text() == claims_schema(), "run `make docs`"


@pytest.mark.parametrize("example", harnesscheck.explain("claim").examples, ids=lambda each: each.kind)
def test_the_rule_page(example, tree):
    findings = harnesscheck.check(tree(example.files), select=["claim"]).findings
    lines = example.files["cohort.py"].split("\n")
    marked = [number for number, line in enumerate(lines, 1) if "# <--" in line]
    assert [finding.evidence[0].line for finding in findings] == marked


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("claims:\n  - record: A\n    gaurds: {}", ":3: there is no predicate or key `gaurds`. Did you mean `guards`"),
        ("claims:\n  - reads:\n      by: a.py\n      waht: b", ":4: there is no key `waht`. Did you mean `what`"),
        ("claims:\n  - not:\n      Exists: a", ":3: there is no predicate or key `Exists`. Did you mean `exists`"),
        ("claims:\n  - exists: a\n  - reads: {by: a.py}", ":3: `reads` needs `what`"),
        ("claims:\n  - record: A", ":2: the claim has no predicate"),
        ("claims:\n  - exists: a\n    fails_closed: b", ":3: a claim has one predicate"),
        ("claims:\n  - exists:", ":2: in `exists`: Expected `str`, got `null`"),
        ("claims:\n  - exists: a\n    exists: b", "given twice (line 3)"),
        ("claim:\n  - exists: a", ":1: there is no key `claim`. Did you mean `claims`"),
        ("version: 2\nnovelty: 1", ":1: format version 2 needs a later harnesscheck"),
        ("acknowledged:\n  - {rule: fail-open, at: a.py, reason: ' '}", ":2: `reason` is empty"),
        ("acknowledged:\n  - {rule: failopen, at: a.py, reason: x}", "Did you mean `fail-open`"),
        ("claims: [", "not valid YAML"),
    ],
)
def test_a_fault_is_an_error_with_its_line(tree, text, message):
    result = CliRunner().invoke(main, ["check", str(tree({"gate.py": GATE, "harnesscheck.yaml": text}))])
    assert result.exit_code == 2
    assert message in result.stderr


def test_a_misnamed_file_is_not_passed_over(tree):
    with pytest.raises(harnesscheck.HarnesscheckError, match="rename it"):
        harnesscheck.check(tree({"gate.py": GATE, "harnesscheck.yml": "claims: []"}))


def test_a_file_saved_on_windows_reads_the_same(tree):
    text = "\ufeffversion: 1\r\nclaims:\r\n\r\n  - exists: .\\gate.py::gate_passes()\r\n  - exists: gone\r\n"
    report = harnesscheck.check(tree({"gate.py": GATE, "harnesscheck.yaml": text}), select=["claim"])
    assert [each.status for each in report.claims] == ["supported", "refuted"]
    assert [(step.path, step.line) for step in report.blockers[0].evidence] == [("harnesscheck.yaml", 5)]


def test_review_lists_the_targets_file_and_gives_it_no_force(tree):
    text = "claims:\n  - exists: gone\nacknowledged:\n  - {rule: fail-open, at: gate.py, reason: Ours.}"
    root = tree({"gate.py": GATE, "harnesscheck.yaml": text})
    report = json.loads(CliRunner().invoke(main, ["review", str(root), "--format", "json"]).stdout)
    assert not report["claims"] and not report["suppressed"]
    assert any("harnesscheck.yaml" in note for note in report["coverage"]["notes"])

    named = harnesscheck.review(root, claims=root / "harnesscheck.yaml")
    assert [each.rule for each in named.findings] == ["claim"]
    assert [(each.finding.rule, each.reason) for each in named.suppressed] == [("fail-open", "Ours.")]


def test_an_acknowledgement_of_nothing_is_a_limit(tree):
    text = "acknowledged:\n  - {rule: fail-open, at: gate.py::gate_passes, reason: Ours.}"
    report = harnesscheck.check(tree({"gate.py": GATE.replace("True", "False"), "harnesscheck.yaml": text}))
    assert [(each.rule, each.level) for each in report.findings] == [("claim", "limit")]


@pytest.mark.parametrize("verb", ["verify", "drift"])
def test_claims_beside_the_records_bear_on_them(tree, verb):
    claims = """\
claims:
  - {record: RT-CMP-gate, fails_closed: gate.py::gate_passes}
  - {record: RT-CMP-gaet, exists: gate.py}
"""
    records = tree({"runtime.md": RECORD, "harnesscheck.yaml": claims}, "records")
    report = getattr(harnesscheck, verb)(records, tree({"gate.py": GATE}))
    assert [each.status for each in report.claims] == ["refuted", "refuted"]
    assert "Did you mean `RT-CMP-gate`" in report.claims[1].reason
    assert [each.status for each in report.records] == ["broken"]


def test_an_acknowledged_finding_leaves_the_limits_for_the_account(tree):
    text = "acknowledged:\n  - {rule: fail-open, at: gate.py::gate_passes, reason: The judge is optional.}"
    records, source = tree({"runtime.md": RECORD}, "records"), tree({"gate.py": GATE})
    command = ["verify", str(records), "--source", str(source), "--format", "markdown"]
    assert "gate_passes" in CliRunner().invoke(main, command).stdout.partition("## Limits")[2]

    (records / "harnesscheck.yaml").write_text(text)
    account, _, limits = CliRunner().invoke(main, command).stdout.partition("## Limits")
    assert "The judge is optional." in account and "gate_passes" not in limits


def test_without_a_source_a_claim_is_undetermined(tree):
    records = tree({"runtime.md": RECORD, "harnesscheck.yaml": "claims: [{not: {exists: gone}}]"}, "records")
    assert [each.status for each in harnesscheck.verify(records).claims] == ["undetermined"]


IDS = st.sampled_from(["gate.py", "gate.py::gate_passes", "gate.py::", "::", "env:", "flag:", "process:", "model:"]) | (
    st.text("ab.py:#/*[ ", min_size=1, max_size=8)
)
PAIRS = {"reads": "by what", "calls": "by what", "guards": "guard effect", "flows": "from to", "forwards": "setting to"}
CLAIMS = st.one_of(
    *(st.fixed_dictionaries({name: IDS}) for name in ("exists", "fails_closed")),
    *(
        st.fixed_dictionaries({name: st.fixed_dictionaries(dict.fromkeys(keys.split(), IDS))})
        for name, keys in PAIRS.items()
    ),
    st.dictionaries(st.sampled_from(["not", "says", "record", "reads"]), st.none() | IDS | st.lists(IDS, max_size=1)),
)


@pytest.fixture(scope="module")
def harness(tmp_path_factory):
    root = tmp_path_factory.mktemp("harness")
    (root / "gate.py").write_text(GATE)
    return root


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(claim=CLAIMS)
def test_any_claim_is_decided_or_refused_with_its_line(harness, claim):
    (harness / "harnesscheck.yaml").write_text(json.dumps({"claims": [claim]}))
    try:
        assert len(harnesscheck.review(harness, rules=[], claims=harness / "harnesscheck.yaml").claims) == 1
    except harnesscheck.HarnesscheckError as error:
        assert str(error).startswith("harnesscheck.yaml:1: ")


def test_a_role_that_names_nothing_is_a_limit(tree):
    text = "roles:\n  held_out: [data/test.jsonl, data/tset.jsonl]\n  agent_visible: [data/]"
    root = tree({"gate.py": "", "data/test.jsonl": "{}", "harnesscheck.yaml": text})
    (finding,) = harnesscheck.check(root).findings
    assert "Did you mean `data/test.jsonl`" in finding.message and finding.evidence[0].line == 2
