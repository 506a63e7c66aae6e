//! Lints name the traps of steps, and nothing in a game that avoids them.

use cascade::{Lint, Schema, prelude::*};
use cascade_tests::{assert_mentions, schema};

#[fact(bag)]
struct Play;
#[fact(bag)]
enum Effect {
    Attack(u32),
    Guard(u32),
}
#[fact(bag)]
struct Hit(u32);
#[fact(bag)]
struct Wound(u32);
#[fact]
struct Dodge;
#[output]
struct Block(u32);
#[output]
struct Health(u32);

#[cascade::feature]
mod cards {
    use super::*;

    #[reducer(on = Play)]
    fn play(_: Then<Effect>) {}

    #[reducer(on = Play, priority = -1)]
    fn play_again(_: Then<Play>) {}

    #[reducer(on = Effect::Attack(..))]
    fn attack(_: Then<Hit>) {}

    #[committer(on = Effect::Guard(amount))]
    fn guard(block: &mut Block, amount: u32, _: Then<Hit>) {
        block.0 += amount;
    }

    #[modifier(Hit, priority = 10)]
    fn double(hit: Hit) -> Hit {
        Hit(hit.0 * 2)
    }

    #[modifier(Hit)]
    fn soften(hit: Hit) -> Hit {
        Hit(hit.0 / 2)
    }

    #[committer(on = Hit)]
    fn absorb(block: &mut Block, hit: &Hit) -> Wound {
        Wound(hit.0 - block.0)
    }

    #[committer(on = Wound, unless = Destroy)]
    fn bleed(health: &mut Health, wound: &Wound) {
        health.0 -= wound.0;
    }

    #[reducer(on_change = Health)]
    fn die(health: &Health, _: Previous<Block>) -> Option<Destroy> {
        (health.0 == 0).then_some(Destroy)
    }
}

#[track_caller]
fn only_lint(schema: Schema) -> Lint {
    let [lint] = schema.lints().try_into().expect("there is one lint");
    lint
}

#[test]
fn a_well_written_game_has_none() {
    assert_eq!(schema!(cards).lints(), []);
}

#[test]
fn modifiers_with_one_priority() {
    #[modifier(Hit, priority = 10)]
    fn sharpen(hit: Hit) -> Hit {
        Hit(hit.0 + 1)
    }

    let lint = only_lint(schema!(cards, sharpen));
    assert!(
        matches!(lint, Lint::ModifierOrder { rules, .. } if rules.map(|rule| rule.name()) == ["double", "sharpen"])
    );
    assert_mentions(lint, &["`Hit`", "`priority`"]);
}

#[test]
fn stacks_with_one_trigger_and_priority() {
    #[reducer(on = Effect::Attack(_) | Effect::Guard(1))]
    fn echo(_: Then<Hit>) {}
    #[reducer(on_change = Health)]
    fn pray(_: Wait<Play>) {}
    #[reducer(on_change = Health)]
    fn rage(_: Then<Hit>) {}

    assert_mentions(only_lint(schema!(cards, echo)), &["after `Effect`", "attack`", "echo`", "`priority`"]);
    assert_mentions(only_lint(schema!(cards, pray, rage)), &["after `Health`", "pray`", "rage`"]);
}

#[test]
fn a_closed_read_of_another_steps_fact() {
    #[reduce_when(Hit, Wound)]
    fn stagger() {}
    #[reducer(on = Hit, unless = Dodge)]
    fn flinch() {}
    #[reducer(on = Hit)]
    fn duck() -> Option<Dodge> {
        None
    }

    assert_mentions(only_lint(schema!(cards, stagger)), &["stagger`", "`Hit` and `Wound`", "different steps"]);
    assert!(
        matches!(only_lint(schema!(cards, flinch)), Lint::ReadAcrossSteps { facts, .. } if facts == ["Hit", "Dodge"])
    );
    assert_eq!(schema!(cards, flinch, duck).lints(), [], "a hit brings its own `Dodge`");
}

#[test]
fn a_policy_over_several_steps() {
    #[output(policy = priority, affected_by = [Wound(priority = 1), Hit])]
    struct Pose;
    #[output(policy = latest)]
    struct Last;

    #[committer]
    fn pose(_: Facts<Wound>, _: Facts<Hit>) -> Pose {
        Pose
    }
    #[committer]
    fn last_hit(_: &Hit) -> Last {
        Last
    }
    #[committer]
    fn last_move(_: Facts<Hit>, _: Facts<Play>) -> Last {
        Last
    }

    assert_mentions(only_lint(schema!(cards, pose)), &["the policy of `Pose`", "pose`"]);
    assert_mentions(only_lint(schema!(cards, last_move)), &["the policy of `Last`"]);
    assert_eq!([schema!(pose), schema!(cards, last_hit)].map(|schema| schema.lints()), [[], []]);
}

#[test]
fn a_missing_fact_that_comes_later() {
    #[output]
    struct Calm;

    #[committer(also_when_missing = Wound)]
    fn calm(_: Facts<Wound>) -> Calm {
        Calm
    }

    assert_mentions(only_lint(schema!(cards, calm)), &["calm`", "the first step has no `Wound`"]);
    assert_eq!(schema!(calm).lints(), []);
}

#[test]
fn a_bare_fact_that_leads_to_a_bag() {
    #[reducer(on = Dodge)]
    fn counter(_: Emit<Play>) {}

    assert_mentions(only_lint(schema!(cards, counter)), &["the bag `Play` for each `Dodge`", "`#[fact(bag)]`"]);
}

#[test]
fn a_reducer_that_reads_what_its_result_spends() {
    #[fact(bag)]
    struct Spend(u32);

    #[reducer(on = Hit)]
    fn shield(hit: &Hit, block: &Block) -> Wound {
        Wound(hit.0.min(block.0))
    }
    #[reducer(on = Hit)]
    fn reflect(_: &Block, _: Emit<Wound>) {}
    #[reducer(on = Play)]
    fn strike(_: Then<Hit>) {}
    #[reducer(on = Wound)]
    fn relay(wound: &Wound) -> Spend {
        Spend(wound.0)
    }
    #[committer]
    fn spend(block: &Block, spent: Facts<Spend>) -> Block {
        Block(block.0 - spent.iter().map(|spend| spend.0).sum::<u32>())
    }

    let lint = only_lint(schema!(shield, relay, spend));
    assert_mentions(lint, &["shield`", "`#[committer(on = Hit)]` that takes `&mut Block`"]);
    assert_eq!(schema!(reflect, relay, spend).lints(), []);
    assert_eq!(schema!(strike, shield, relay, spend).lints(), [], "each hit has a step of its own");
}
