// Pages that are made from recordings.

import assert from "node:assert/strict";

import { onPage } from "./harness.mjs";

onPage("replayed", "a replay has the ticks that were asked for, with all that a live game has", async ({
  page, text, texts, visit, ask
}) => {
  assert.match(await text("#summary"), /^3 ticks/);
  assert.equal(await text("#tick-heading"), "Tick 2Play(0, worm) on hero");
  assert.ok((await texts("#entity .row")).includes("StrengthstaysStrength(2)"));
  await page.click("#tick .row:has-text('now: 29')");
  assert.ok((await texts("#why .taken"))
    .includes("step 3 took Strength(2) modified Attack(8.0, worm) → Attack(10.0, worm)"));
  await visit("#tick=4&entity=1");
  assert.match((await ask("turns::end_turn"))[1], /vetoed by referee::refuse/);
});

onPage("dungeon-replayed", "a replay of the dungeon tells why a move was blocked", async ({ page, text, visit }) => {
  assert.match(await text("#summary"), /^2 ticks/);
  assert.match(await text("#tick-heading"), /^Tick 2/);
  await visit("#tick=3");
  await page.click("#tick .row:has-text('Blocked { at: Cell(2, 1), by: Wall }')");
  assert.match(await text("#why"), /movement::collide.*movement::walk.*Walk\(Offset\(0, -1\)\)/s);
});

onPage("rebuilt", "a recording without inputs to replay has its state and its events' chains", async ({
  page, text, texts
}) => {
  await page.click("#tick .row:has-text('now: 29')");
  assert.match(await text("#why"), /must be at Level::Replay/);
  assert.ok((await texts("#entity .row")).includes("BlockstaysBlock(0)"));
  await page.click("#tick .row:has-text('Lost(15)')");
  assert.deepEqual(await texts("#why .node > .rule, #why .node > .faint > .rule"),
    ["health::bleed", "block::absorb", "attacks::land", "attacks::swing", "deck::play"]);
});

onPage("audited", "an audit log has its inputs and events", async ({ page, texts }) => {
  assert.deepEqual(await texts("#tick .row"), ["#1Played(3)", "#2Status(Vulnerable, 2)", "#2Lost(15)"]);
  await page.click("#tabs >> text=Steps");
  assert.deepEqual(await texts("#steps .row"), ["#1from the hostPlay(0, #2)"]);
});

for (const [file, ticks] of [["diverged", "2 ticks"], ["diverged-early", "1 tick"]]) {
  onPage(file, `${file}: the page opens at the tick that the rules did not repeat`, async ({ text }) => {
    assert.ok((await text("#summary")).startsWith(`${ticks} ·`));
    assert.match(await text("#why"), /^after tick 2 the state is not the recorded one/);
  });
}

onPage("rolled-back", "a tick that was played again after a restore is there twice", async ({ page, text, reload }) => {
  assert.match(await text("#summary"), /^2 ticks/);
  assert.equal(await text("#tick-heading"), "Tick 2Play(0, worm) on hero");
  await page.keyboard.press("ArrowRight");
  await reload();
  assert.equal(await text("#tick-heading"), "Tick 2Play(0, bomb) on hero");
});

onPage("cards-compared", "two fights open at the change that only one of them has", async ({
  page, text, texts, shoot
}) => {
  assert.equal(await text("#tick-heading"), "Tick 2second recordingPlay(0, bomb) on hero");
  assert.equal(await text("#why .node > .value"), "Health { now: 60, most: 60 } → Health { now: 58, most: 60 }");
  await shoot("compared");
  await page.click("#comparison >> text=first recording");
  assert.equal(await text("#tick-heading"), "Tick 2first recordingPlay(0, worm) on hero");
  assert.ok((await texts("#entity .row")).includes("HealthstaysHealth { now: 60, most: 60 }"));
});

onPage("dungeon-compared", "two dungeon games open at their first difference", async ({ page, text, reload }) => {
  assert.match(await text("#summary"), /^4 ticks/);
  assert.match(await text("#comparison"),
    /after tick 3, .* is Walk\(Offset\(1, 0\)\) on hero against Walk\(Offset\(0, -1\)\) on hero/);
  assert.equal(await text("#why .node > .value"), "none → Footstep::Tap");
  await page.click("#comparison >> text=second recording");
  await reload();
  assert.equal(await text("#tick .row"), "heroBlocked { at: Cell(2, 1), by: Wall }");
});
