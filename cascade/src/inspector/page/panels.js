// The panels that are lists: the tick, the causal tree, the entity and the slowest rules.

/** A tick can have any number of changes and failures, so its list shows a page of each. */
const PAGE = 200;
const SLOWEST = 40;

const namesakes = Map.groupBy(types, (type) => type.name);

function changeText(change) {
  const [, , before, after] = change;
  if (isEvent(change)) return span("value event", valueText(after));
  return span("value", span("faint", valueText(before), " → "), valueText(after));
}

/** The page of `items` that has the chosen one, between buttons that choose one on the next pages. */
function page(items, chosen, choose, cells) {
  const first = Math.floor(chosen / PAGE) * PAGE;
  const more = (number, left) =>
    left > 0 &&
    html("button", { class: "link note", onclick: () => choose(number) }, `${left.toLocaleString("en")} more…`);
  const rows = items.slice(first, first + PAGE).map((item, place) => {
    return row(() => choose(first + place), first + place === chosen, cells(item));
  });
  return [more(first - 1, first), rows, more(first + PAGE, items.length - first - PAGE)];
}

function drawTick(frame) {
  const { facts, calls, duplicates, vetoed, rejected } = frame.counts ?? {};
  const counts = frame.counts && [
    count(facts, "fact"),
    count(calls, "call"),
    duplicates && count(duplicates, "duplicate"),
    vetoed && `${vetoed} vetoed`,
    rejected && `${rejected} rejected`,
    `${duration(frame.time)} in rules`,
  ];
  fill("tick-heading", `Tick ${frame.tick}`, span("value", frame.caption));
  fill(
    "tick",
    note(counts ? counts.filter(Boolean).join(" · ") : "It did not commit, so nothing changed."),
    page(frame.failures, view.failure, (failure) => showCause(view.frame, { failure }), ({ text }) => [
      span("failed", "failure"),
      span("value", text.split("\n")[0]),
    ]),
    page(frame.changes, view.change, (change) => showCause(view.frame, { change }), (change) => [
      span("entity", entityName(change[0])),
      changeText(change),
    ]),
  );
  reveal(byId("tick"), byId("tick").querySelector(".chosen"));
}

/** The root is given its change, whose values are not cut as short as a node's. */
function treeItem({ what, entity, source, fate, causes, omitted }, change) {
  const phrase = (style, [words, rule]) => span(style, texts[words], rule !== null && [" ", ruleLink(rule)]);
  const site = rules[source?.[1]]?.site;
  const line = html(
    "div",
    { class: ["node", fate && "dropped"] },
    change ? changeText(change) : span("value", texts[what]),
    entity !== null && entityLink(entity),
    fate && phrase("badge", fate),
    source && phrase("faint", source),
    site && html("span", { class: "site faint", title: site }, site.split(/[/\\]/).at(-1)),
  );
  const more = omitted > 0 && html("li", { class: "faint" }, `… ${omitted.toLocaleString("en")} more`);
  return html("li", {}, line, html("ul", {}, causes.map((cause) => treeItem(cause)), more));
}

function drawWhy(frame) {
  const [failure, change] = [frame.failures[view.failure], frame.changes[view.change]];
  if (failure) {
    const { text, rule, entity } = failure;
    fill("why-heading", "Why it failed", rule !== null && ruleLink(rule), entity !== null && entityLink(entity));
    fill("why", html("pre", { class: "value" }, text));
  } else if (change) {
    const tree = treeOf(frame, view.change);
    fill("why-heading", "Why", span("faint", `${types[change[1]].name} of ${entityName(change[0])}`));
    fill("why", tree
      ? html("ul", {}, treeItem(tree, change))
      : note("No tree was kept. To keep all of an entity's, give it a name."));
  } else {
    fill("why-heading", "Why");
    fill("why",
      note(frame.changes.length ? "Click a mutation or an event to see what led to it." : "Nothing happened."));
  }
}

function drawEntity() {
  const { entity } = view;
  if (entity === null)
    return fill("entity-heading", "Entity") && fill("entity", note("Click an entity to see its outputs."));
  const jump = (step, title, label) => {
    const frame = nearestChange(entity, view.frame, step);
    return html("button",
      { class: "link", title, "aria-label": title, disabled: frame < 0, onclick: () => showFrame(frame) }, label);
  };
  const [handle, name] = run.entities[entity];
  const jumps = span("end", jump(-1, "Its previous change", "‹"), jump(1, "Its next change", "›"));
  fill("entity-heading", "Entity", name && span("entity", name), span("faint", handle), jumps);

  const outputs = [...outputsOf(entity, view.frame)];
  outputs.sort(([a, one], [b, other]) =>
    ("change" in other) - ("change" in one) || types[a].name.localeCompare(types[b].name));
  const rows = outputs.map(([type, { before, after, change }]) => {
    const line = (label, text) => [span("faint", label), span("value", valueText(text))];
    const { name, path } = types[type];
    const title = [name, namesakes.get(name).length > 1 && span("faint", moduleOf(path).join("::"))];
    if (change === undefined) return html("div", { class: "row" }, html("b", {}, title), line("stays", after));
    const cells = [html("b", { class: "output" }, title), line("before", before), line("after", after)];
    return row(() => showCause(view.frame, { change }), change === view.change, cells);
  });
  fill("entity", rows.length ? rows : note("It has no outputs in this tick."));
}

function drawSlowest(frame) {
  const choice = (slowestOfRun, label) =>
    html("button", { class: [slowestOfRun === view.slowestOfRun && "chosen"], onclick: () => show({ slowestOfRun }) },
      label);
  fill("slowest-heading", "Slowest rules", span("end", choice(true, "whole run"), choice(false, "this tick")));
  const costs = view.slowestOfRun ? rules.map(({ calls, time }, rule) => [rule, calls, time]) : frame.costs;
  const slowest = costs.filter(([, calls, time]) => calls || time).sort((a, b) => b[2] - a[2]).slice(0, SLOWEST);
  const rows = slowest.map(([rule, calls, time]) => {
    const cells = [
      span("rule", ruleName(rule)),
      span("faint", `${calls.toLocaleString("en")}×`),
      span("", duration(time))
    ];
    return html("button",
      { class: "row", style: `--share: ${(100 * time) / slowest[0][2]}%`, onclick: () => showRule(rule) }, cells);
  });
  fill("slowest", rows.length ? rows : note("No rule ran."));
}

panels.push(drawTick, drawWhy, drawEntity, drawSlowest);
