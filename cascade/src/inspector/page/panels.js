// The panels that are lists: the tick, the entity and the slowest rules. Also the tabs.

/** A tick can have any number of changes and failures, so its list shows a page of each. */
const PAGE = 200;
const SLOWEST = 40;

const namesakes = Map.groupBy(types, (type) => type.name);

/** By list, the first item of a page that has been turned to. It holds until something else is chosen. */
const turned = new Map();

/** The page of `items` that has the chosen one, between buttons for the pages before and after. */
function page(list, items, chosen, drawItem) {
  const subject = [view.frame, chosen].join();
  const first = turned.get(list)?.subject === subject ? turned.get(list).first : Math.floor(chosen / PAGE) * PAGE;
  const turn = (first) => {
    turned.set(list, { subject, first });
    draw();
  };
  const more = (first, left) =>
    left > 0 &&
      html("button", { class: "link note", onclick: () => turn(first) }, `${left.toLocaleString("en")} more…`);
  const rows = items.slice(first, first + PAGE).map((item, place) => drawItem(item, first + place));
  return [more(first - PAGE, first), rows, more(first + PAGE, items.length - first - PAGE)];
}

function tally(frame) {
  if (!frame.counts) return frame.committed ? "Not traced." : "It did not commit, so nothing changed.";
  const { steps, facts, calls, duplicates, vetoed, rejected } = frame.counts;
  const waiting = detailsOf(frame).stacks.length + detailsOf(frame).more_stacks;
  const parts = [
    steps > 1 && count(steps, "step"),
    count(facts, "fact"),
    count(calls, "call"),
    duplicates && count(duplicates, "duplicate"),
    vetoed && `${vetoed} vetoed`,
    rejected && `${rejected} rejected`,
    waiting && count(waiting, "waiting stack"),
    `${duration(frame.time)} in rules`,
  ];
  return parts.filter(Boolean).join(" · ");
}

function drawTick(frame) {
  const list = (list, items, cells) => page(list, items, chosenIn(list), (item, number) =>
    row(() => showCause(view.frame, { list, number }, "why"), isChosen(list, number), cells(item)));
  const cells = (item) => [span("entity", entityName(item.entity)), span("line", itemValue(item), fateBadge(item))];
  const side = SIDES[sideOf(view.frame)];
  fill("tick-heading", `Tick ${frame.tick}`, side && span("badge", side), span("value", named(frame.caption)));
  fill(
    "tick",
    note(tally(frame)),
    list("failure", frame.failures,
      ({ text }) => [span("failed", "failure"), span("value line", named(text.split("\n")[0]))]),
    list("change", frame.changes, cells),
    frame.dropped.length > 0 && html("h3", {}, "Dropped facts"),
    list("dropped", frame.dropped, cells),
  );
  scrollFor("tick", view.frame);
  reveal(byId("tick"), byId("tick").querySelector(".chosen"));
}

function drawEntity() {
  const { entity } = view;
  if (entity === null)
    return fill("entity-heading", "Entity") && fill("entity", note("Click an entity to see its outputs."));
  const jump = (step, title, label) => {
    const frame = nearestChange(entity, view.frame, step);
    // Not `disabled`, which would drop the keyboard's focus at the last change.
    const aria = { "aria-label": title, "aria-disabled": frame < 0 };
    return html("button", { class: "link", title, ...aria, onclick: () => showFrame(frame) }, label);
  };
  const [handle, name] = run.entities[entity];
  const jumps = span("end", jump(-1, "Its previous change", "‹"), jump(1, "Its next change", "›"));
  fill("entity-heading", "Entity", name && span("entity", name), span("faint", handle), jumps);

  const outputs = [...outputsOf(entity, view.frame)];
  outputs.sort(([a, one], [b, other]) =>
    ("change" in other) - ("change" in one) || types[a].name.localeCompare(types[b].name));
  const rows = outputs.map(([type, { before, after, change }]) => {
    const line = (label, text) => [span("faint", label), span("value", named(text))];
    const { name, path } = types[type];
    const title = [name, namesakes.get(name).length > 1 && span("faint", moduleOf(path).join("::"))];
    if (change === undefined)
      return html("div", { class: "row" }, html("b", {}, title), line("stays", valueText(after)));
    const [was, is] = differingParts(valueText(before), valueText(after));
    const cells = [html("b", { class: "output" }, title), line("before", was), line("after", is)];
    return row(() => showCause(view.frame, { list: "change", number: change }, "why"), isChosen("change", change),
      cells);
  });
  fill("entity", rows.length ? rows : note("It has no outputs in this tick."));
  scrollFor("entity", entity);
}

function drawSlowest(frame) {
  if (view.tab !== "slowest") return fill("slowest");
  const choice = (slowestOfRun, label) =>
    html("button", { class: [slowestOfRun === view.slowestOfRun && "chosen"], onclick: () => show({ slowestOfRun }) },
      label);
  fill("tab-heading", span("end", choice(true, "whole run"), choice(false, "this tick")));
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

function drawTabs() {
  const labels = { rules: "Rules", steps: "Steps", slowest: "Slowest rules" };
  fill("tabs", TABS.map((tab) => {
    byId(tab).hidden = tab !== view.tab;
    const state = { class: [tab === view.tab && "chosen"], role: "tab", "aria-selected": String(tab === view.tab) };
    return html("button", { ...state, onclick: () => show({ tab }) }, labels[tab]);
  }));
  if (view.tab === "steps") fill("tab-heading");
}

// The tabs first, since the others measure what these uncover.
panels.push(drawTabs, drawTick, drawEntity, drawSlowest);
