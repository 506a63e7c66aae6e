// Why the chosen item happened: its causal tree, its error, or all that a call took and made.

/** What a call took besides its facts, which are the node's causes. A click finds the call among the steps. */
function callLine(call, node) {
  const isOnlyCall = node.calls.length === 1;
  // With one call, the node itself shows the change of an output.
  const change = isOnlyCall && isChange(node.item) ? [] : changeOf(call);
  const state = took(takenState(call));
  if (!state && !change.length) return false;
  const onclick = () => showCall(view.frame, call.number, "steps");
  return html("button", { class: "link taken", title: "Find this call among the steps", onclick },
    span("faint", `step ${call.step + 1}`), !isOnlyCall && [" ", span("rule", rules[call.rule].name)], state, change);
}

function nodeLine({ item, source }) {
  return html(
    "div",
    { class: ["node", item.fate && "dropped"] },
    itemValue(item),
    item.entity !== null && entityLink(item.entity),
    item.fate && phrase("badge", item.fate),
    source && phrase("faint", source),
    rules[source?.[1]] && siteLabel(source[1]),
  );
}

function treeItem(node, frame) {
  const calls = node.calls.flatMap((number) => detailsOf(frame).callsByNumber.get(number) ?? []);
  const more = node.omitted > 0 && html("li", { class: "faint" }, `… ${node.omitted.toLocaleString("en")} more`);
  return html("li", {}, nodeLine(node), calls.map((call) => callLine(call, node)),
    html("ul", {}, node.causes.map((cause) => treeItem(cause, frame)), more));
}

function callDetails(call) {
  const parts = [took([...takenFacts(call), ...takenState(call, value)]), changeOf(call), madeBy(call, PAGE)];
  const lines = parts.filter((part) => part.length).map((part) => html("p", { class: "part" }, part));
  if (call.change) lines.push(wholeChange(call.change));
  return [html("div", { class: "node" }, ruleLink(call.rule), span("faint", rules[call.rule].kind),
    siteLabel(call.rule)), lines];
}

function drawWhy(frame) {
  const item = view.chosen && itemOf(frame, view.chosen);
  if (!item) {
    const hasItems = frame.changes.length || frame.dropped.length;
    fill("why-heading", "Why");
    fill("why",
      note(hasItems ? "Click a mutation, an event or a dropped fact to see what led to it." : "Nothing changed."));
  } else if (view.chosen.list === "failure") {
    const { text, rule, entity } = item;
    fill("why-heading", "Why it failed", rule !== null && ruleLink(rule), entity !== null && entityLink(entity));
    fill("why", html("pre", { class: "value" }, named(text)));
  } else if (view.chosen.list === "call") {
    fill("why-heading", "Call", span("faint", `for ${subjectName(item)} in step ${item.step + 1}`));
    fill("why", callDetails(item));
  } else {
    const tree = treeOf(frame, view.chosen);
    const absence = frame.counts ? "No tree was kept. To keep all of an entity's, give it a name." : UNTRACED;
    fill("why-heading", "Why",
      span("faint", types[item.type] && `${types[item.type].name} of `, entityName(item.entity)));
    fill("why", tree ? html("ul", {}, treeItem(tree, frame)) : note(absence), isChange(item) && wholeChange(item));
  }
  scrollFor("why", [view.frame, view.chosen?.list, view.chosen?.number]);
}

panels.push(drawWhy);
