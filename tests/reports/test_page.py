"""Drives the HTML report in headless Chromium."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from harnesscheck import Graph, render
from harnesscheck.types.graph import Edge, Node


@pytest.fixture(scope="module")
def browser(program):
    chromium = program("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a report. The test fails if the page asks for anything else, logs an error or opens a dialog."""
    file = tmp_path / "report.html"
    page = browser.new_page(viewport={"width": 1280, "height": 800})
    requests, trouble = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("console", lambda message: trouble.append(message.text))
    page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))

    def open_report(report):
        file.write_text(render(report, "html"), "utf-8")
        page.goto(file.as_uri())
        return page

    yield open_report
    page.close()
    assert trouble == []
    assert requests == [file.as_uri()]


def row(page, node_id):
    return page.locator(f'#canvas [data-id="{node_id}"]').last


def listed(page, heading):
    return page.locator(f'#panel h4:text-is("{heading}") + *')


def test_opens_on_the_verdict_and_a_map_with_the_findings(visit, full_report):
    page = visit(full_report())

    for text in ("1 blocker, 1 limit", "a1" * 20, "2 Python files, 60 lines"):
        expect(page.locator("header").get_by_text(text)).to_be_in_viewport()
    expect(row(page, "gate.py::admit").locator(".badge.blocker")).to_have_text("1")
    expect(row(page, "setup.py::save").locator(".badge.limit")).to_have_text("2")
    assert [page.locator(f"#canvas .wire.{kind}").count() for kind in ("writes", "reads", "feeds")] == [1, 2, 1]


def test_selecting_a_node_leads_to_its_evidence(visit, full_report):
    page = visit(full_report())

    row(page, "state/suite.json").click()
    expect(listed(page, "Written by")).to_contain_text("setup.py::save")
    listed(page, "Read by").get_by_role("button", name="gate.py::load").click()
    listed(page, "Feeds the gates").get_by_role("button", name="gate.py::admit").click()
    listed(page, "Findings").get_by_role("link").click()

    steps = page.locator("#finding-1 .chain li")
    expect(steps.first).to_be_in_viewport()
    expect(steps).to_contain_text(["return True", "if admit(change):"])
    assert steps.first.get_by_role("link").get_attribute("href").endswith("/evals/gate.py#L12-L13")
    page.locator("#finding-1").get_by_role("button", name="gate.py::admit").click()
    expect(row(page, "gate.py::admit")).to_be_in_viewport()


def test_filters_by_word_and_by_level(visit, full_report):
    page = visit(full_report())

    page.fill("#search", "dataset")
    expect(page.locator(".finding:visible")).to_have_id("finding-2")
    expect(page.locator("#filtered")).to_contain_text("1 of 2")
    page.fill("#search", "")
    page.select_option("#kind", "blocker")
    expect(page.locator(".finding:visible")).to_have_id("finding-1")


def test_works_from_the_keyboard(visit, full_report):
    page = visit(full_report())
    focus = page.locator(":focus")

    for key in ("m", "ArrowDown", "ArrowRight", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#panel h3")).to_have_text(focus.get_attribute("data-id"))
    expect(page.locator('.state [aria-pressed="true"]')).to_have_count(1)
    for key in ("Escape", "n", "j", "j"):
        page.keyboard.press(key)
    expect(focus).to_contain_text("the change is admitted")
    page.keyboard.type("/dataset")
    expect(page.locator(".finding:visible")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.locator(".finding:visible")).to_have_count(2)


def test_a_large_graph_opens_on_the_findings_and_the_rest_can_be_reached(visit, full_report):
    report = full_report()
    nodes, edges = list(report.graph.nodes), list(report.graph.edges)
    for n in range(2000):
        nodes += [Node(f"a{n}.py::f", "function", f"a{n}.py", 1, 2), Node(f"a{n}.json", "file")]
        edges.append(Edge(f"a{n}.py::f", f"a{n}.json", "writes", f"a{n}.py", 2))
    page = visit(replace(report, graph=Graph(tuple(nodes), tuple(edges))))

    assert page.locator("#canvas [role=button]").count() < 100
    expect(row(page, "state/suite.json#tasks")).to_be_visible()
    expect(row(page, "a777.json")).to_have_count(0)
    page.fill("#search", "a777.json")
    listed(page, "Matching nodes").get_by_role("button").click()
    expect(row(page, "a777.py::f")).to_be_visible()


def test_light_dark_narrow_and_print(visit, full_report):
    page = visit(full_report())

    def is_dark():
        return int(page.evaluate("getComputedStyle(document.body).color").split(",")[1]) > 128

    assert not is_dark()
    page.emulate_media(color_scheme="dark")
    assert is_dark()
    page.click("#theme")
    assert not is_dark()
    page.click("#theme")
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.emulate_media(media="print")
    assert not is_dark()
    expect(page.locator("nav")).to_be_hidden()
    expect(page.locator("#canvas")).to_be_visible()


def test_the_targets_text_stays_text(visit, full_report, hostile):
    page = visit(full_report(hostile))

    page.locator("#canvas .state [role=button]").first.click()

    for part in ("h1", "#panel h3", "#finding-1 h3", "#finding-1 pre", "#claims", "#not-examined"):
        expect(page.locator(part).first).to_contain_text("<script>alert(1)</script></pre><img src=x")
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
