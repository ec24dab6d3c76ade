// The selection, the panel beside the map, the filter and the keyboard.

const byId = (id) => document.getElementById(id);
const canvas = byId("canvas"), panel = byId("panel"), search = byId("search"), kind = byId("kind");
const opening = wiring.opening.map((column) => column.map((index) => nodes[index]));
const KINDS = { entry: "entry point", config: "setting", env: "environment variable", model: "model call" };
const MOST_LISTED = 40;
let drawn, view, selected = null;

function make(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

function show(next) {
  view = next;
  drawn = draw(canvas, view);
  for (const row of drawn.rows) {
    row.element.addEventListener("click", () => select(row.node === selected ? null : row.node));
    row.element.addEventListener("keydown", (event) => moveFrom(row, event));
    row.element.addEventListener("pointerenter", () => selected || light(row.node));
    row.element.addEventListener("pointerleave", () => light(selected));
  }
  drawn.rows[0]?.element.setAttribute("tabindex", 0);
  const frame = canvas.parentElement;
  frame.scrollLeft = (frame.scrollWidth - frame.clientWidth) / 2; // a narrow screen starts on the state
  const count = new Set(drawn.rows.map((row) => row.node)).size;
  const rest = count < nodes.length ? "; the filter finds the others" : "";
  byId("extent").textContent = `Showing ${count} of ${nodes.length.toLocaleString("en")} nodes${rest}.`;
}

// Brings forward a node and what it is wired to, or else what the filter matches.
function light(node) {
  const chosen = new Set(node ? family(node) : []), near = new Set();
  const readers = new Set(drawn.wires.filter((wire) => wire.from.side === 1 && chosen.has(wire.from.node)).map((wire) => wire.to));
  for (const wire of drawn.wires) {
    const on = chosen.has(wire.from.node) || chosen.has(wire.to.node) || readers.has(wire.from);
    if (on) near.add(wire.from).add(wire.to);
    wire.element.classList.toggle("on", on);
    wire.element.classList.toggle("off", node ? !on : !(nodeMatches(wire.from.node) || nodeMatches(wire.to.node)));
  }
  for (const row of drawn.rows) {
    row.element.classList.toggle("off", node ? !chosen.has(row.node) && !near.has(row) : !nodeMatches(row.node));
    row.element.setAttribute("aria-pressed", row.node === selected);
  }
}

function select(node) {
  selected = node;
  const isDrawn = drawn.rows.some((row) => row.node === node);
  if (!isDrawn && (node || view !== opening)) show(node ? viewAround(node) : opening);
  light(node);
  panel.replaceChildren(...(node ? details(node) : contents()));
  panel.scrollTop = 0;
}

function goTo(node) {
  select(node);
  drawn.rows.find((row) => row.node === node)?.element.focus();
}

function placeOf([path, line]) {
  const address = wiring.source && `${wiring.source}${path.split("/").map(encodeURIComponent).join("/")}#L${line}`;
  const properties = address ? { href: address, rel: "noreferrer" } : {};
  return line ? make(address ? "a" : "span", { className: "place", ...properties }, `${path}:${line}`) : "";
}

// A long id breaks between its parts, and its last part stands out.
function idOf(node) {
  const context = node.id.endsWith(node.label) ? node.id.slice(0, -node.label.length) : "";
  const breakable = (text) => text.split(/(?<=\/|::)|(?=#)/).flatMap((part) => [part, make("wbr", {})]);
  return [make("span", { className: "quiet" }, ...breakable(context)), ...breakable(node.id.slice(context.length))];
}

const nodeButton = (node) => make("button", { className: "node", type: "button", ariaLabel: node.id, onclick: () => goTo(node) }, ...idOf(node));

function findingLink(finding) {
  const number = make("b", { className: `number ${finding.dataset.level}` }, findings.indexOf(finding) + 1);
  const message = make("span", {}, ...finding.querySelector("h3").cloneNode(true).childNodes);
  const onclick = () => {
    if (finding.hidden) clearFilter();
  };
  return [make("a", { className: "jump", href: `#${finding.id}`, onclick }, number, message)];
}

function list(title, items, ifEmpty) {
  const rows = items.slice(0, MOST_LISTED).map((item) => make("li", {}, ...item));
  if (items.length > MOST_LISTED) rows.push(make("li", { className: "quiet" }, `and ${items.length - MOST_LISTED} more`));
  if (!items.length && !ifEmpty) return [];
  return [make("h4", {}, title), items.length ? make("ul", {}, ...rows) : make("p", { className: "quiet" }, ifEmpty)];
}

function details(node) {
  const members = family(node);
  const related = (direction, ...kinds) => {
    const found = members.flatMap((each) => each[direction]).filter((link) => kinds.includes(link.kind));
    const first = new Map(found.reverse().map((link) => [direction === "into" ? link.source : link.target, link]));
    return [...first].reverse().map(([other, link]) => [nodeButton(other), placeOf(link.at)]);
  };
  const action = (text, onclick) => make("button", { className: "action", type: "button", onclick }, text);
  const numbers = [...new Set(members.flatMap((each) => each.findings))].sort((a, b) => a - b);
  const stored = ["file", "field"].includes(node.kind) && "None found in the code";
  return [
    make("p", { className: "eyebrow" }, node.gate ? "gate" : (KINDS[node.kind] ?? node.kind)),
    make("h3", {}, ...idOf(node)),
    placeOf(node.at),
    make("p", { className: "actions" },
      action("Centre the map here", () => (show(viewAround(node)), goTo(node))),
      action("Back to the overview", () => select(null))),
    ...list("Decides on a candidate by", node.decides.map(([test, line]) => [make("code", {}, test), placeOf([node.at[0], line])])),
    ...list("Findings", numbers.map((number) => findingLink(findings[number - 1]))),
    ...list("Written by", related("into", "writes"), stored),
    ...list("Started by", related("into", "starts", "calls")),
    ...list("Read by", related("out", "reads"), stored),
    ...list("Fields", members.slice(1).map((field) => [nodeButton(field)])),
    ...list("Reads", related("into", "reads")),
    ...list("Writes", related("out", "writes")),
    ...list("Starts", related("out", "starts", "calls")),
    ...list("Feeds the gates", related("out", "feeds")),
    ...list("Fed by", related("into", "feeds")),
    ...list("Nearest entry points", related("into", "runs")),
    ...list("Runs", related("out", "runs")),
  ];
}

function contents() {
  const matching = words().length ? nodes.filter(nodeMatches) : [];
  const gates = opening[2].filter((node) => node.gate && nodeMatches(node));
  return [
    ...list("Matching nodes", matching.map((node) => [nodeButton(node)])),
    ...list("Gates that decide on a candidate", gates.filter((node) => node.decides.length).map((node) => [nodeButton(node)])),
    ...list("Findings, worst first", findings.filter((finding) => !finding.hidden).map(findingLink)),
    ...list(gates.some((node) => node.decides.length) ? "Other gates on the map" : "Gates on the map", gates.filter((node) => !node.decides.length).map((node) => [nodeButton(node)])),
    make("p", { className: "quiet" }, "Select a row of the map to see its writers, readers and findings."),
  ];
}

const words = () => search.value.toLowerCase().split(/\s+/).filter(Boolean);
const hasWords = (text) => words().every((word) => text.toLowerCase().includes(word));
const isOfKind = (finding) => !kind.value || [finding.dataset.level, finding.dataset.rule].includes(kind.value);
const nodeMatches = (node) => hasWords(node.id) && (!kind.value || node.findings.some((number) => isOfKind(findings[number - 1])));

function filter() {
  for (const finding of findings) {
    const own = [...finding.querySelectorAll(".title, .chain, .remarks")].map((part) => part.textContent).join(" ");
    finding.hidden = !(isOfKind(finding) && hasWords(own));
  }
  for (const row of document.querySelectorAll("tbody tr")) row.hidden = !hasWords(row.textContent);
  for (const section of document.querySelectorAll(".findings, .listing")) {
    section.hidden = !section.querySelector(".finding:not([hidden]), tbody tr:not([hidden])");
  }
  for (const fold of document.querySelectorAll(".listing details")) fold.open = words().length > 0;
  const shown = findings.filter((finding) => !finding.hidden).length;
  byId("filtered").textContent = words().length || kind.value ? `Filtered: ${shown} of ${findings.length} findings are shown.` : "";
  select(null);
}

function clearFilter() {
  search.value = kind.value = "";
  filter();
}

function moveFrom(row, event) {
  if (event.key === "Enter" || event.key === " ") {
    event.preventDefault();
    return select(row.node);
  }
  const [across, down] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] }[event.key] ?? [];
  if (across === undefined) return;
  event.preventDefault();
  const distance = (other) => Math.abs(other.side - row.side) * 1e6 + Math.abs(other.y - row.y);
  const ahead = (other) => Math.sign(other.side - row.side) === across && (across || Math.sign(other.y - row.y) === down);
  drawn.rows.filter(ahead).sort((a, b) => distance(a) - distance(b))[0]?.element.focus();
}

// Moves to the next or the previous element of a kind, in the order of the page.
function step(selector, forward) {
  const here = document.activeElement, side = forward ? Node.DOCUMENT_POSITION_FOLLOWING : Node.DOCUMENT_POSITION_PRECEDING;
  const beyond = [...document.querySelectorAll(selector)].filter((each) => here.compareDocumentPosition(each) & side);
  const next = beyond.at(forward ? 0 : -1);
  next?.focus({ preventScroll: true });
  next?.scrollIntoView({ block: next.matches("li") ? "nearest" : "start" });
}

const SHOWN = ".finding:not([hidden])";
const KEYS = new Map(Object.entries({
  "/": () => search.focus(),
  m: () => drawn.rows[0]?.element.focus(),
  n: () => step(SHOWN, true),
  p: () => step(SHOWN, false),
  j: () => step(`${SHOWN} .chain > li`, true),
  k: () => step(`${SHOWN} .chain > li`, false),
}));

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") {
    selected ? select(null) : clearFilter();
    search.blur();
  } else if (KEYS.has(event.key) && !(event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select"))) {
    event.preventDefault();
    KEYS.get(event.key)();
  }
});

search.addEventListener("input", filter);
kind.addEventListener("change", filter);
byId("theme").addEventListener("click", () => {
  const root = document.documentElement;
  const now = root.dataset.theme ?? (matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light");
  root.dataset.theme = now === "dark" ? "light" : "dark";
});
addEventListener("beforeprint", () => document.querySelectorAll(".listing details").forEach((fold) => (fold.open = true)));

findings.forEach((finding, index) => {
  const marked = nodes.filter((node) => node.findings.includes(index + 1)).map(nodeButton);
  if (marked.length) finding.querySelector(".remarks").append(make("dt", {}, "On the map"), make("dd", { className: "nodes" }, ...marked));
});
show(opening);
filter();
