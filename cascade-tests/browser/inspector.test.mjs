// Opens the inspector's pages in headless Chromium: `npm ci && npm test` in this folder.
// CHROMIUM names the browser if `chromium` is not on the PATH. SCREENSHOTS names a folder for pictures.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { after, before, test } from "node:test";
import { pathToFileURL } from "node:url";

import { chromium } from "playwright-core";

const MARKUP = "</script><!--<script>\"'&amp; <img src=x onerror=window.ran=1> {run} \u2028🐉";
const folder = mkdtempSync(join(tmpdir(), "cascade-inspector-"));
let browser;

before(async () => {
  const cargo = (...rest) =>
    execFileSync("cargo", ["run", "--quiet", ...rest], { stdio: ["ignore", "ignore", "inherit"] });
  cargo("-p", "cascade-tests", "--features", "browser", "--bin", "pages", "--", folder);
  cargo("-p", "examples", "--bin", "dungeon", "--", "--inspect", join(folder, "dungeon.html"));
  const onPath = process.env.PATH.split(delimiter).map((place) => join(place, "chromium"));
  const executablePath = process.env.CHROMIUM ?? onPath.find(existsSync);
  assert.ok(executablePath, "install Chromium, or set CHROMIUM to its path");
  browser = await chromium.launch({ executablePath });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** A test on one page, which also fails if the page throws or asks for anything but itself. */
function onPage(file, name, body, options = {}) {
  test(name, async () => {
    const page = await browser.newPage({ viewport: { width: 1440, height: 860 }, offline: true, ...options });
    const [url, problems] = [pathToFileURL(join(folder, `${file}.html`)).href, []];
    page.on("pageerror", (error) => problems.push(error.stack));
    page.on("console", (message) => problems.push(message.text()));
    page.on("request", (request) => request.url() === url || problems.push(request.url()));
    page.setDefaultTimeout(20_000);
    await page.goto(url);
    await body({
      page,
      text: (selector) => page.textContent(selector),
      texts: (selector) => page.locator(selector).allTextContents(),
      find: async (query) => {
        await page.keyboard.press("/");
        await page.keyboard.type(query);
        await page.keyboard.press("Enter");
      },
      shoot: (name) =>
        process.env.SCREENSHOTS && page.screenshot({ path: join(process.env.SCREENSHOTS, `${name}.png`) }),
    });
    assert.deepEqual(problems, []);
    await page.close();
  });
}

onPage("dungeon", "a click on a mutation gives its tree, its entity and its rules", async ({
  page, texts, text, find, shoot
}) => {
  await find("orc1 attack west");
  await page.click("#tick .row:has-text('Health(14) → Health(10)')");
  assert.deepEqual((await texts("#why .value")).slice(0, 4),
    ["Health(14) → Health(10)", "Damage(4)", "Strike(#1)", "Attack(Offset(-1, 0))"]);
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
  await find("onerror");
  assert.equal(await text("#title"), MARKUP);
  assert.equal(await text("#tick-heading"), `Tick 2${MARKUP}`);
  assert.equal(await text("#entity-heading .entity"), MARKUP);
  assert.match(await text("#tick"), /Sign\("<\/script><!--<script>\\"'&amp; <img src=x/);
  assert.match(await text("#graph"), /Painted<Script>/);
  await shoot("markup");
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
  const elements = () => page.evaluate(() => document.querySelectorAll("*").length);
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

onPage("large", "the slowest rules are in order, for the run or the tick", async ({ page, texts }) => {
  const scales = { ns: 1, µs: 1e3, ms: 1e6, s: 1e9 };
  const times = async () =>
    (await texts("#slowest .row > :last-child")).map((it) => parseFloat(it) * scales[it.split(" ")[1]]);
  const ofRun = await times();
  await page.click("#slowest-heading >> text=this tick");
  const ofTick = await times();
  for (const list of [ofRun, ofTick]) assert.deepEqual(list, list.toSorted((a, b) => b - a));
  assert.ok(ofRun.length === 40 && ofRun.at(-1) > ofTick.at(-1));
});

onPage("empty", "without ticks there are still the rules, and a crowded diagram has the chosen one", async ({
  page, text, find
}) => {
  assert.equal(await text("#summary"), "0 ticks · 41 rules · 1 feature");
  await page.click(".tile");
  assert.match(await text("#graph-heading"), /40 of 41 rules/);
  assert.doesNotMatch(await text("#graph"), /last/);
  await find("last");
  assert.equal(await text("#graph .picked text"), "last");
});
