// Whether the chosen rule ran for the chosen entity, and what stood in its way.
// `answers.rs` says which answers are kept.

/** The most rules that a reason names. */
const NAMED_RULES = 8;

const asked = byId("asked");

const ask = (rule) => show({ rule, scope: view.scope.feature ? { feature: rules[rule].feature } : view.scope });

/** Asks about one of these rules next. */
function askLinks(list, more) {
  const links = list.map((rule) => html("button", { class: "link rule", onclick: () => ask(rule) }, ruleName(rule)));
  return [commas(links), more > 0 && ` and ${more} more`];
}

/** The reason for a rule that had none of the facts in one of its `needs`. */
function lack(needed) {
  const isOutput = types[needed[0]].kind === "output";
  const makes = ({ type, verb, writes }) => writes && needed.includes(type) && !/modifies|spawns/.test(verb);
  const makers = [...rules.keys()].filter((rule) => rules[rule].uses.some(makes));
  const names = needed.map((type) => `\`${types[type].name}\``).join(" or ");
  const [start, some, none] = isOutput
    ? [`its ${names} did not change`, ": ask about ", ", and has no committer"]
    : [`there was no ${names}`, ", which can come from ", ", which no rule emits"];
  const words = start + (makers.length ? some : none);
  return { words, rules: makers.slice(0, NAMED_RULES), more: makers.length - NAMED_RULES };
}

/** Why a rule that needs no fact left out an entity to which nothing happened, and which has the rule's outputs. */
function passedOver(at, entity, rule, outputs) {
  const [{ every, holds }, [handle]] = [rules[rule], run.entities[entity]];
  const slot = parseInt(handle.slice(1)) || 0;
  if (slot === 0 && !holds.length) return "it takes no output, so it leaves out the global entity";
  if (slot % every !== frames[at].tick % every)
    return `it runs every ${every} ticks, and this was not the entity's turn`;
  return outputs.size ? "the entity was dormant" : "the entity was dormant, or not alive";
}

/** `{ ran, reasons }`, or null if the page cannot tell. */
function answerFor(at, entity, rule) {
  const { answers, calls, unfollowed } = detailsOf(frames[at]);
  const kept = answers.find((answer) => answer.entity === entity && answer.rule === rule);
  if (kept) return kept;
  if (calls.some((call) => call.entity === entity && call.rule === rule)) return { ran: true, reasons: [] };
  if (unfollowed.includes(entity)) return null;

  // The entity had nothing that wakes the rule.
  const { kind, needs, holds, every } = rules[rule];
  const outputs = outputsOf(entity, at);
  const absent = holds.filter((type) => !outputs.has(type));
  const reasons = absent.map((type) => ({ words: `the entity had no \`${types[type].name}\`` }));
  if (every && !absent.length) return { ran: false, reasons: [{ words: passedOver(at, entity, rule, outputs) }] };
  if (kind === "invariant") reasons.unshift({ words: "none of its outputs changed" });
  if (kind === "derived rule" && !absent.length) reasons.push({ words: "nothing changed that it reads" });
  return { ran: false, reasons: [...new Map(needs.map((it) => [String(it), it])).values().map(lack), ...reasons] };
}

function reasonItem({ words, node, rules = [], more }) {
  return html("li", {}, codeText(words), askLinks(rules, more), node && nodeLine(node));
}

function answerParts(frame, entity, rule) {
  const answer = answerFor(view.frame, entity, rule);
  if (!answer) return note("No answer was kept. To keep all of an entity's, give it a name.");
  const calls = detailsOf(frame).calls.filter((call) => call.entity === entity && call.rule === rule);
  const links = calls.slice(0, NAMED_RULES).map(({ number, step }) =>
    html("button", { class: "link rule", onclick: () => showCall(view.frame, number, "steps") }, `step ${step + 1}`));
  const verdict = html("p", { class: "verdict" }, html("b", {}, answer.ran ? "It ran" : "It did not run"),
    ` for ${entityName(entity)}`, links.length > 0 && [" in ", commas(links)],
    calls.length > links.length && `, and ${calls.length - links.length} times more`, ".");
  return [verdict, html("ul", {}, answer.reasons.map(reasonItem))];
}

function drawWhyNot(frame) {
  const { entity, rule } = view;
  asked.value = rule ?? "";
  if (!frame.counts) fill("why-not", note(frame.committed ? UNTRACED : "Only a tick that committed has answers."));
  else if (entity === null || rule === null) fill("why-not", note("Choose an entity and a rule."));
  else fill("why-not", answerParts(frame, entity, rule));
  scrollFor("why-not", [view.frame, entity, rule]);
}

fill("asked", html("option", { value: "", hidden: "" }, "choose a rule"), features.map((feature) =>
  feature.rules.map((rule) => html("option", { value: rule }, ruleName(rule)))));
asked.addEventListener("change", () => ask(Number(asked.value)));
panels.push(drawWhyNot);
