import json
import re
from dataclasses import replace

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from sarif import loader
from sarif_pydantic import Sarif

from harnesscheck import Evidence, render
from harnesscheck.reports import markup
from harnesscheck.types.report import Coverage, Skipped

FORMATS = ["terminal", "json", "markdown", "html", "sarif", "github"]
CONTROLS = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e\udc80-\udcff]")


def on_github(markdown):
    return cmarkgfm.github_flavored_markdown_to_html(markdown, options=Options.CMARK_OPT_UNSAFE)


@pytest.mark.parametrize("form", ["terminal", "json", "markdown", "html"])
def test_every_part_is_shown(form, full_report):
    text = render(full_report(), form)

    parts = ["The gate passes on an error", "that the scores compare", "the defaults agree", "RT-gate", "runtime.md"]
    parts += ["guards admit", "a way round", "with_skill", "cites a source", "Every change is gated", "suppressed"]
    assert [part for part in (*parts, "old.py", "not Python 3", "A note.", "a1a1a1") if part not in text] == []


def test_terminal_annotates_source_and_ends_on_the_verdict(full_report):
    text = render(full_report())

    assert text.startswith(
        "blocker[fail-open]: The gate passes on an error\n"
        "   --> gate.py:12-13\n"
        " 12 | / except OSError:\n"
        " 13 | |     return True\n"
        "    | |__^ an error becomes `True`\n"
        "   --> gate.py:30\n"
        " 30 | if admit(change):\n"
        "    | ----------------- the change is admitted\n"
    )
    assert text.endswith("\n1 blocker, 1 limit, 1 file unread, 1 suppressed.\n")


def test_colour_adds_nothing_but_colour(full_report, hostile):
    coloured = render(full_report(hostile), colour=True)

    plain = re.sub(r"\x1b\[[\d;]*m", "", coloured)
    assert plain != coloured
    assert plain == render(full_report(hostile))


@pytest.mark.parametrize("form", ["terminal", "markdown", "html"])
def test_code_that_was_not_analysed_is_said_first(form, full_report):
    text = render(replace(full_report(), coverage=Coverage(other_languages=(("TypeScript", 9),))), form)

    assert text.index("The code was not analysed") < text.index("The gate passes")


def test_json_has_the_fixed_keys(full_report):
    document = json.loads(render(full_report(), "json"))

    assert document["schema"] == 1
    assert [each["rule"] for each in document["blockers"]] == ["fail-open"]
    assert document["limits"][0]["records"] == ["RT-gate"]
    assert document["limits"][0]["evidence"][0].keys() >= {"path", "line", "end_line", "note"}
    assert document["records"][0].items() >= {"id": "RT-gate", "status": "broken"}.items()
    assert document["quotes"][0].keys() >= {"member", "line", "path", "status"}
    assert document["claims"][0].keys() >= {"claim", "status", "evidence"}
    assert document["coverage"]["skipped"] == [{"path": "old.py", "reason": "not Python 3"}]
    assert (document["coverage"]["python_files"], document["coverage"]["python_lines"]) == (2, 60)


def test_markdown_has_a_map_and_links_pinned_to_the_commit(full_report):
    html = on_github(render(full_report(), "markdown"))

    assert f'href="https://example.com/team/harness/blob/{"a1" * 20}/evals/gate.py#L12-L13"' in html
    assert "flowchart LR" in html and ":::blocker" in html


def test_markdown_of_a_large_report_fits_in_a_comment(full_report):
    report = full_report()

    coverage = replace(report.coverage, skipped=report.coverage.skipped * 900)

    text = render(replace(report, findings=report.findings[:1] * 900, coverage=coverage), "markdown")

    assert len(text) < 65_536
    assert "900 blockers" in text and "more findings" in text and "old.py" in text and "and 875 more" in text


def test_sarif_is_read_by_other_libraries(full_report, tmp_path):
    file = tmp_path / "report.sarif"
    file.write_text(render(full_report(), "sarif"))

    records = loader.load_sarif_file(str(file)).get_records()
    run = Sarif.model_validate_json(file.read_text()).runs[0]

    assert [(each["Code"], each["Severity"], each["Location"], each["Line"]) for each in records] == [
        ("fail-open", "error", "evals/gate.py", 12),
        ("unforwarded-setting", "warning", "evals/setup.py", 8),
    ]
    assert all(rule.short_description and rule.full_description and rule.help for rule in run.tool.driver.rules)


def test_sarif_has_the_chain_and_what_went_unread(full_report):
    run = json.loads(render(full_report(), "sarif"))["runs"][0]

    steps = run["results"][0]["codeFlows"][0]["threadFlows"][0]["locations"]
    assert [step["location"]["physicalLocation"]["region"]["startLine"] for step in steps] == [12, 30]
    assert run["invocations"][0]["executionSuccessful"] is True  # or code scanning would drop the results
    assert "old.py" in run["invocations"][0]["toolExecutionNotifications"][0]["message"]["text"]


def test_sarif_tells_twin_findings_apart_and_follows_them_down_a_file(full_report):
    def hashes(*lines):
        steps = [(Evidence("gate.py", line, line, "", "return True"),) for line in lines]
        report = replace(full_report(), findings=tuple(replace(full_report().findings[0], evidence=s) for s in steps))
        results = json.loads(render(report, "sarif"))["runs"][0]["results"]
        return {result["partialFingerprints"]["primaryLocationLineHash"] for result in results}

    assert len(hashes(3, 9)) == 2
    assert hashes(3, 9) == hashes(13, 19)


def test_annotations_put_the_worst_first(full_report):
    lines = render(full_report(), "github").splitlines()

    assert lines[0].startswith("::error file=evals/gate.py,line=12,endLine=13,title=blocker[fail-open]::The gate")
    assert [line.split()[0] for line in lines] == ["::error", "::error", "::warning", "::notice"]


@pytest.mark.parametrize("form", FORMATS)
def test_no_control_character_gets_through(form, full_report, hostile):
    assert not CONTROLS.search(render(full_report(hostile), form))


@pytest.mark.parametrize("padding", range(0, 60, 3))
def test_terminal_cannot_command_a_ci_runner(padding, full_report, hostile):
    text = render(full_report(f" {'x' * padding} {'::error::boom ' * 9}{hostile}"))

    assert "[bold red]x[/]" in text
    assert "##[" not in text
    assert not [line for line in text.splitlines() if line.lstrip().startswith("::")]


def test_annotations_cannot_be_forged(full_report, hostile):
    lines = render(full_report(hostile), "github").splitlines()

    assert len(lines) == 4
    assert all(re.fullmatch(r"::\w+ (\w+=[^:,]+,)*title=[^:,]+::.*", line) for line in lines)
    assert "%250A" in lines[0]


def test_markdown_keeps_its_structure(full_report, hostile):
    def tags(text):
        return [tag for tag in re.findall(r"<(\w+)", on_github(render(full_report(text), "markdown"))) if tag != "code"]

    assert tags(hostile) == tags("")
    assert "&lt;script&gt;alert(1)&lt;/script&gt;" in on_github(render(full_report(hostile), "markdown"))


@pytest.mark.parametrize("form", ["dot", "mermaid"])
def test_graph_labels_stay_labels(form, full_report, hostile):
    def skeleton(text):
        label = r'"(\\.|[^"\\])*"' if form == "dot" else r'"([\w ./,():#-]|#\d+;)*"'
        return re.sub(label, "", render(replace(full_report(text), command="graph"), form))

    assert skeleton(hostile) == skeleton("")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.text("ab1 \\`*_[]()<>|~&#!-+=.:;/", min_size=1).map(str.strip).filter(bool))
def test_escaped_text_reads_back_the_same(text):
    parser = MarkdownIt().enable(["table", "strikethrough"])
    cells = markup.table(["x", "y"], [[markup.escape(text), markup.code(text)]])

    tokens = parser.parse(f"{markup.escape(text)}\n\n{cells}")

    paragraph, _, _, cell, span = ([(c.type, c.content) for c in t.children] for t in tokens if t.type == "inline")
    assert tokens[0].type == "paragraph_open"
    assert paragraph == cell == [("text", text)]
    assert span == [("code_inline", text)]


def test_sarif_of_a_run_in_which_a_rule_crashed_is_unsuccessful(full_report):
    coverage = Coverage(skipped=(Skipped("rule:fail-open", r"a \[link\](https://a.test)"),))
    (invocation,) = json.loads(render(replace(full_report(), coverage=coverage), "sarif"))["runs"][0]["invocations"]
    notice = invocation["toolExecutionNotifications"][0]

    assert (invocation["executionSuccessful"], notice["level"]) == (False, "error")
    assert notice["message"]["text"].endswith(r"a \\\[link\\\](https://a.test)")


def test_sarif_places_even_a_finding_that_has_no_evidence(full_report):
    report = full_report()
    report = replace(report, findings=(replace(report.findings[0], evidence=()),))
    (run,) = json.loads(render(report, "sarif"))["runs"]

    assert (len(run["results"][0]["locations"]), run["columnKind"]) == (1, "unicodeCodePoints")
