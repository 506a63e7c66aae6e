// Finds entities, rules, types, ticks, failures, changes and facts that have every word of a query.

/** Of each kind, so that many values cannot bury a rule. */
const MOST_RESULTS = 12;

const search = byId("search");
const results = byId("results");

/** In lower case, with names and with handles. It is made for the first search. */
let searchedTexts;

class Query {
  constructor(text) {
    this.text = text;
    this.words = text.split(/\s+/);
    searchedTexts ??= texts.map((text) => `${withNames(text)} ${text}`.toLowerCase());
    this.inText = this.words.map((word) => searchedTexts.map((text) => text.includes(word)));
    this.inEntity = this.words.map((word) => run.entities.map((names) => names.join(" ").toLowerCase().includes(word)));
  }

  is(...names) {
    return names.some((name) => name?.toLowerCase() === this.text);
  }

  matches(...parts) {
    const text = parts.join(" ").toLowerCase();
    return this.words.every((word) => text.includes(word));
  }

  matchesItem({ entity, before, after }) {
    return this.inText.every((found, word) => found[before] || found[after] || this.inEntity[word][entity]);
  }
}

/** Each gives the matches of one kind: what to show, a remark, what a click does, and whether the query is its name. */
const finders = {
  *entity(query) {
    for (const [entity, [handle, name]] of run.entities.entries()) {
      if (query.matches(handle, name))
        yield [entityName(entity), handle, () => showEntity(entity), query.is(handle, name)];
    }
  },
  *rule(query) {
    for (const [rule, { path, name, site }] of rules.entries()) {
      if (query.matches(path, site))
        yield [ruleName(rule), siteLabel(rule), () => showRule(rule), query.is(name, ruleName(rule))];
    }
  },
  *type(query) {
    for (const [type, { name, path }] of types.entries()) {
      if (query.matches(name)) yield [name, moduleOf(path).join("::"), () => showType(type), query.is(name)];
    }
  },
  *tick(query) {
    for (const [number, { tick, caption }] of frames.entries()) {
      const isExact = query.is(String(tick), `tick ${tick}`, caption);
      if (isExact || query.matches(withNames(caption)))
        yield [named(caption), frameName(number), () => showFrame(number, "tick"), isExact];
    }
  },
  *failure(query) {
    for (const [frame, { failures }] of frames.entries()) {
      for (const [number, { text }] of failures.entries()) {
        if (query.matches(text, withNames(text)))
          yield [named(text), frameName(frame), () => showCause(frame, { list: "failure", number }, "why")];
      }
    }
  },
  *change(query) {
    for (const [frame, { changes }] of frames.entries()) {
      for (const [number, item] of changes.entries()) {
        if (query.matchesItem(item))
          yield itemResult(item, frame, () => showCause(frame, { list: "change", number }, "why"));
      }
    }
  },
  *fact(query) {
    // Spares parsing the details of every frame.
    if (!query.inText.every((found, word) => found.includes(true) || query.inEntity[word].includes(true))) return;
    for (const frame of frames.keys()) {
      const { arrivals, calls } = detailsOf(frames[frame]);
      for (const [number, item] of frames[frame].dropped.entries()) {
        if (query.matchesItem(item))
          yield itemResult(item, frame, () => showCause(frame, { list: "dropped", number }, "why"));
      }
      for (const { item, number } of arrivals.filter(({ item }) => !item.fate && query.matchesItem(item))) {
        yield itemResult(item, frame, () => showCause(frame, { list: "arrival", number }, "steps", { tab: "steps" }));
      }
      for (const { number, made, change } of calls) {
        const isModified =
          types[change?.type]?.kind === "fact" && change.after !== null && change.after !== change.before;
        const facts = made.filter((item) => item.step !== null && !item.fate);
        for (const item of isModified ? [{ ...change, before: null }, ...facts] : facts) {
          if (query.matchesItem(item)) yield itemResult(item, frame, () => showCall(frame, number, "why"));
        }
      }
    }
  },
};

const itemResult = (item, frame, go) =>
  [[itemValue(item), fateBadge(item)], `${entityName(item.entity)}, ${frameName(frame)}`, go];

function resultRow(kind, [shown, remark, go]) {
  const choose = () => {
    results.hidden = true;
    search.blur();
    go();
  };
  return row(choose, false, span("faint", kind), span("value", shown), span("faint", remark));
}

function drawResults() {
  const text = search.value.trim().toLowerCase();
  results.hidden = !text;
  if (!text) return;
  const [query, exact, others] = [new Query(text), [], []];
  for (const [kind, find] of Object.entries(finders)) {
    // Only what has a name can match exactly, and there are few enough of those to look at all.
    const hasNames = !["failure", "change", "fact"].includes(kind);
    const found = [...find(query).take(hasNames ? Infinity : MOST_RESULTS + 1)];
    const { best = [], rest = [] } = Object.groupBy(found, ([, , , isExact]) => (isExact ? "best" : "rest"));
    const rows = (matches) => matches.slice(0, MOST_RESULTS).map((match) => resultRow(kind, match));
    exact.push(rows(best));
    others.push(rows(rest), rest.length > MOST_RESULTS && note("… and more: type more of it"));
  }
  const rows = [exact, others].flat(2).filter(Boolean);
  fill("results", rows.length ? rows : note("Nothing matches."));
  results.scrollTop = 0;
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
