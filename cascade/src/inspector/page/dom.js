// Builds elements. What a run contains becomes text nodes and nothing else, so it can hold any characters.

const byId = (id) => document.getElementById(id);

/** Gives an element its attributes, `onclick` among them, and its children. False ones are left out. */
function furnish(element, { onclick, ...attributes }, children) {
  if (onclick) element.addEventListener("click", onclick);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) element.setAttribute(name, Array.isArray(value) ? value.filter(Boolean).join(" ") : value);
  }
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

const html = (tag, attributes, ...children) => furnish(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  furnish(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
const fill = (id, ...children) => furnish(byId(id), {}, children);

const span = (style, ...children) => html("span", { class: style }, children);
const note = (text) => html("p", { class: "note" }, text);
const row = (onclick, isChosen, ...cells) => html("button", { class: ["row", isChosen && "chosen"], onclick }, cells);

const ruleLink = (rule) =>
  html("button", { class: "link rule", title: rules[rule].path, onclick: () => showRule(rule) }, ruleName(rule));
const entityLink = (entity) =>
  html("button", { class: "link entity", title: run.entities[entity][0], onclick: () => showEntity(entity) },
    entityName(entity));

const count = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;

function duration(nanoseconds) {
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([size]) => nanoseconds >= size) ?? [1, "ns"];
  return `${Number((nanoseconds / size).toPrecision(3))} ${unit}`;
}

/** By panel, what it showed last. */
const subjects = new Map();

/** Scrolls a panel back to its start, if it is now about another subject. */
function scrollFor(id, subject) {
  if (subjects.get(id) !== String(subject)) byId(id).scrollTo(0, 0);
  subjects.set(id, String(subject));
}

/** Redraws, and gives the keyboard's focus to what has taken the place of the button that had it. */
function keepingFocus(redraw) {
  const focused = document.activeElement;
  const panel = focused.parentElement?.closest("[id]");
  const label = (button) => button.ariaLabel ?? button.textContent;
  const namesakes = () => [...panel.querySelectorAll("button")].filter((button) => label(button) === label(focused));
  const place = panel && namesakes().indexOf(focused);
  redraw();
  if (focused.isConnected) return;
  const heir = namesakes()[place] ?? panel.querySelector(".chosen") ?? panel.querySelector("button") ?? panel;
  heir.focus({ preventScroll: true });
}

/** Scrolls a panel, and never the page, so that `element` can be seen. */
function reveal(panel, element) {
  if (!element) return;
  const [outer, inner] = [panel.getBoundingClientRect(), element.getBoundingClientRect()];
  if (inner.top < outer.top || inner.bottom > outer.bottom) panel.scrollTop += inner.top - outer.top - outer.height / 3;
  if (inner.left < outer.left || inner.right > outer.right)
    panel.scrollLeft += inner.left - outer.left - outer.width / 2;
}
