// Getting about: addresses, search, the keyboard, scrolling, and values that must fit.

import assert from "node:assert/strict";

import { onPage } from "./harness.mjs";

for (const [file, tick, change] of [["dungeon", 11, "Health(12) → Health(6)"], ["cards", 2, "Energy(2) → Energy(1)"]]) {
  onPage(file, `${file}: a choice outlives a reload, and Back undoes it`, async ({ page, text, find, reload }) => {
    const first = await text("main");
    await find(`tick ${tick}`);
    await page.click(`#tick .row:has-text('${change}')`);
    await page.click("#tabs >> text=Steps");
    const chosen = await page.innerText("main");
    assert.match(page.url(), new RegExp(`#tick=${tick}&change=\\d+&entity=\\d+&rule=\\w+::\\w+&.*tab=steps$`));
    await reload();
    assert.equal(await text("#tick .chosen .value"), change);
    assert.equal(await page.innerText("main"), chosen);
    while (!(await text("#tick-heading")).startsWith(file === "cards" ? "Tick 1r" : "Tick 0")) await page.goBack();
    assert.equal(await text("main"), first);
    await page.goForward();
    assert.match(await text("#tick-heading"), new RegExp(`^Tick ${tick}`));
  });
}

onPage("dungeon", "a short address is filled in, and a wrong one opens what it can", async ({ text, visit }) => {
  await visit("#tick=1&change=0");
  assert.equal(await text("#entity-heading .entity"), "hero");
  assert.equal(await text("#graph .picked text"), "collide");
  await visit("#tick=11&change=999&call=x&entity=77&rule=no::such&type=length&tab=<b>&run=4");
  assert.match(await text("#tick-heading"), /^Tick 11/);
  await visit("#tick=5000");
  assert.match(await text("#tick-heading"), /^Tick 0/);
});

onPage("dungeon", "search shows a death, puts a name first, and takes words, facts and files", async ({
  page, results, text, shoot
}) => {
  assert.deepEqual(await results("orc1 health"), [
    "changenone → Health(12)orc1, tick 0",
    "changeHealth(12) → Health(6)orc1, tick 11",
    "changeHealth(6) → noneorc1, tick 12",
  ]);
  assert.deepEqual((await results("orc1")).slice(0, 2), ["entityorc1#3", "tickattack east; orc1 attack westtick 12"]);
  await shoot("search");
  assert.deepEqual((await results("movement.rs")).map((it) => it.match(/::(\w+)movement\.rs:\d+$/)[1]).sort(),
    ["collide", "place", "teleport", "walk"]);
  await results("Damage(6) orc1");
  await page.keyboard.press("Enter");
  assert.match(await text("#steps .chosen"), /^herocombat::land took Strike\(orc1\).* made Damage\(6\) on orc1$/);
});

onPage("cards", "search finds a modified fact, a vetoed one and a file", async ({ results }) => {
  assert.deepEqual(await results("hit 15.0"), ["factHit(15.0, Some(hero))worm, tick 2"]);
  assert.deepEqual(await results("action::end"),
    ["factAction::End vetoed by referee::refusehero, tick 4", "factAction::Endhero, tick 6"]);
  assert.equal((await results("vulnerable.rs")).length, 3);
  assert.equal((await results("bomb"))[0], "entitybomb#3");
});

for (const [file, ticks] of [["dungeon", [1, 2, 3]], ["cards", [2, 3, 4]]]) {
  onPage(file, `${file}: Enter keeps the focus`, async ({ page, text, find }) => {
    await find("hero");
    await page.focus("[aria-label='Its next change']");
    for (const tick of ticks) {
      await page.keyboard.press("Enter");
      assert.match(await text("#tick-heading"), new RegExp(`^Tick ${tick}\\D`));
    }
    await page.focus("#tick .row >> nth=-1");
    await page.keyboard.press("Enter");
    assert.equal(await text("#tick .row:focus"), await text("#tick .chosen"));
  });
}

for (const [file, rule, value] of [["dungeon", "collide", "slain orc1"], ["cards", "absorb", "lost(15)"]]) {
  onPage(file, `${file}: at 800 px a result opens in sight, and no graph is clipped`, async ({
    page, find, isInSight, shoot
  }) => {
    await find(rule);
    assert.ok(await isInSight("#graph .picked"));
    await shoot(`${file}-narrow`);
    await find(value);
    assert.ok(await isInSight("#why .node"));
    for (const feature of (await page.locator("#features .row").all()).slice(1)) {
      await feature.click();
      assert.ok(await page.$eval("#graph", (graph) => graph.scrollWidth <= graph.clientWidth));
    }
  }, { viewport: { width: 800, height: 600 } });
}

onPage("dungeon", "a wide graph can be seen at full size", async ({ page, shoot }) => {
  await page.click("#features >> text=physics");
  const width = async () => (await page.locator("#graph svg").boundingBox()).width;
  const fitted = await width();
  await page.click("text=full size");
  assert.ok((await width()) > fitted * 1.3);
  await shoot("full-size");
}, { viewport: { width: 800, height: 600 } });

onPage("cards", "a new tree starts at its top", async ({ page, visit }) => {
  await visit("#tick=7");
  const scrolled = () => page.$eval("#why", (why) => why.scrollTop);
  await page.click("#tick .row:has-text('now: 54')");
  await page.$eval("#why", (why) => why.scrollTo(0, 100));
  await page.click("#tabs >> text=Steps");
  assert.equal(await scrolled(), 100);
  await page.click("#tick .row:has-text('now: 27')");
  assert.equal(await scrolled(), 0);
  assert.ok(await page.$eval("#why", (why) => why.scrollHeight > why.clientHeight + 100));
});

onPage("dungeon", "a new tree of the dungeon starts at its top", async ({ page, visit }) => {
  await visit("#tick=12");
  const scrolled = () => page.$eval("#why", (why) => why.scrollTop);
  await page.click("#tick .row:has-text('Health(6) → none')");
  await page.$eval("#why", (why) => why.scrollTo(0, 40));
  assert.equal(await scrolled(), 40);
  await page.keyboard.press("ArrowLeft");
  await page.click("#tick .row:has-text('Health(12) → Health(6)')");
  assert.equal(await scrolled(), 0);
  assert.ok(await page.$eval("#why", (why) => why.scrollHeight > why.clientHeight + 40));
}, { viewport: { width: 1440, height: 400 } });

onPage("cards", "a long value shows where it changes, and whole on request", async ({
  page, text, visit, isInSight
}) => {
  await visit("#tick=2&change=0");
  assert.match(await text("#tick .chosen .value"),
    /^Piles ….*hand: \[3, 6, 1\].* → Piles ….*hand: \[6, 1\], discard: \[8, 3\]/);
  assert.ok(await isInSight("#tick .chosen .change > :last-child"));
  await page.click("text=The whole value");
  assert.match(await page.innerText("#why details"), /after Piles \{ draw: \[7, 10, .* seed: 0 \}$/);
});

onPage("dungeon", "a long inventory shows its new half", async ({ text, visit, isInSight }) => {
  await visit("#tick=13&change=0");
  assert.match(await text("#tick .chosen .change > :last-child"), /item: Boots/);
  assert.ok(await isInSight("#tick .chosen .change > :last-child"));
});

onPage("gear", "a change is shown even where it lies past the part of a value that is kept", async ({
  text, visit
}) => {
  await visit("#tick=2&change=0");
  assert.match(await text("#tick .chosen .value"), /^Explored …[0, ]+… → Explored …[0, ]+7[0, ]+…$/);
});
