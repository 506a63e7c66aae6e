// What the page shows, and its address. Each choice is an entry in the browser's history.

/** The lists of a frame from which one item can be chosen. */
const LISTS = ["failure", "change", "dropped", "arrival", "call"];
const TABS = ["rules", "steps", "slowest"];

/** Change it through `show`. */
const view = {
  frame: 0,
  /** `{ list, number }`, or null. */
  chosen: null,
  entity: null,
  rule: null,
  /** What the graph draws: `{ feature }`, `{ type }`, or with neither all the features. */
  scope: {},
  tab: "rules",
  slowestOfRun: true,
  fitsGraph: true,
};

/** Each panel adds the function that draws it. */
const panels = [];

const isChosen = (list, number) => view.chosen?.list === list && view.chosen.number === number;
const chosenIn = (list) => (view.chosen?.list === list ? view.chosen.number : null);

function itemOf(frame, { list, number }) {
  if (list === "call") return detailsOf(frame).callsByNumber.get(number);
  if (list === "arrival") return detailsOf(frame).arrivals[number]?.item;
  return { failure: frame.failures, change: frame.changes, dropped: frame.dropped }[list][number];
}

/** A tick has several frames if it failed, ran again after a restore, or is in two recordings. */
const framesOfTick = Map.groupBy(frames.keys(), (number) => String(frames[number].tick));

function address() {
  const { frame, chosen, entity, rule, scope, tab } = view;
  const { tick } = frames[frame];
  const parts = {
    tick,
    run: framesOfTick.get(String(tick)).indexOf(frame) || null,
    ...(chosen && { [chosen.list]: chosen.number }),
    entity: run.entities[entity]?.[0].slice(1),
    rule: rules[rule] && ruleName(rule),
    feature: scope.feature?.name,
    type: scope.type,
    tab: tab === TABS[0] ? null : tab,
  };
  const given = Object.entries(parts).filter(([, value]) => value !== null && value !== undefined);
  return `#${new URLSearchParams(given)}`.replaceAll("%3A", ":");
}

/** The view that the address asks for, or null if it names no tick of this page. A wrong part counts as missing. */
function addressed() {
  const parts = new URLSearchParams(location.hash.slice(1));
  const numberOf = (name) => (/^\d+$/.test(parts.get(name)) ? Number(parts.get(name)) : null);
  const candidates = framesOfTick.get(parts.get("tick"));
  if (!candidates) return null;
  const frame = candidates[numberOf("run")] ?? candidates[0];
  const choices = LISTS.map((list) => ({ list, number: numberOf(list) }));
  const rule = rules.findIndex((_, number) => ruleName(number) === parts.get("rule"));
  const feature = features.find(({ name }) => name === parts.get("feature"));
  const chosen = choices.find((choice) => itemOf(frames[frame], choice)) ?? null;
  // A short address gets the entity and the rule that a click on its item would choose.
  const [nearest = null] = rule < 0 ? causes(frames[frame], chosen).behind : [];
  const scope = types[numberOf("type")] ? { type: numberOf("type") } : { feature: feature ?? rules[nearest]?.feature };
  return {
    frame,
    chosen,
    entity: entitiesByHandle.get(`#${parts.get("entity")}`) ?? (chosen && itemOf(frames[frame], chosen).entity),
    rule: rule < 0 ? nearest : rule,
    scope,
    tab: TABS.find((tab) => tab === parts.get("tab")) ?? TABS[0],
  };
}

function draw() {
  keepingFocus(() => panels.forEach((panel) => panel(frames[view.frame])));
}

let isReplacing = false;

/** What `choose` shows takes the place of the last entry in the history, so that a drag leaves only one. */
function replacingAddress(choose) {
  isReplacing = true;
  choose();
  isReplacing = false;
}

/** Shows another view, and brings the panel with the id `panel` into sight. */
function show(changes, panel) {
  Object.assign(view, changes);
  draw();
  if (panel) byId(panel).closest("section").scrollIntoView({ block: "nearest" });
  if (address() !== location.hash) history[isReplacing ? "replaceState" : "pushState"](null, "", address());
}

/** The tree of a chosen change or fact, or null. */
function treeOf(frame, chosen) {
  const trees = { change: "changes", dropped: "dropped", arrival: "arrivals" }[chosen?.list];
  return (trees && detailsOf(frame)[trees][chosen.number]) ?? null;
}

/** The rules behind what is chosen, nearest first, and as `arrows` each use of a type that they really made. */
function causes(frame, chosen) {
  const [behind, arrows, { callsByNumber }] = [new Set(), new Set(), detailsOf(frame)];
  const add = (rule, writes, type) => {
    behind.add(rule);
    arrows.add([rule, writes, type].join());
  };
  const walk = ({ item, source, calls, causes }, effect) => {
    // A spawn has no type, and is the cause of an output.
    const type = item.type ?? effect;
    const made = calls.flatMap((number) => callsByNumber.get(number) ?? []);
    if (rules[source?.[1]] && !made.length) add(source[1], true, type);
    for (const call of made.toReversed()) {
      add(call.rule, true, type);
      const taken = new Set([...call.facts, ...call.outputs, call.change].map((it) => it?.type));
      for (const cause of causes) if (taken.has(cause.item.type)) add(call.rule, false, cause.item.type);
    }
    if (rules[item.fate?.[1]] && effect === undefined) add(item.fate[1], false, item.type);
    causes.forEach((cause) => walk(cause, type));
  };
  const [item, tree] = [chosen && itemOf(frame, chosen), treeOf(frame, chosen)];
  if (tree) walk(tree);
  else if (rules[item?.rule]) behind.add(item.rule);
  if (chosen?.list === "call") {
    for (const { type } of [...item.facts, ...item.outputs]) add(item.rule, false, type);
    for (const { type } of item.made) add(item.rule, true, type);
    if (item.change && item.change.before !== item.change.after) add(item.rule, true, item.change.type);
  }
  return { behind, arrows };
}

/** Chooses an item of a frame, with its entity and the feature of the rule nearest to it. */
function showCause(frame, chosen, panel, others = {}) {
  const entity = (chosen && itemOf(frames[frame], chosen).entity) ?? view.entity;
  const [rule = view.rule] = causes(frames[frame], chosen).behind;
  const scope = chosen && rule !== null && view.scope.feature ? { feature: rules[rule].feature } : view.scope;
  show({ frame, chosen, entity, rule, scope, ...others }, panel);
}

/** Shows a frame. It stays with the chosen entity, so that one can be followed through time. */
function showFrame(frame, panel) {
  if (!frames[frame]) return;
  const { changes, failures } = frames[frame];
  const number = changes.findIndex(({ entity }) => view.entity === null || entity === view.entity);
  const change = number < 0 ? null : { list: "change", number };
  // A rule that has been asked about stays chosen too.
  const isAsking = view.rule !== null && !causes(frames[view.frame], view.chosen).behind.has(view.rule);
  const others = isAsking ? { rule: view.rule, scope: view.scope } : {};
  showCause(frame, failures.length ? { list: "failure", number: 0 } : change, panel, others);
}

const showCall = (frame, number, panel) => showCause(frame, { list: "call", number }, panel, { tab: "steps" });
const showRule = (rule) => show({ rule, scope: { feature: rules[rule].feature }, tab: "rules" }, "graph");
const showType = (type) => show({ scope: { type }, tab: "rules" }, "graph");
const showEntity = (entity) => show({ entity }, "entity");
