// Finds ticks, entities, rules, types, failures and values by a part of their text.

/** Of each kind, so that many values cannot bury a rule. */
const MOST_RESULTS = 12;

const search = byId("search");
const results = byId("results");
const lowerTexts = texts.map((text) => text.toLowerCase());

/** Each gives the matches of one kind, as their text, a remark, and what a click does. */
const finders = {
  *tick(matches, query) {
    for (const [number, { tick, caption }] of frames.entries()) {
      const isNumber = query.replace(/^tick /, "") === String(tick);
      if (isNumber || matches(caption)) yield [caption, `tick ${tick}`, () => showFrame(number)];
    }
  },
  *entity(matches) {
    for (const [entity, [handle, name]] of run.entities.entries()) {
      if (matches(handle) || matches(name ?? "")) yield [entityName(entity), handle, () => show({ entity })];
    }
  },
  *rule(matches) {
    for (const [rule, { path, kind }] of rules.entries()) {
      if (matches(path)) yield [ruleName(rule), kind, () => showRule(rule)];
    }
  },
  *type(matches) {
    for (const [type, { name, path }] of types.entries()) {
      if (matches(name)) yield [name, moduleOf(path).join("::"), () => showType(type)];
    }
  },
  *failure(matches) {
    for (const [number, { tick, failures }] of frames.entries()) {
      for (const [failure, { text }] of failures.entries()) {
        if (matches(text)) yield [text, `tick ${tick}`, () => showCause(number, { failure })];
      }
    }
  },
  *value(_, query) {
    const found = lowerTexts.map((text) => text.includes(query));
    for (const [number, { tick, changes }] of frames.entries()) {
      for (const [change, [entity, , before, after]] of changes.entries()) {
        const text = after ?? before;
        if (found[text])
          yield [texts[text], `${entityName(entity)}, tick ${tick}`, () => showCause(number, { change })];
      }
    }
  },
};

function drawResults() {
  const query = search.value.trim().toLowerCase();
  results.hidden = !query;
  if (!query) return;
  const matches = (text) => text.toLowerCase().includes(query);
  const rows = Object.entries(finders).flatMap(([kind, find]) => {
    const found = [];
    for (const [text, remark, go] of find(matches, query)) {
      if (found.length === MOST_RESULTS) return [...found, note("… and more: type more of it")];
      const choose = () => {
        results.hidden = true;
        search.blur();
        go();
      };
      found.push(row(choose, false, span("faint", kind), span("value", text), span("faint", remark)));
    }
    return found;
  });
  fill("results", rows.length ? rows : note("Nothing matches."));
}

search.addEventListener("input", drawResults);
search.addEventListener("focus", drawResults);
search.parentElement.addEventListener("keydown", (event) => {
  const rows = [...results.querySelectorAll(".row")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) (rows[rows.indexOf(event.target) + step] ?? search).focus();
  else if (event.key === "Enter" && event.target === search) rows[0]?.click();
  else if (event.key === "Escape") results.hidden = true;
  else return;
  event.preventDefault();
});
document.addEventListener("pointerdown", ({ target }) => {
  if (!search.parentElement.contains(target)) results.hidden = true;
});
