// What each call took and made, the steps, the graph's arrows, and why a rule did not run.

import assert from "node:assert/strict";

import { onPage } from "./harness.mjs";

onPage("dungeon", "a blocked move shows the wall, what its calls took, and only the arrows that were taken", async ({
  texts, visit, ask, shoot
}) => {
  await visit("#tick=1&change=0");
  assert.equal((await texts("#why .node > .value"))[0], "Blocked { at: Cell(2, 1), by: Wall }");
  assert.deepEqual(await texts("#why .taken"),
    ["step 1 took Res<Map>, StateOf<Position>", "step 1 took Position(Cell(2, 2))"]);
  assert.deepEqual((await texts("#graph .lit")).sort(),
    ["collide joins Claim", "collide publishes Blocked", "walk emits Claim", "walk joins Walk"]);
  assert.deepEqual(await ask("movement::place"), [
    "It did not run for hero.",
    "there was no Stepped or Teleported, which can come from movement::collide",
  ]);
  await shoot("blocked");
});

onPage("cards", "of an output's committers, only those that ran have solid arrows", async ({ page, texts, visit }) => {
  await visit("#tick=2&feature=health");
  await page.click("#tick .row:has-text('now: 29')");
  assert.deepEqual((await texts("#graph .lit")).sort(), ["bleed commits Health", "bleed is triggered by Wound"]);
});

onPage("dungeon", "a reason leads to the next rule to ask about, and the question outlives a step in time", async ({
  page, text, visit, ask
}) => {
  await visit("#tick=10&entity=3");
  assert.deepEqual(await ask("combat::die"),
    ["It did not run for orc1.", "its Health did not change: ask about combat::wound"]);
  await page.click("#why-not >> text=combat::wound");
  assert.equal(await text("#why-not li"), "there was no Damage, which can come from combat::land");
  await page.click("#later");
  assert.equal(await text("#why-not"), "It ran for orc1 in step 1.");
  await page.click("#why-not >> text=step 1");
  assert.equal(await text("#steps .chosen"), "orc1combat::wound took Damage(6) changed Health(12) → Health(6)");
});

onPage("cards", "why not: a veto, a waiting stack, a pattern and a missing output", async ({ visit, ask, shoot }) => {
  await visit("#tick=4&entity=1");
  assert.deepEqual(await ask("turns::end_turn"),
    ["It did not run for hero.", "it missed Action::Endherovetoed by referee::refusefrom the host"]);
  await visit("#tick=3&entity=1&tab=steps");
  const [, waiting, unmatched] = await ask("deck::draw");
  assert.equal(waiting, "Cast(Draw(1), hero, worm) on hero is still on the stack that waits for Action on hero");
  assert.match(unmatched, /^its pattern does not match Cast\(Block\(8\), hero, worm\)/);
  await shoot("why-not");
  await visit("#tick=7&entity=3");
  assert.deepEqual(await ask("vulnerable::expose"), ["It did not run for bomb.", "the entity had no Vulnerable"]);
});

onPage("gear", "why not: a derived rule, and a rule that takes turns", async ({ visit, ask }) => {
  await visit("#tick=2&entity=3");
  assert.deepEqual(await ask("stats::power"), ["It did not run for knight.", "nothing changed that it reads"]);
  const notItsTurn = "it runs every 50 ticks, and this was not the entity's turn";
  assert.equal((await ask("stats::rest"))[1], notItsTurn);
  // Nothing happens to the knight in this tick, so the page works the answer out.
  await visit("#tick=4&entity=3");
  assert.equal((await ask("stats::rest"))[1], notItsTurn);
  await visit("#tick=3&entity=3");
  assert.deepEqual(await ask("stats::rest"), ["It ran for knight in step 1."]);
});

onPage("small", "why not says where it has no answer", async ({ find, ask }) => {
  await find("gold(1449)");
  assert.match((await ask("shop::pay"))[0], /^No answer was kept/);
});

onPage("dungeon", "a tick lists its duplicates and its rejected facts", async ({ page, text, texts, visit }) => {
  await visit("#tick=12");
  assert.deepEqual(await texts("#tick h3 ~ .row"), ["orc1Strike(hero) dropped as a duplicate"]);
  await visit("#tick=13");
  await page.click("#tick h3 + .row");
  assert.match(await text("#why .node"),
    /^Mutation .*orc1rejected, as its entity was destroyedfrom the commit before$/);
});

onPage("cards", "a tick lists its vetoed and its rejected facts", async ({ page, texts, visit, shoot }) => {
  await visit("#tick=4");
  assert.deepEqual(await texts("#tick h3 ~ .row"), ["heroAction::End vetoed by referee::refuse"]);
  await visit("#tick=7");
  await page.click("#tick h3 + .row");
  assert.deepEqual((await texts("#why .node > .value")).slice(0, 3),
    ["Cast(Damage(2), bomb, bomb)", "Spread(Everyone, Cast(Damage(2), bomb, bomb))", "Dying"]);
  await shoot("rejected");
});

for (const [file, type, readers] of [
  ["dungeon", "Species", [/^combat::landreads itcombat\.rs:\d+$/, /^combat::countertakes Statecombat\.rs:\d+$/]],
  ["cards", "Energy", [/^energy::payreads itenergy\.rs:\d+$/, /^referee::refusetakes Statereferee\.rs:\d+$/]],
]) {
  onPage(file, `${file}: an output's readers have their lines, and include the rules that take State`, async ({
    find, texts, shoot
  }) => {
    await find(type);
    const rows = await texts("#graph .users > :last-child .row");
    for (const reader of readers) assert.ok(rows.some((row) => reader.test(row)), `${reader} in ${rows}`);
    await shoot(`${file}-readers`);
  });
}

onPage("dungeon", "the steps are in order, with each committer's value before and after", async ({
  texts, visit, shoot
}) => {
  await visit("#tick=12&tab=steps");
  const lines = await texts("#steps > *");
  const second = lines.indexOf("Step 2");
  assert.equal(lines[second - 2], "orc1combat::wound took Damage(6) changed Health(6) → Health(0)");
  assert.equal(lines[second + 2], "orc1combat::die took Health(6) → Health(0), Health(0) made Slain, Destroy");
  await shoot("dungeon-steps");
  await visit("#tick=8&tab=steps");
  const batch = await texts("#steps .row");
  assert.ok(batch.includes("goblin2footsteps::cue took Footfall(Floor) changed none → Footstep::Tap"));
  assert.ok(batch.includes(
    "heromovement::place took Teleported(Cell(5, 4)) changed Position(Cell(5, 2)) → Position(Cell(5, 4))"));
  assert.ok(batch.includes(
    "goblin2movement::collide took Claim::Step(Cell(3, 4)), Res<Map>, StateOf<Position> made Stepped(Cell(3, 4))"));
});

onPage("cards", "a modifier shows its fact before and after, among the steps and in a tree", async ({
  page, texts, visit, shoot
}) => {
  await visit("#tick=2&tab=steps");
  const lines = await texts("#steps > *");
  assert.deepEqual(lines.slice(lines.indexOf("Step 3") + 1, lines.indexOf("Step 4")), [
    "wormattacks::swing took Cast(Attack(8), hero, worm) made Attack(8.0, worm) on hero",
    "herostrength::add took Strength(2) modified Attack(8.0, worm) → Attack(10.0, worm)",
    "heroattacks::land took Attack(10.0, worm) made Hit(10.0, Some(hero)) on worm",
    "wormvulnerable::expose took Vulnerable(2) modified Hit(10.0, Some(hero)) → Hit(15.0, Some(hero))",
    "wormblock::absorb took Hit(15.0, Some(hero)) kept Block(0) made Wound(15, Some(hero)) for step 4",
  ]);
  await page.click("#tick .row:has-text('now: 29')");
  assert.ok((await texts("#why .taken"))
    .includes("step 3 took Strength(2) modified Attack(8.0, worm) → Attack(10.0, worm)"));
  await page.$eval("#steps", (steps) => steps.scrollTo(0, steps.scrollHeight));
  await shoot("modifiers");
});

onPage("cards", "a stack is listed while it waits, and its facts come back with the answer", async ({
  texts, visit
}) => {
  for (const tick of [3, 4]) {
    await visit(`#tick=${tick}&tab=steps`);
    assert.deepEqual(await texts("#steps .stack"), ["herowaits for Actionthen Cast(Draw(1), hero, worm)"]);
  }
  await visit("#tick=5&tab=steps");
  const lines = await texts("#steps > *");
  assert.equal(lines[lines.indexOf("Step 2") + 1], "herofrom a stack that waitedCast(Draw(1), hero, worm)");
  assert.deepEqual(await texts("#steps .stack"), []);
});

onPage("gear", "a derived value shows all that it read", async ({ page, texts, visit, shoot }) => {
  await visit("#tick=1&tab=steps");
  await page.click("#tick .row:has-text('Tier')");
  const read = "took Base(10), Wears([ring, boots]), Bonus(5) on ring, Bonus(1) on boots, StateOf<Bonus>";
  assert.deepEqual(await texts("#why .taken"), ["step 1 took Power(16), Res<Difficulty>", `step 1 ${read}`]);
  assert.deepEqual((await texts("#steps .row")).slice(1), [
    "ringstats::enchant took Enchant(3) changed Bonus(2) → Bonus(5)",
    `knightstats::power ${read} changed Power(13) → Power(16)`,
    "knightstats::tier took Power(16), Res<Difficulty> changed Tier(2) → Tier(3)",
  ]);
  await shoot("derived");
});
