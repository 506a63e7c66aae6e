// Shows values: with names in place of handles, and a change so that both its halves can be seen.

/** How many characters of what two long values share stay next to where they differ. */
const CONTEXT = 14;
/** A change that is no longer than this is shown whole. */
const SHORT = 70;

/** A string in quotes, which stays as it is, or a handle. */
const HANDLE = /("(?:[^"\\\n]|\\.)*(?:"|$)|#\d+(?:v\d+)?\b)/m;

const nameOfHandle = (part) => run.entities[entitiesByHandle.get(part)]?.[1];

/** A text as plain text, with names. */
const withNames = (text) => text.split(HANDLE).map((part) => nameOfHandle(part) ?? part).join("");

/** A text as nodes, with names. */
const named = (text) =>
  text.split(HANDLE).map((part) => {
    const name = nameOfHandle(part);
    return name ? html("span", { class: "entity", title: part }, name) : part;
  });

/** A message as nodes, with what is in backticks set as code. */
const codeText = (text) => text.split("`").map((part, place) => (place % 2 ? span("value", part) : named(part)));

const valueText = (text) => texts[text] ?? "none";
const value = (text) => span("value", named(valueText(text)));

/** The start of a value. A pointer over it shows the rest. */
function briefValue(text) {
  const whole = valueText(text);
  if (whole.length <= SHORT) return value(text);
  // A cut word could be taken for another handle or number.
  const start = whole.slice(0, SHORT - CONTEXT).replace(/(?<=\W)[#\w]*$/u, "").toWellFormed();
  return html("span", { class: "value", title: withNames(whole) }, named(start), "…");
}

const isLong = ({ before, after }) => valueText(before).length + valueText(after).length > SHORT;

/** Both values of a long change in full, for those who ask. */
const wholeChange = (change) =>
  change.before !== change.after && isLong(change) &&
    html("details", {}, html("summary", { class: "faint" }, "The whole value"),
    ["before", "after"].map((side) => html("p", { class: "part" }, span("faint", `${side} `), value(change[side]))));

/** Two values without most of the start and the end that they share. */
function differingParts(before, after) {
  if (before.length + after.length <= SHORT) return [before, after];
  // By words, so that no cut goes through a handle, a number or a string.
  const [a, b] = [before, after].map((text) => text.match(/"(?:[^"\\]|\\.)*"|[#\w.]+|[^]/gu));
  let [start, end] = [0, 0];
  while (start < Math.min(a.length, b.length) && a[start] === b[start]) start++;
  while (start + end < Math.min(a.length, b.length) && a.at(-1 - end) === b.at(-1 - end)) end++;
  const size = (words) => words.join("").length;
  const nearest = (words) => {
    let taken = 0;
    while (taken < words.length && size(words.slice(0, taken + 1)) <= CONTEXT) taken++;
    return words.slice(0, taken);
  };
  const [head, tail] = [a.slice(0, start), a.slice(a.length - end)];
  const lead = size(head) > 2 * CONTEXT ? [head[0], " …", ...nearest(head.slice(1).toReversed()).toReversed()] : head;
  const rest = size(tail) > CONTEXT ? [...nearest(tail), "…"] : tail;
  return [a, b].map((words) => [...lead, ...words.slice(start, words.length - end), ...rest].join(""));
}

/** A value before and after. Each half is cut by itself, so the first cannot push the second out of sight. */
function changeValue({ before, after }) {
  const [was, is] = differingParts(valueText(before), valueText(after));
  const title = withNames(`${valueText(before)} → ${valueText(after)}`);
  return html("span", { class: "value change", title }, span("faint", named(was), " → "), span("", named(is)));
}

const itemValue = (item) =>
  isChange(item) ? changeValue(item)
    : span(["value", types[item.type]?.kind === "event" && "event"], named(texts[item.after]));

const phrase = (style, [words, rule], link = ruleLink) => span(style, texts[words], rule !== null && [" ", link(rule)]);

/** How a fact was dropped. It has no link, so it can be inside a button. */
const fateBadge = ({ fate }) => fate && [" ", phrase("badge", fate, ruleName)];

function siteLabel(rule) {
  const { site } = rules[rule];
  return html("span", { class: "site faint", title: site }, site.split(/[/\\]/).at(-1));
}
