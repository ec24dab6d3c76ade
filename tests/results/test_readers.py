import csv
import io
import json
from contextlib import suppress

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from harnesscheck.sources.data import json_line, json_lines, parse_json, parse_yaml, yaml_line
from harnesscheck.sources.diffs import parse_diff
from harnesscheck.sources.numbers import agree, number
from harnesscheck.sources.pages import Page
from harnesscheck.sources.records.member import read_member
from harnesscheck.sources.tables import delimited_table
from harnesscheck.sources.transcripts import page_episodes
from harnesscheck.types.errors import UnreadableError

quick = settings(derandomize=True, max_examples=60, deadline=None, database=None)
values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text('ab"\\:,[]{} \n', max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('ab",:', max_size=3), inner, max_size=3),
    max_leaves=8,
)
MARKUP = ["<table>", "</table>", "<tr>", "<td colspan=2>", "<th rowspan=9>", "</td>", "<pre>", "<![", "<h2>", "<b>"]
MARKUP += ["User", "Agent:", "|", "|---|", "\n", "\n\n", "```", "# ", "- ", "> ", "1", "{", "}", "&#", "    ", "\r"]


@quick
@given(values, values)
def test_a_value_is_found_on_its_line(before, after):
    document = {"a": before, "b": [after, {"c": "needle"}]}
    for text, parse, locate in (
        (json.dumps(document, indent=1), parse_json, json_line),
        (yaml.safe_dump(document), parse_yaml, yaml_line),
    ):
        assert parse(text) == document
        assert "needle" in text.split("\n")[locate(text, ["b", 1, "c"]) - 1]


@quick
@given(st.floats(-1e9, 1e9), st.integers(1, 4), st.sampled_from(["f", "%"]))
def test_a_printed_number_covers_its_value_and_not_the_next(value, digits, form):
    printed = number(f"{value:,.{digits}{form}}")
    assert agree(printed, value)
    assert not agree(printed, value + 10**-digits * 2 + abs(value) * 1e-9)


@quick
@given(st.lists(st.text('ab ,;"\n', min_size=1).map(lambda text: f"x{text}x"), min_size=1), st.sampled_from(",;\t"))
def test_delimited_cells_survive(cells, delimiter):
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows([("text", "n"), *((cell, 1) for cell in cells)])
    assert [row.cells[0] for row in delimited_table("t.csv", out.getvalue()).rows] == cells


@settings(quick, max_examples=200)
@given(
    st.lists(st.sampled_from([*',;\t|"\n\r\0 -a1', "1,5", "1,234", "0/0", "sep=", "Total"]), max_size=30).map("".join)
)
def test_any_text_is_an_even_table_or_is_refused(text):
    with suppress(UnreadableError):
        table = delimited_table("t.csv", text)
        assert all(len(row) == len(table.header.cells) for _, row in table.records())


@settings(quick, max_examples=200)
@given(st.lists(st.sampled_from(MARKUP), max_size=30).map("".join), st.sampled_from(["p.md", "p.html"]))
def test_any_page_has_even_tables_and_passages_on_its_lines(text, path):
    page = Page(path, text)
    assert all(len(row.cells) == len(table.header.cells) for table in page.tables for row in table.rows)
    assert all(1 <= passage.line <= page.text.count("\n") + 2 for passage in page.passages())
    assert all(episode.turns for episode in page_episodes(page))


@pytest.mark.parametrize(
    "text",
    [
        "task,score\na,0.5\nb,1\n",
        "task;score\r\na;0,5\r\nb;1\r\n",
        "sep=;\ntask;score\na;0.5\nb;1\n",
        "task,score\n-,-\na,5E-01\nb,1\n",
        "Scores,\n\ntask,score\n,\na, 0.5\nb,1\nTotal,1.5\n",
        "task\tscore\ra\t50%\rb\t2/2\r",
    ],
)
def test_a_table_as_people_save_it(text):
    rows = [row for _, row in delimited_table("t.csv", text).records()]
    assert rows == [{"task": "a", "score": 0.5}, {"task": "b", "score": 1}]


def test_an_ambiguous_number_is_named():
    with pytest.raises(UnreadableError, match="`1,234` on line 2"):
        delimited_table("t.csv", "task;tokens\na;1,234\n")


def test_html_spans_stacked_headers_and_nested_labels():
    page = Page(
        "p.html",
        "<table><tr><th rowspan=2>Task<th colspan=2>Dev<tr><th>old<th>new\n"
        "<tr><td rowspan=2><b>Mail</b><small>mail_v2</small><td>1,200<td><div><b>50%</b></div>\n<tr><td>3<td>4</table>",
    )
    assert list(page.tables[0].records()) == [
        (2, {"Task": "Mail", "Dev old": 1200, "Dev new": 0.5}),
        (3, {"Task": "Mail", "Dev old": 3, "Dev new": 4}),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 9}]\n" for n in range(30)), "aliases expand"),
        ("a: &a [*a]", "inside its own anchor"),
        ("[" * 100_000, "nest"),
        ("a: [1\nb: 2", "line 2"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a,' * 1000}]", "aliases expand"),
        ("a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(200)), "nest"),
        ("a: 1\n---\na: 2", "expected a single document"),
    ],
    ids=["aliases", "cycle", "depth", "syntax", "long text", "depth by alias", "two documents"],
)
def test_yaml_is_refused_with_the_cause(text, cause):
    with pytest.raises(UnreadableError, match=cause):
        parse_yaml(text)


def test_yaml_tags_build_nothing():
    assert parse_yaml("a: !!python/object/apply:os.getcwd []\nb: 2024-01-02") == {"a": [], "b": "2024-01-02"}


@pytest.mark.parametrize("depth", [12, 200])
def test_a_deep_list_does_not_hide_the_rest_of_the_page(depth):
    page = Page("p.md", "".join(f"{'  ' * n}- item\n" for n in range(depth)) + "\n# After\n")
    assert (page.passages()[-1].text, page.passages()[-1].line) == ("After", depth + 2)


@pytest.mark.parametrize(
    ("read", "text", "cause"),
    [
        (parse_yaml, "a:\n\tb: 1", r"line 2\); indent with spaces"),
        (parse_yaml, "a:\xa01\nb: 2", "no-break spaces"),
        (parse_yaml, "```yaml\na: 1\n```", "Markdown fence"),
        (parse_json, '{\n// seed\n"a": 1}', r"at `// seed` \(line 2\)"),
        (parse_json, "", "at the end"),
        (parse_diff, '--- "a/\\\n+++ b/x\n@@ -1 +1 @@\n-a\n+b\n', "not a valid unified diff"),
        (parse_diff, '--- a/x\n+++ "b/\\u4e00"\n@@ -1 +1 @@\n-a\n+b\n', "not a valid unified diff"),
        pytest.param(parse_diff, f"--- a/x\n+++ b/x\n@@ -1 +{'9' * 5000} @@\n", "not a valid unified diff", id="long"),
        (lambda text: list(json_lines(text)), '[\n{"a": 1}\n]', "line 1 runs over several lines"),
    ],
)
def test_a_slip_of_the_hand_is_named(read, text, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(text)


def test_a_number_keeps_its_exponent_when_it_is_shown():
    assert (number("8.75E-01"), number("8.75E-01").text) == (0.875, "8.75E-01")


def test_a_total_after_an_index_is_not_data_but_a_loss_called_total_is():
    table = delimited_table("t.csv", "n,name,value\n0,a,1\n1,total,2\n2,Total,3\n")
    assert [row["name"] for _, row in table.records()] == ["a", "total"]


def test_a_code_span_that_wraps_does_not_shift_the_lines_after_it():
    member = read_member("notes.md", b"Run `python\ngate.py` on `a.py`\nand `b.py`.\n")
    assert [(each.text, each.line) for each in member.mentions] == [("python gate.py", 1), ("a.py", 2), ("b.py", 3)]
    assert (member.lines[-1].line, member.lines[-1].raw) == (3, "and `b.py`.")


def test_headings_keep_their_accents_and_pasted_spaces_are_spaces():
    member = read_member("notes.md", "## Cafe\u0301!\n\n## परिणाम\n\n##\xa0Source\xa0register\n".encode())
    assert member.fragments == {"cafe\u0301", "परिणाम", "source-register"}
