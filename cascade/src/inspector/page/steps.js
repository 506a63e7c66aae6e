// A tick's steps in order: each call with what it took and made, and then the stacks that wait.

const shortType = (path) => path.replace(/(\w+::)+/g, "");
const commas = (parts) => parts.flatMap((part, place) => (place ? [span("faint", ", "), part] : [part]));

/** Says whose an item is, unless it is the call's subject's. */
const owner = ({ entity }, call) =>
  entity !== call.entity && [span("faint", " on "), span("entity", entityName(entity))];

const takenFacts = (call) => call.facts.map((fact) => span("", itemValue(fact), fateBadge(fact)));

/** The outputs that a call took, with their values. Then its resources and its views of other entities, by name. */
function takenState(call, showValue = briefValue) {
  const { resources, views } = rules[call.rule];
  const outputs = call.outputs.map((output) => {
    const shown = output.after === null ? span("value", `no ${types[output.type].name}`) : showValue(output.after);
    return span("", shown, owner(output, call));
  });
  const names = [...resources.map((path) => `Res<${shortType(path)}>`), ...views];
  return [...outputs, ...names.map((name) => span("value", name)), ...(call.more ? [`${call.more} more`] : [])];
}

/** What a committer, a derived rule or a modifier did to its value. */
function changeOf({ change }) {
  if (!change) return [];
  const isFact = types[change.type].kind === "fact";
  if (isFact && change.after === null) return [span("faint", " dropped "), value(change.before)];
  if (change.before !== change.after) return [span("faint", isFact ? " modified " : " changed "), changeValue(change)];
  return [span("faint", " kept "),
    change.after === null ? span("value", `no ${types[change.type].name}`) : briefValue(change.after)];
}

const took = (parts) => parts.length > 0 && [span("faint", " took "), commas(parts)];

/** `most` bounds how many of the things that it made are listed. */
function madeBy(call, most) {
  const made = call.made.slice(0, most).map((item) => {
    const later = item.step !== null && item.step !== call.step && span("faint", ` for step ${item.step + 1}`);
    return span("", itemValue(item), owner(item, call), later, fateBadge(item));
  });
  const more = call.made.length > most ? [`${(call.made.length - most).toLocaleString("en")} more`] : [];
  return made.length > 0 && [span("faint", " made "), commas([...made, ...more])];
}

const subjectName = ({ entity }) => (entity === null ? "the batch" : entityName(entity));

function callRow(call) {
  const line = span("line", took([...takenFacts(call), ...takenState(call)]), changeOf(call), madeBy(call, 8));
  return row(() => showCall(view.frame, call.number, "why"), isChosen("call", call.number),
    span("entity", subjectName(call)), span("rule", ruleName(call.rule)), line);
}

function arrivalRow({ item, source, number }) {
  const line = span("line", itemValue(item), fateBadge(item));
  return row(() => showCause(view.frame, { list: "arrival", number }, "why"), isChosen("arrival", number),
    span("entity", entityName(item.entity)), phrase("faint", source), line);
}

function waitingStacks({ stacks, more_stacks: more }) {
  const rows = stacks.map(([[stop, ...places], further]) => {
    const rest = places.map((item) => span("", itemValue(item), owner(item, stop)));
    const line =
      rest.length ? ["then ", commas(further ? [...rest, `${further} more`] : rest)] : "with nothing left to do";
    return html("div", { class: "row stack" },
      span("entity", entityName(stop.entity)), span("event", texts[stop.after]), span("line", line));
  });
  return rows.length > 0 &&
    [html("h3", {}, "Waiting after this tick"), rows, more > 0 && note(`${count(more, "more stack")}`)];
}

function drawSteps(frame) {
  if (view.tab !== "steps") return fill("steps");
  const details = detailsOf(frame);
  const { arrivals, calls, omitted } = details;
  const lines = [...arrivals, ...calls].sort((a, b) => a.step - b.step);
  const chosen = Math.max(lines.findIndex((line) => isChosen(line.source ? "arrival" : "call", line.number)), 0);
  const shown = page("steps", lines, chosen, (line, place) => {
    const heading = (place % PAGE === 0 || lines[place - 1].step !== line.step) && html("h3", {},
      `Step ${line.step + 1}`, omitted[line.step] > 0 &&
        span("faint", ` and ${count(omitted[line.step], "call")} for entities without a name`));
    return [heading, line.source ? arrivalRow(line) : callRow(line)];
  });
  const absence =
    frame.counts ? "No rule ran." : frame.committed ? UNTRACED : "It did not commit, so its steps were undone.";
  fill("steps", shown, !calls.length && note(absence), waitingStacks(details));
  scrollFor("steps", view.frame);
  reveal(byId("steps"), byId("steps").querySelector(".chosen"));
}

panels.push(drawSteps);
