// Draws the page for the first time, and binds the keys.

const failureCount = frames.reduce((sum, frame) => sum + frame.failures.length, 0);
const totals = [
  count(frames.filter((frame) => frame.committed).length, "tick"),
  count(rules.length, "rule"),
  count(features.length, "feature")
];

document.title = `${run.title} · cascade inspector`;
fill("title", run.title);
fill("summary", totals.join(" · "), failureCount > 0 && [" · ", span("failed", count(failureCount, "failure"))]);

const keys = {
  ArrowLeft: () => showFrame(view.frame - 1),
  ArrowRight: () => showFrame(view.frame + 1),
  Home: () => showFrame(0),
  End: () => showFrame(frames.length - 1),
  f: showNextFailure,
  "/": () => search.select(),
};

document.addEventListener("keydown", (event) => {
  const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
  if (isPlain && !event.target.matches("input, select") && Object.hasOwn(keys, event.key)) {
    event.preventDefault();
    keys[event.key]();
  }
});

/** In one recording's last tick, its failure or the change that made the two differ. Null if that is the other's. */
function differenceIn(side) {
  const { entity, what, sides } = run.comparison;
  const { changes, failures } = frames[sides[side][1]];
  const number = changes.findIndex((it) => it.entity === entity && types[it.type]?.name === what);
  if (failures.length) return { list: "failure", number: 0 };
  return number < 0 ? null : { list: "change", number };
}

const showSide = (side) =>
  showCause(run.comparison.sides[side][1], differenceIn(side), "why", { entity: run.comparison.entity });

function drawComparison() {
  const { text, sides } = run.comparison;
  const buttons = sides.map(([, , value], side) =>
    html("button", { class: [sideOf(view.frame) === side && "chosen"], onclick: () => showSide(side) },
      `${SIDES[side]}: `, span("value", named(value ?? "nothing"))));
  fill("comparison", html("p", {}, html("b", {}, "The recordings differ "), codeText(text)), buttons).hidden = false;
}

/** Shows what the address asks for, or else what is most worth seeing. */
function open() {
  const asked = addressed();
  if (asked) return show(asked);
  if (frames[0].committed || failedFrames.length) view.scope = { feature: features[0] };
  if (run.comparison) showSide(!differenceIn(0) && differenceIn(1) ? 1 : 0);
  else showFrame(failedFrames[0] ?? 0);
}

if (run.comparison) panels.unshift(drawComparison);
replacingAddress(open);
addEventListener("popstate", () => replacingAddress(open));
addEventListener("resize", draw);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
