// Draws the page for the first time, and binds the keys.

const failureCount = frames.reduce((sum, frame) => sum + frame.failures.length, 0);
const totals = [
  count(frames.filter((frame) => frame.counts).length, "tick"),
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
  if (isPlain && event.target !== search && Object.hasOwn(keys, event.key)) {
    event.preventDefault();
    keys[event.key]();
  }
});

if (frames.length) {
  view.scope = { feature: features[0] };
  showFrame(failedFrames[0] ?? 0);
  addEventListener("resize", () => show({}));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => show({}));
} else {
  // The rules can still be browsed.
  frames.push({ tick: 0, caption: "no tick was recorded", failures: [], changes: [], costs: [], time: 0 });
  show({});
}
