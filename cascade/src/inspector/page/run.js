// The recorded run, and what can be worked out from it. `frame.rs` and `graph.rs` describe the data.

const run = JSON.parse(document.getElementById("run").textContent);
const { rules, types, texts, frames } = run;

const moduleOf = (path) => path.split("::").slice(0, -1);

/** The rules of each module, under its path without the start that all share. */
const features = (() => {
  const modules = rules.map((rule) => moduleOf(rule.path));
  let shared = 0;
  while (modules.length && modules.every((it) => it.length > shared + 1 && it[shared] === modules[0][shared])) shared++;
  const byName = new Map();
  rules.forEach((rule, number) => {
    const name = modules[number].slice(shared).join("::");
    if (!byName.has(name)) byName.set(name, { name, module: modules[number].join("::"), rules: [] });
    Object.assign(rule, { name: rule.path.split("::").at(-1), feature: byName.get(name), calls: 0, time: 0 });
    rule.feature.rules.push(number);
  });
  return [...byName.values()].sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
})();

for (const frame of frames) {
  frame.time = 0;
  for (const [rule, calls, time] of frame.costs) {
    frame.time += time;
    rules[rule].calls += calls;
    rules[rule].time += time;
  }
}

const ruleName = (rule) => `${rules[rule].feature.name}::${rules[rule].name}`;
const entityName = (entity) => run.entities[entity][1] ?? run.entities[entity][0];
const isEvent = ([, type]) => types[type].kind === "event";

/** The causal tree of a frame's change, or null if none was kept. */
function treeOf(frame, change) {
  frame.parsedTrees ??= JSON.parse(frame.trees);
  const unpack = ([what, entity, source, fate, causes, omitted]) =>
    ({ what, entity, source, fate, causes: causes.map(unpack), omitted });
  return frame.parsedTrees[change] && unpack(frame.parsedTrees[change]);
}

/** The rules that made anything in a tree. */
const rulesIn = (node) => [node.source?.[1] ?? [], ...node.causes.map(rulesIn)].flat();

/** By output, an entity's values before and after a frame, and the change that lies between. */
function outputsOf(entity, at) {
  const start = frames.findLastIndex((frame, number) => number <= at && frame.state);
  const outputs = new Map();
  for (const [owner, type, after] of frames[start]?.state ?? []) {
    if (owner === entity) outputs.set(type, { after });
  }
  for (let number = Math.max(start, 0); number <= at; number++) {
    frames[number].changes.forEach((it, change) => {
      const [owner, type, before, after] = it;
      if (owner !== entity || isEvent(it)) return;
      if (number === at) outputs.set(type, { before, after, change });
      else if (after === null) outputs.delete(type);
      else outputs.set(type, { after });
    });
  }
  return outputs;
}

/** The nearest frame before or after `from` in which something happens to the entity, or -1. */
function nearestChange(entity, from, step) {
  for (let number = from + step; frames[number]; number += step) {
    if (frames[number].changes.some(([owner]) => owner === entity)) return number;
  }
  return -1;
}

/** What the panels show. Change it through `show`. */
const view = {
  frame: 0,
  /** One of the frame's changes or failures, or neither. */
  change: null,
  failure: null,
  entity: null,
  rule: null,
  /** What the graph draws: `{ feature }`, `{ type }`, or with neither all the features. */
  scope: {},
  slowestOfRun: true,
};

/** Each panel adds the function that draws it. */
const panels = [];

function show(changes) {
  Object.assign(view, changes);
  panels.forEach((draw) => draw(frames[view.frame]));
}

/** The rules behind the chosen change or failure. */
function causes(frame) {
  if (view.failure !== null) return new Set([frame.failures[view.failure].rule ?? []].flat());
  const tree = view.change !== null && treeOf(frame, view.change);
  return new Set(tree ? rulesIn(tree) : []);
}

/** Shows a change or a failure, with its entity and the feature of the rule nearest to it. */
function showCause(frame, { change = null, failure = null }) {
  const { changes, failures } = frames[frame];
  const entity = changes[change]?.[0] ?? failures[failure]?.entity ?? view.entity;
  Object.assign(view, { frame, change, failure, entity });
  const [rule = null] = causes(frames[frame]);
  const follows = rule !== null && view.scope.feature;
  show(follows ? { rule, scope: { feature: rules[rule].feature } } : { rule });
}

/** Shows a frame. It stays with the chosen entity, so that one can be followed through time. */
function showFrame(frame) {
  if (!frames[frame]) return;
  const { changes, failures } = frames[frame];
  const own = changes.findIndex(([entity]) => entity === view.entity);
  if (failures.length) showCause(frame, { failure: 0 });
  else if (own >= 0) showCause(frame, { change: own });
  else showCause(frame, { change: view.entity === null && changes.length ? 0 : null });
}

const showRule = (rule) => show({ rule, scope: { feature: rules[rule].feature } });
