// The inspector's tests: `npm ci && npm test` in this folder. They are one run, so that the pages are written once.

import assert from "node:assert/strict";

import "./calls.mjs";
import { MARKUP, onPage } from "./harness.mjs";
import "./navigation.mjs";
import "./recordings.mjs";

onPage("dungeon", "a click on a mutation gives its tree, its entity and its rules", async ({
  page, texts, text, find, shoot
}) => {
  await find("orc1 attack west");
  await page.click("#tick .row:has-text('Health(14) → Health(10)')");
  assert.deepEqual((await texts("#why .node > .value")).slice(0, 4),
    ["Health(14) → Health(10)", "Damage(4)", "Strike(hero)", "Attack(Offset(-1, 0))"]);
  assert.match(await text("#why .node"), /hero.*combat::wound.*combat\.rs:\d+/);
  assert.equal(await text("#entity .row"), "HealthbeforeHealth(14)afterHealth(10)");
  assert.deepEqual(await texts("#graph .cause text"), ["aim", "counter", "land", "wound"]);
  await shoot("inspector");
});

onPage("dungeon", "the graph goes from all features to one, and through a type to another", async ({
  page, texts, text, shoot
}) => {
  await page.click("text=All features");
  assert.deepEqual(await texts(".tile"), ["combat", "footsteps", "inventory", "movement", "physics"]);
  await page.click(".tile:has-text('physics')");
  await shoot("physics");
  await page.click("#graph g:has(text:text-is('Claim'))");
  const users = ["movement::collide", "movement::teleport", "movement::walk", "physics::integrate"];
  assert.deepEqual((await texts("#graph .row > :first-child")).sort(), users);
  await page.click("#graph .row:has-text('collide')");
  assert.match(await text("#rule"),
    /^movement::collide joins Claim,.* publishes Blocked.*batch · .*movement\.rs:\d+ · \d+ calls/);
}, { colorScheme: "dark" });

onPage("small", "names and values stay text", async ({ page, text, find, shoot }) => {
  await find("tick 2");
  assert.equal(await text("#title"), MARKUP);
  assert.equal(await text("#tick-heading"), `Tick 2${MARKUP}`);
  assert.equal(await text("#entity-heading .entity"), MARKUP);
  assert.match(await text("#tick"), /Sign\("<\/script><!--<script>\\"'&amp; <img src=x/);
  assert.match(await text("#graph"), /Painted<Script>/);
  await shoot("markup");
  await page.click("#tabs >> text=Steps");
  assert.match(await text("#steps"), /took Paint\("<\/script><!--<script>/);
  await page.keyboard.press("f");
  assert.ok((await text("#why")).includes(MARKUP));
  assert.deepEqual(await page.evaluate(() => [window.ran, document.images.length, document.scripts.length]),
    [undefined, 0, 2]);
});

onPage("small", "it opens at the first failure, and steps through them", async ({ page, text, shoot }) => {
  assert.match(await text("#summary"), /2 failures/);
  assert.match(await text("#tick"), /did not commit/);
  assert.match(await text("#why"), /tick 3 failed in `pages::shop::pay`[^]*the input Pay\(99\)/);
  await shoot("failure");
  await page.click("#next-failure");
  assert.match(await text("#why"), /tick 4 failed/);
  assert.doesNotMatch(await text("#tick"), /did not commit/);
});

onPage("small", "a tree marks duplicates and vetoes", async ({ page, texts }) => {
  await page.keyboard.press("Home");
  assert.deepEqual(await texts("#why .badge"), ["dropped as a duplicate", "vetoed by shop::waive"]);
});

onPage("small", "outputs are right after an unrecorded tick and after a rewind", async ({ page, texts, find }) => {
  await page.keyboard.press("Home");
  assert.deepEqual(await texts("#entity .row"), ["GoldbeforeGold(10)afterGold(8)", 'SignstaysSign("Inn")']);
  await page.click("[aria-label='Its next change']");
  await page.keyboard.press("ArrowRight");
  assert.equal((await texts("#entity .row"))[0], "GoldstaysGold(5)");
  await find("rewound");
  assert.deepEqual(await texts("#entity .row"), ["GoldstaysGold(10)", 'SignstaysSign("Inn")']);
});

onPage("small", "a crowded tick is paged, and says where it has no tree", async ({ page, text, texts, find }) => {
  await find("gold(1449)");
  assert.match(await text("#tick .chosen"), /Gold\(1449\)/);
  assert.match(await text("#why"), /No tree was kept/);
  await page.click("text=400 more…");
  assert.equal((await texts("#tick .row")).length, 200);
  await find("no such thing");
  assert.equal(await text("#results"), "Nothing matches.");
});

onPage("large", "1,500 rules and 1,000 ticks draw only what can be read", async ({
  page, text, texts, find, shoot
}) => {
  const elements = () => page.evaluate(() => document.querySelectorAll(":not(option)").length);
  assert.equal(await text("#summary"), "1,000 ticks · 1,500 rules · 150 features · 3 failures");
  const { width, height } = await page.locator("#timeline").boundingBox();
  await page.click("#timeline", { position: { x: width * 0.552, y: height / 2 } });
  assert.match(await text("#why"), /tick 550 failed/);

  await find("tick 777");
  await page.click("#tick .row:has-text('Stock(')");
  assert.match(await text("#why"), /Done\(\d+\).*Order\(\d+\).*from the host/);
  await shoot("large");
  await find("isles::loom::audit");
  assert.equal((await texts("#graph .rule text")).length, 10);
  await page.click("#graph g:has(text:text-is('Alarm'))");
  assert.deepEqual(await texts("#graph .note"), ["Written by 150 rules", "Read by 300 rules"]);
  await shoot("large-type");
  assert.ok((await elements()) < 5_000);
  await page.click("text=All features");
  assert.equal(await page.locator(".tile i").count(), 1_500);
  await shoot("large-features");
  assert.ok((await elements()) < 5_000);
});

onPage("large", "a fact is found among all the ticks, and a rule among 1,500 can be asked about", async ({
  page, text, results, ask
}) => {
  assert.match((await results("order(1) #17"))[0], /^factOrder\(1\) vetoed by \w+::\w+::refuse#17\d?, tick \d+$/);
  await page.keyboard.press("Enter");
  const [, feature] = (await text("#why .badge")).match(/by (.*)::refuse/);
  assert.match((await ask(`${feature}::price`))[1], /^it missed Order\(1\)/);
  assert.match((await ask(`${feature}::halt`))[1], /^there was no Alarm, which can come from .* and 142 more$/);
});

onPage("large", "the slowest rules are in order, for the run or the tick", async ({ page, texts }) => {
  const scales = { ns: 1, µs: 1e3, ms: 1e6, s: 1e9 };
  const times = async () =>
    (await texts("#slowest .row > :last-child")).map((it) => parseFloat(it) * scales[it.split(" ")[1]]);
  await page.click("#tabs >> text=Slowest rules");
  const ofRun = await times();
  await page.click("#tab-heading >> text=this tick");
  const ofTick = await times();
  for (const list of [ofRun, ofTick]) assert.deepEqual(list, list.toSorted((a, b) => b - a));
  assert.ok(ofRun.length === 40 && ofRun.at(-1) > ofTick.at(-1));
});

onPage("empty", "without ticks there are still the rules, and a crowded diagram has the chosen one", async ({
  page, text, find
}) => {
  assert.equal(await text("#summary"), "0 ticks · 41 rules · 1 feature");
  await page.click(".tile");
  assert.match(await text("#tab-heading"), /40 of 41 rules/);
  assert.doesNotMatch(await text("#graph"), /last/);
  await find("last");
  assert.equal(await text("#graph .picked text"), "last");
});
