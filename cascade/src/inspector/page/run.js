// The recorded run, and what can be worked out from it. The Rust files beside this folder describe the data.

const run = JSON.parse(document.getElementById("run").textContent);
const { rules, types, texts, frames } = run;

const moduleOf = (path) => path.split("::").slice(0, -1);

/** The rules of each module, under as much of the end of its path as tells it from the others. */
const features = (() => {
  const modules = Map.groupBy(rules.keys(), (rule) => moduleOf(rules[rule].path).join("::"));
  const endings = (module) => module.split("::").map((_, place, parts) => parts.slice(-1 - place).join("::"));
  const namesakes = Map.groupBy([...modules.keys()].flatMap(endings), (ending) => ending);
  const features = [...modules].map(([module, members]) => {
    const name = endings(module).find((ending) => namesakes.get(ending).length === 1) ?? module;
    const feature = { name, module, rules: members };
    for (const rule of members.map((number) => rules[number])) {
      Object.assign(rule, { name: rule.path.split("::").at(-1), feature, calls: 0, time: 0 });
    }
    return feature;
  });
  return features.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
})();

const unpackItem = ([entity, type, before, after, fate]) => ({ entity, type, before, after, fate });

/** A page without ticks has one frame all the same, so that the rules can be browsed. */
if (!frames.length) {
  const details = { callsByNumber: new Map(), arrivals: [], calls: [], stacks: [] };
  frames.push({ tick: 0, caption: "no tick was recorded", failures: [], changes: [], dropped: [], costs: [], details });
}

for (const frame of frames) {
  Object.assign(frame, { changes: frame.changes.map(unpackItem), dropped: frame.dropped.map(unpackItem), time: 0 });
  for (const [rule, calls, time] of frame.costs) {
    frame.time += time;
    rules[rule].calls += calls;
    rules[rule].time += time;
  }
}

const ruleName = (rule) => `${rules[rule].feature.name}::${rules[rule].name}`;
const entityName = (entity) => run.entities[entity][1] ?? run.entities[entity][0];
const entitiesByHandle = new Map(run.entities.map(([handle], entity) => [handle, entity]));
const isChange = ({ type }) => types[type]?.kind === "output";

/** Which of two compared recordings a frame is from, or -1. */
const sideOf = (frame) => run.comparison?.sides.findIndex(([first, last]) => first <= frame && frame <= last) ?? -1;
const SIDES = ["first recording", "second recording"];
const frameName = (frame) => [`tick ${frames[frame].tick}`, SIDES[sideOf(frame)]].filter(Boolean).join(", ");

/** Why a tick that committed has no details. */
const UNTRACED = "The rules did not run with tracing in this tick. A recording must be at Level::Replay for that.";

/** A frame's trees, calls, answers and waiting stacks. */
function detailsOf(frame) {
  if (typeof frame.details === "string") frame.details = unpackDetails(JSON.parse(frame.details));
  return frame.details;
}

function unpackDetails({ changes, dropped, arrivals, calls, answers, stacks, ...others }) {
  const node = (packed) => {
    if (!packed) return null;
    const [item, source, calls, causes, omitted] = packed;
    return { item: unpackItem(item), source, calls, causes: causes.map(node), omitted };
  };
  const reason = ([words, fact, rules, more]) => ({ words: texts[words], node: node(fact), rules, more });
  const unpacked = calls.map(([number, step, rule, entity, facts, outputs, more, change, made]) => ({
    number, step, rule, entity, more,
    facts: facts.map(unpackItem),
    outputs: outputs.map(unpackItem),
    change: change && unpackItem(change),
    made: made.map(([item, step]) => ({ ...unpackItem(item), step })),
  }));
  return {
    ...others,
    changes: changes.map(node),
    dropped: dropped.map(node),
    arrivals: arrivals.map(([step, packed], number) => ({ number, step, ...node(packed) })),
    calls: unpacked,
    callsByNumber: new Map(unpacked.map((call) => [call.number, call])),
    answers: answers.map(([entity, rule, ran, reasons]) => ({ entity, rule, ran, reasons: reasons.map(reason) })),
    stacks: stacks.map(([places, further]) => [places.map(unpackItem), further]),
  };
}

/** By output, an entity's values before and after a frame, and the change that lies between. */
function outputsOf(entity, at) {
  const start = frames.findLastIndex((frame, number) => number <= at && frame.state);
  const outputs = new Map();
  for (const [owner, type, after] of frames[start]?.state ?? []) {
    if (owner === entity) outputs.set(type, { after });
  }
  for (let number = Math.max(start, 0); number <= at; number++) {
    frames[number].changes.forEach((it, change) => {
      const { entity: owner, type, before, after } = it;
      if (owner !== entity || !isChange(it)) return;
      if (number === at) outputs.set(type, { before, after, change });
      else if (after === null) outputs.delete(type);
      else outputs.set(type, { after });
    });
  }
  return outputs;
}

/** The nearest frame before or after `from` in which something happens to the entity, or -1. */
function nearestChange(entity, from, step) {
  for (let number = from + step; frames[number] && sideOf(number) === sideOf(from); number += step) {
    if (frames[number].changes.some((it) => it.entity === entity)) return number;
  }
  return -1;
}
