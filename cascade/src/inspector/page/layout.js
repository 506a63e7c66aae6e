// Places some rules and the types that they use in columns, causes to the left of effects.

const NODE = { height: 22, padding: 14, letter: 7.25, letters: 24 };
const GAP = { column: 30, row: 10, margin: 12 };

/** Reading state is left out, since nearly every rule does. An invariant or a derived rule does nothing else. */
const drawnUses = (rule) =>
  rules[rule].uses.filter(({ type, verb }) =>
    verb !== "reads" || types[type].kind !== "output" || /invariant|derived/.test(rules[rule].kind));

/** `members` are in the order in which they run, so only an edge of a cycle points back. */
function connect(members) {
  const [nodes, edges, byType] = [[], [], new Map()];
  const add = (name, identity) => {
    const label = name.length > NODE.letters ? `${name.slice(0, NODE.letters - 1)}…` : name;
    nodes.push({ label, width: label.length * NODE.letter + NODE.padding, column: 0, ...identity });
    return nodes.at(-1);
  };
  // An `on_change` rule runs early in its step, but follows the committers of the step before.
  const followsChange = (rule) => rules[rule].uses.some(({ verb }) => verb.endsWith("a change of"));
  for (const rule of members.toSorted((a, b) => followsChange(a) - followsChange(b))) {
    const node = add(rules[rule].name, { rule, column: 1 });
    for (const { type, verb, writes } of drawnUses(rule).sort((a, b) => a.writes - b.writes)) {
      if (!byType.has(type)) byType.set(type, add(types[type].name, { type }));
      const other = byType.get(type);
      if (!writes) node.column = Math.max(node.column, other.column + 1);
      else if (!other.isRead) other.column = Math.max(other.column, node.column + 1);
      other.isRead ||= !writes;
      edges.push({ from: writes ? node : other, to: writes ? other : node, verb, rule, type, writes });
    }
  }
  // A fact from outside stands next to its first reader.
  for (const node of byType.values()) {
    const readers = edges.filter(({ from }) => from === node).map(({ to }) => to.column);
    if (node.column === 0 && readers.length) node.column = Math.min(...readers) - 1;
  }
  return { nodes, edges };
}

/** Gives an edge a slot in each column that it crosses, so that it passes behind no node. */
function thread(edge, nodes) {
  edge.stops = [edge.from];
  for (let column = edge.from.column + 1; column < edge.to.column; column++) {
    nodes.push({ column, width: 0, isSlot: true });
    edge.stops.push(nodes.at(-1));
  }
  edge.stops.push(edge.to);
  for (const [place, stop] of edge.stops.entries()) {
    (stop.neighbours ??= []).push(...[edge.stops[place - 1], edge.stops[place + 1]].filter(Boolean));
  }
}

/** Moves a column's nodes towards their neighbours, as near as they can get without overlapping. */
function settle(column) {
  const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;
  const room = (node) => (node.isSlot ? GAP.row / 2 : NODE.height + GAP.row);
  for (const node of column) node.wish = mean((node.neighbours ?? [node]).map(({ y = 0 }) => y));
  column.sort((a, b) => a.wish - b.wish);
  column.forEach((node, place) => {
    const above = column[place - 1];
    node.y = above ? Math.max(node.wish, above.y + (room(above) + room(node)) / 2) : node.wish;
  });
  const drift = mean(column.map((node) => node.y - node.wish));
  for (const node of column) node.y -= drift;
}

function layOut(members) {
  const { nodes, edges } = connect(members);
  edges.forEach((edge) => thread(edge, nodes));
  const columns = [...Map.groupBy(nodes, (node) => node.column)].sort(([a], [b]) => a - b).map(([, column]) => column);
  for (let sweep = 0; sweep < 9; sweep++) (sweep % 2 ? columns.toReversed() : columns).forEach(settle);

  let left = GAP.margin;
  for (const column of columns) {
    const width = Math.max(...column.map((node) => node.width));
    column.forEach((node) => Object.assign(node, { x: left + width / 2, width: node.isSlot ? width : node.width }));
    left += width + GAP.column;
  }
  const top = Math.min(...nodes.map(({ y }) => y)) - NODE.height - GAP.margin;
  nodes.forEach((node) => (node.y -= top));
  const height = Math.max(...nodes.map(({ y }) => y)) + NODE.height + GAP.margin;
  return { nodes: nodes.filter((node) => !node.isSlot), edges, width: left - GAP.column + GAP.margin, height };
}

function edgePath({ from, to, stops }) {
  if (to.column <= from.column) {
    const [start, end] = [from.y - NODE.height / 2, to.y - NODE.height / 2];
    return `M${from.x} ${start}C${from.x} ${start - 24} ${to.x} ${end - 24} ${to.x} ${end}`;
  }
  const curves = stops.slice(1).map((stop, place) => {
    const [last, x] = [stops[place], stop.x - stop.width / 2];
    const middle = (last.x + last.width / 2 + x) / 2;
    return `C${middle} ${last.y} ${middle} ${stop.y} ${x} ${stop.y}${stop.isSlot ? `h${stop.width}` : ""}`;
  });
  return `M${from.x + from.width / 2} ${from.y}${curves.join("")}`;
}
