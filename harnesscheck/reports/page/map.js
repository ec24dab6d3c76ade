"use strict";
// Draws three columns of cards (writers, state, readers) and the links between their rows.

const wiring = JSON.parse(document.getElementById("wiring").textContent);
const nodes = wiring.nodes.map((node) => ({ ...node, into: [], out: [] }));
const links = wiring.links.map(([source, target, kind, ...at]) => ({ source: nodes[source], target: nodes[target], kind, at }));
for (const link of links) {
  link.source.out.push(link);
  link.target.into.push(link);
}
const heads = new Map(nodes.filter((node) => node.id === node.card).map((node) => [node.id, node]));
const isCode = (node) => ["entry", "function", "class"].includes(node.kind);
const findings = [...document.querySelectorAll(".finding")];

const ROW = 22, HEAD = 26, GAP = 12, TOP = 30, CARD = 246, SPAN = 86, MARGIN = 30, CHARACTER = 7.25;
const TITLES = ["Entry points and writers", "State", "Readers and gates"];
const SIDES = { reads: [1, 2], feeds: [2, 2], runs: [0, 0] }; // every other kind goes from a writer to state
const columnX = (side) => MARGIN + side * (CARD + SPAN);

function shape(parent, tag, attributes, text) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  if (text !== undefined) element.textContent = text;
  return parent.appendChild(element);
}

function cardsOf(column, side) {
  const cards = new Map();
  for (const node of column) {
    if (!cards.has(node.card)) cards.set(node.card, { rows: [{ node: heads.get(node.card), title: node.card, side }] });
    if (node.id !== node.card) cards.get(node.card).rows.push({ node, side });
  }
  for (const card of cards.values()) for (const row of card.rows) Object.assign(row, { card, wires: [], y: 0 });
  return [...cards.values()];
}

function wiresOf(columns) {
  const rowOf = columns.map((cards) => new Map(cards.flatMap((card) => card.rows.map((row) => [row.node, row]))));
  const all = links.map((link) => {
    const [left, right] = SIDES[link.kind] ?? [0, 1];
    return { link, from: rowOf[left].get(link.source), to: rowOf[right].get(link.target) };
  }).filter(({ link, from, to }) => from && to && !(link.kind === "runs" && from.card === to.card));
  // A wire to a field already says that its file is touched.
  const refines = (fine, coarse, end, other) =>
    coarse[end].side === 1 && coarse[end].title && !fine[end].title && fine[other] === coarse[other] && fine[end].card === coarse[end].card;
  const wires = all.filter((wire) => !all.some((each) => refines(each, wire, "from", "to") || refines(each, wire, "to", "from")));
  for (const wire of wires) {
    wire.from.wires.push(wire);
    wire.to.wires.push(wire);
  }
  return wires;
}

const heightOf = (card) => HEAD + (card.rows.length - 1) * ROW + (card.rows.length > 1 ? 4 : 0);

// The mean height of what these rows are wired to in other columns, or else their own.
function pull(rows) {
  const others = rows.flatMap((row) => row.wires.map((wire) => (wire.from === row ? wire.to : wire.from)));
  const across = others.filter((other) => other.side !== rows[0].side);
  const heights = (across.length ? across : others.length ? others : rows).map((row) => row.y);
  return heights.reduce((sum, y) => sum + y, 0) / heights.length;
}

// Sorts each column by where its wires lead, a few times over, which removes most crossings.
function arrange(columns) {
  const needed = columns.map((cards) => cards.reduce((sum, card) => sum + heightOf(card) + GAP, 0));
  const height = Math.max(...needed);
  const stack = (side) => {
    const spare = (height - needed[side]) / (columns[side].length + 1);
    let y = TOP + spare;
    for (const card of columns[side]) {
      card.y = y;
      card.rows.forEach((row, index) => (row.y = index ? y + HEAD + 2 + (index - 0.5) * ROW : y + HEAD / 2));
      y += heightOf(card) + GAP + spare;
    }
  };
  [0, 1, 2].forEach(stack);
  for (const side of [0, 2, 1, 0, 2, 1, 0, 2]) {
    columns[side].sort((a, b) => pull(a.rows) - pull(b.rows));
    for (const card of columns[side]) card.rows.push(...card.rows.splice(1).sort((a, b) => pull([a]) - pull([b])));
    stack(side);
  }
  return TOP + height;
}

function curve({ from, to }) {
  if (from.side !== to.side) {
    const start = columnX(from.side) + CARD, middle = start + SPAN / 2;
    return `M${start} ${from.y}C${middle} ${from.y} ${middle} ${to.y} ${start + SPAN - 6} ${to.y}`;
  }
  const outward = from.side ? 1 : -1, edge = columnX(from.side) + (from.side ? CARD : 0);
  const bend = edge + outward * Math.min(MARGIN + 4, 18 + Math.abs(from.y - to.y) / 12);
  return `M${edge} ${from.y}C${bend} ${from.y} ${bend} ${to.y} ${edge + outward * 6} ${to.y}`;
}

// A path loses its first folders. Any other name loses its middle, up to a dot if it can: both ends tell names apart.
function shortened(name, room) {
  if (name.length <= room) return name;
  const folder = name.indexOf("/", name.length - room + 1);
  if (folder >= 0 && !name.startsWith("<")) return `…${name.slice(folder)}`;
  const longest = name.slice(-Math.max(1, Math.floor(room * 0.7))), dot = longest.indexOf(".");
  const end = dot >= 0 && dot < longest.length / 2 ? longest.slice(dot + 1) : longest;
  return `${name.slice(0, Math.max(0, room - end.length - 1))}…${end}`;
}

function drawRow(parent, row) {
  const { node, title } = row, x = columnX(row.side), height = title ? HEAD : ROW;
  const group = shape(parent, "g", { class: `row${title ? " head" : ""}${node?.gate ? " gate" : ""}` });
  shape(group, "rect", { x: x + 1, y: row.y - height / 2 + 1, width: CARD - 2, height: height - 2, rx: 5 });
  let right = x + CARD - 6;
  const badge = (text, kind, width) => {
    const mark = shape(group, "g", { class: `badge ${kind}` });
    shape(mark, "rect", { x: right - width, y: row.y - 8, width, height: 16, rx: 8 });
    shape(mark, "text", { x: right - width / 2, y: row.y }, text);
    right -= width + 2;
  };
  const numbers = node?.findings ?? [], listed = numbers.length > 3 ? numbers.slice(0, 2) : numbers;
  if (listed.length < numbers.length) badge(`+${numbers.length - listed.length}`, "tag", 22);
  for (const number of [...listed].reverse()) badge(number, findings[number - 1].dataset.level, 10 + 6 * `${number}`.length);
  if (node?.decides.length) badge("decides", "tag", 54);
  else if (node?.gate) badge("gate", "tag", 34);
  if (node?.kind === "entry") badge("entry", "tag", 39);
  const name = title ?? node.label, room = Math.floor((right - x - 12) / CHARACTER);
  shape(group, "text", { x: x + 10, y: row.y }, shortened(name, room));
  shape(group, "title", {}, node?.id ?? title);
  if (node) {
    const marked = numbers.length ? `, findings ${numbers.join(", ")}` : "";
    const attributes = { role: "button", tabindex: -1, "data-id": node.id, "aria-label": `${node.kind} ${node.id}${marked}` };
    for (const [key, value] of Object.entries(attributes)) group.setAttribute(key, value);
  }
  row.element = group;
}

// Returns the rows that stand for a node, and the wires, each with its element.
function draw(canvas, view) {
  const columns = view.map(cardsOf), wires = wiresOf(columns), height = arrange(columns);
  canvas.replaceChildren();
  canvas.setAttribute("viewBox", `0 0 ${columnX(2) + CARD + MARGIN} ${Math.max(height, 90)}`);
  const tip = { viewBox: "0 0 6 6", refY: 3, markerWidth: 6, markerHeight: 6, markerUnits: "userSpaceOnUse", orient: "auto" };
  for (const kind of ["writes", "reads", "feeds"]) {
    shape(shape(canvas, "marker", { id: `tip-${kind}`, ...tip }), "path", { class: kind, d: "M0 0L6 3L0 6z" });
  }
  for (const wire of wires) {
    const kind = wire.from.side === wire.to.side ? "feeds" : wire.from.side ? "reads" : "writes";
    wire.element = shape(canvas, "path", { class: `wire ${kind}`, d: curve(wire), "marker-end": `url(#tip-${kind})` });
  }
  columns.forEach((cards, side) => {
    shape(canvas, "text", { class: "column", x: columnX(side) + 2, y: 12 }, TITLES[side]);
    if (!cards.length) shape(canvas, "text", { class: "none", x: columnX(side) + 2, y: TOP + 14 }, "None found in the code");
    for (const card of cards) {
      const group = shape(canvas, "g", { class: side === 1 ? "card state" : "card" });
      shape(group, "rect", { x: columnX(side), y: card.y, width: CARD, height: heightOf(card), rx: 6 });
      for (const row of card.rows) drawRow(group, row);
    }
  });
  return { rows: columns.flat().flatMap((card) => card.rows).filter((row) => row.node), wires };
}

// A piece of state with its fields, or the state that a function touches; then whoever else touches it.
function viewAround(node) {
  const MOST = 24;
  const ends = (list, kinds, end) => list.filter((link) => kinds.includes(link.kind)).map((link) => link[end]);
  const some = (list) => [...new Set(list)].slice(0, MOST);
  const feeders = ends(node.into, ["feeds"], "source");
  const run = ends(node.out, ["runs"], "target");
  const reads = (actor) => ends(actor.into, ["reads"], "source");
  const writes = (actor) => ends(actor.out, ["writes", "starts", "calls"], "target");
  const state = some(isCode(node) ? [node, ...feeders, ...run].flatMap((actor) => [...reads(actor), ...writes(actor)]) : family(node));
  const writers = some([...(writes(node).length || run.length ? [node] : []), ...state.flatMap((each) => each.into.map((link) => link.source))]);
  const own = isCode(node) && (reads(node).length || !writers.includes(node)) ? [node, ...feeders] : [];
  const readers = some([...own, ...state.flatMap((each) => each.out.map((link) => link.target))]);
  return [
    some([...writers, ...writers.flatMap((each) => ends(each.into, ["runs"], "source").slice(0, 1))]),
    state,
    some([...readers, ...readers.flatMap((each) => ends(each.out, ["feeds"], "target").slice(0, 2))]),
  ];
}

// A file stands for its fields too.
const family = (node) => (node.id === node.card && !isCode(node) ? [node, ...nodes.filter((each) => each !== node && each.card === node.id && !isCode(each))] : [node]);
