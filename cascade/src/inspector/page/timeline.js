// A bar for each frame, as high as its facts, and a mark for each that has failures.

const timeline = byId("timeline");
const failedFrames = frames.flatMap((frame, number) => (frame.failures.length ? [number] : []));
const mostFacts = frames.reduce((most, frame) => Math.max(most, frame.counts?.facts ?? 0), 1);

/** A colour of the style sheet, resolved for the light or the dark scheme. */
function colour(name) {
  timeline.style.color = `var(--${name})`;
  return getComputedStyle(timeline).color;
}

function drawTimeline(chosen) {
  const { clientWidth: width, clientHeight: height } = timeline;
  Object.assign(timeline, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  furnish(timeline, { "aria-valuenow": view.frame, "aria-valuetext": `tick ${chosen.tick}` }, []);
  const pen = timeline.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  const [step, floor] = [width / frames.length, height - 15];
  const middle = (number) => (number + 0.5) * step;
  const bar = (number, size, least) => {
    const thickness = Math.max(step > 5 ? step - 2 : step + 0.4, least);
    pen.fillRect(middle(number) - thickness / 2, floor - size, thickness, size);
  };
  const size = (frame) => 2 + ((frame.counts?.facts ?? 0) / mostFacts) * (floor - 12);

  pen.fillStyle = colour("quiet");
  frames.forEach((frame, number) => bar(number, size(frame), 0));
  pen.fillStyle = colour("chosen");
  bar(view.frame, floor, 9);
  pen.fillStyle = colour("rule");
  bar(view.frame, size(chosen), 3);
  pen.fillStyle = colour("failure");
  for (const number of failedFrames) {
    bar(number, size(frames[number]), 2);
    pen.fill(new Path2D(`M${middle(number) - 5} 0h10l-5 8z`));
  }

  pen.fillStyle = colour("faint");
  for (const [first] of run.comparison?.sides.slice(1) ?? []) pen.fillRect(first * step - 1, 0, 2, height);
  Object.assign(pen, { font: "11px system-ui, sans-serif", textAlign: "center" });
  let every = 1;
  for (let turn = 0; every * step < 44; turn++) every *= [2, 2.5, 2][turn % 3];
  for (let number = 0; number < frames.length; number += every) {
    const label = String(frames[number].tick);
    const half = pen.measureText(label).width / 2;
    pen.fillText(label, Math.min(Math.max(middle(number), half), width - half), height - 2);
  }
}

function frameAt({ offsetX }) {
  const step = timeline.clientWidth / frames.length;
  // Where bars are too thin to aim at, a failure's mark attracts the pointer.
  const marked = failedFrames.find((number) => Math.abs((number + 0.5) * step - offsetX) < 4);
  return marked ?? Math.min(Math.max(Math.floor(offsetX / step), 0), frames.length - 1);
}

const showNextFailure = () => showFrame(failedFrames.find((number) => number > view.frame) ?? failedFrames[0]);

timeline.addEventListener("pointerdown", (event) => showFrame(frameAt(event)));
timeline.addEventListener("pointermove", (event) => {
  const number = frameAt(event);
  if (!frames[number]) return;
  timeline.title = `Tick ${frames[number].tick}: ${count(frames[number].counts?.facts ?? 0, "fact")}`;
  if (event.buttons && number !== view.frame) replacingAddress(() => showFrame(number));
});
byId("earlier").addEventListener("click", () => showFrame(view.frame - 1));
byId("later").addEventListener("click", () => showFrame(view.frame + 1));
byId("next-failure").addEventListener("click", showNextFailure);
byId("next-failure").disabled = !failedFrames.length;
panels.push(drawTimeline);
