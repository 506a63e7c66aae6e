// The rule graph: all features as tiles, one feature as a diagram, or who uses one type as two lists.

/** More rules than this are illegible in one diagram, or in one tile. */
const MOST_RULES = 40;
/** A diagram always shrinks to the panel's width. For its height it shrinks no further than this, and then scrolls. */
const LEAST_SCALE = 0.78;

/** Of too many rules, those nearest to the chosen one, then those that matter to this tick. */
function narrow(members, standing) {
  const near = new Set(view.rule === null ? [] : drawnUses(view.rule).map((use) => use.type));
  const weight = (rule) =>
    (rule === view.rule) * 8 + (standing(rule) === "cause") * 4 +
    drawnUses(rule).some((use) => near.has(use.type)) * 2 + (standing(rule) === "ran");
  const weighed = members.map((rule) => [rule, weight(rule)]).sort((a, b) => b[1] - a[1]);
  return weighed.slice(0, MOST_RULES).map(([rule]) => rule).sort((a, b) => a - b);
}

function diagram(members, standing, arrows) {
  const { nodes, edges, width, height } = layOut(members);
  const lines = edges.map((edge) => {
    const isAside =
      /unless|without|timer/.test(edge.verb) || (edge.verb === "reads" && rules[edge.rule].kind !== "committer");
    const style = ["edge", isAside && "aside", arrows.has([edge.rule, edge.writes, edge.type].join()) && "lit"];
    const title = `${rules[edge.rule].name} ${edge.verb} ${types[edge.type].name}`;
    return svg("path", { class: style, d: edgePath(edge) }, svg("title", {}, title));
  });
  const boxes = nodes.map(({ rule, type, label, x, y, width }) => {
    const isRule = rule !== undefined;
    const { path, kind } = isRule ? rules[rule] : types[type];
    const isForeign = moduleOf(path).join("::") !== view.scope.feature.module;
    const style = isRule ? ["rule", standing(rule), rule === view.rule && "picked"] : [kind, isForeign && "foreign"];
    return svg(
      "g",
      { class: style, onclick: () => (isRule ? showRule(rule) : showType(type)) },
      svg("title", {}, `${kind} ${path}`),
      svg("rect", {
        x: x - width / 2, y: y - NODE.height / 2, width, height: NODE.height, rx: isRule ? 3 : NODE.height / 2
      }),
      svg("text", { x, y }, label),
    );
  });
  const marker = { id: "arrow", viewBox: "0 0 6 6", refX: 6, refY: 3, markerWidth: 6, markerHeight: 6, orient: "auto" };
  const arrow = svg("marker", { ...marker, markerUnits: "userSpaceOnUse" }, svg("path", { d: "M0 0L6 3L0 6z" }));
  const room = byId("graph").getBoundingClientRect();
  const byHeight = Math.max(Math.min(1.15, (room.height - 2) / height), LEAST_SCALE);
  // It leaves room for a scroll bar.
  const scale = view.fitsGraph ? Math.min(byHeight, (room.width - 16) / width) : 1;
  return svg("svg", { viewBox: `0 0 ${width} ${height}`, width: width * scale, height: height * scale },
    arrow, lines, boxes);
}

function users(type, standing) {
  const list = (heading, writes) => {
    const rows = rules.flatMap(({ uses, views }, rule) => {
      const verbs = uses.filter((use) => use.type === type && use.writes === writes).map((use) => use.verb);
      const mayRead = !writes && types[type].kind === "output" && views.includes("State");
      if (!verbs.length && !mayRead) return [];
      const how = verbs.length ? `${[...new Set(verbs)].join(", ")} it` : "takes State";
      const cells = [span("", ruleName(rule)), span("", how), siteLabel(rule)];
      const element = html("button", { class: ["row", standing(rule)], onclick: () => showRule(rule) }, cells);
      return [{ element, isSure: verbs.length > 0 }];
    });
    const [sure, others] =
      [true, false].map((isSure) => rows.filter((it) => it.isSure === isSure).map((it) => it.element));
    return html("div", {}, note(`${heading} ${count(sure.length, "rule")}`), sure,
      others.length > 0 && note(`${count(others.length, "more rule")} can read it through State`), others);
  };
  return html("div", { class: "users" }, list("Written by", true), list("Read by", false));
}

function tile(feature, standing) {
  const dots = feature.rules.slice(0, MOST_RULES)
    .map((rule) => html("i", { class: standing(rule), title: rules[rule].name }));
  const onclick = () => show({ scope: { feature } });
  return html("button", { class: "tile", onclick },
    html("div", { class: "clip" }, feature.name), dots, feature.rules.length > MOST_RULES && "…");
}

function drawGraph(frame) {
  if (view.tab !== "rules") return;
  const { behind, arrows } = causes(frame, view.chosen);
  const ran = new Set(frame.costs.filter(([, calls]) => calls).map(([rule]) => rule));
  const standing = (rule) => (behind.has(rule) ? "cause" : ran.has(rule) ? "ran" : "idle");
  const { feature, type } = view.scope;
  const isOverview = !feature && type === undefined;
  const subject = isOverview ? "all features" : (feature?.name ?? `that use ${types[type].name}`);
  const shown = feature?.rules.length > MOST_RULES && `, ${MOST_RULES} of ${count(feature.rules.length, "rule")}`;
  const zoom = { class: "link rule", "aria-label": "Zoom", onclick: () => show({ fitsGraph: !view.fitsGraph }) };
  fill("tab-heading", span("faint", subject, shown), span("legend faint", "solid: behind this change · tinted: ran"),
    feature && span("end", html("button", zoom, view.fitsGraph ? "full size" : "fit")));

  const entry = (it) => {
    const style = it.rules.some((rule) => behind.has(rule)) ? "rule" : "";
    const tally = `${it.rules.filter((rule) => ran.has(rule)).length}/${it.rules.length}`;
    return row(() => show({ scope: { feature: it } }), it === feature, span(style, it.name), span("faint", tally));
  };
  fill("features", row(() => show({ scope: {} }), isOverview, span("", "All features")), features.map(entry));
  if (isOverview) fill("graph", html("div", { class: "tiles" }, features.map((it) => tile(it, standing))));
  else fill("graph", feature ? diagram(narrow(feature.rules, standing), standing, arrows) : users(type, standing));
  scrollFor("graph", subject);
  reveal(byId("features"), byId("features").querySelector(".chosen"));
  reveal(byId("graph"), byId("graph").querySelector(".picked"));
}

function drawRule() {
  const rule = rules[view.rule];
  if (!rule)
    return fill("rule", span("faint", "Click a rule to see what it reads and writes, or a type to see who uses it."));
  const uses = rule.uses.map(({ type, verb }, place) => [
    span("faint", `${place ? "," : ""} ${verb} `),
    html("button", { class: ["link value", types[type].kind], onclick: () => showType(type) }, types[type].name),
  ]);
  const takes = [...rule.resources.map((path) => `Res<${shortType(path)}>`), ...rule.views];
  if (takes.length) uses.push([span("faint", `${uses.length ? "," : ""} takes `), span("value", takes.join(", "))]);
  const facts = span("faint", `${rule.kind} · ${rule.site} · ${count(rule.calls, "call")} in ${duration(rule.time)}`);
  fill("rule", html("b", { class: "rule" }, ruleName(view.rule)), uses, html("br", {}), facts);
}

// The rule's line first, since the diagram takes the room that is left.
panels.push(drawRule, drawGraph);
