//! What results rest on in place of a crate's name, and the fingerprint that peers compare.
//!
//! This crate's name sorts between `client` and `server`, which have the same source.

use std::collections::HashSet;

use cascade::{Schema, prelude::*};
use cascade_tests::{Note, notes, schema};

#[output]
struct Lucky;

#[reducer(each_tick)]
fn block(player: Entity, out: Publish<Note>) {
    out.publish(player, Note("block".into()));
}

/// The peers have a `roll` too, with another signature.
#[reducer(each_tick)]
fn roll(player: Entity, _: &Lucky, mut rng: Rng, out: Publish<Note>) {
    out.publish(player, Note(format!("roll {}", rng.below(u32::MAX))));
}

/// The notes of one tick.
fn play(schema: Schema) -> Vec<String> {
    let mut sim = Simulation::new(schema);
    sim.spawn(Lucky);
    sim.tick().unwrap();
    notes(&sim).into_iter().map(str::to_owned).collect()
}

#[test]
fn the_same_rules_in_two_crates_draw_the_same_numbers_in_the_same_order() {
    let [client, server] = [schema!(client, block, roll), schema!(server, block, roll)];
    assert_eq!(client.fingerprint(), server.fingerprint());
    let [client, server] = [client, server].map(play);
    assert_eq!(client, server);
    assert_eq!(HashSet::<&String>::from_iter(&client).len(), 4, "each rule has its own numbers: {client:?}");
}

#[test]
fn rules_that_differ_only_in_their_crate_draw_their_own_numbers_however_they_are_listed() {
    let drawn = play(schema!(client::attack, server::attack, Lucky));
    assert_ne!(drawn[0], drawn[1]);
    assert_eq!(drawn, play(schema!(server::attack, client::attack, Lucky)));
}

#[test]
fn a_rule_that_pins_its_name_keeps_its_numbers_its_place_and_the_fingerprint() {
    #[reducer(each_tick, name = "attack")]
    fn strike(player: Entity, mut rng: Rng, out: Publish<Note>) {
        out.publish(player, Note(format!("attack {}", rng.below(u32::MAX))));
    }

    let [before, after] = [schema!(client::attack, block, Lucky), schema!(strike, block, Lucky)];
    assert_eq!(before.fingerprint(), after.fingerprint());
    assert_eq!(play(before), play(after));
}

#[test]
fn every_kind_of_rule_can_pin_its_name() {
    macro_rules! pinned {
        ($join:ident $batch:ident $veto:ident $commit:ident $edit:ident $check:ident $modify:ident) => {{
            #[reduce_when(Hit, name = "a")]
            fn $join() {}
            #[reduce_batch_when(Hit, name = "b")]
            fn $batch(_: Batch<(Entity, &Hit)>) {}
            #[veto(Hit, name = "c")]
            fn $veto() -> bool {
                false
            }
            #[committer(name = "d")]
            fn $commit(_: &Hit) -> Lucky {
                Lucky
            }
            #[committer(on = Hit, name = "e")]
            fn $edit(_: &mut Health) {}
            #[invariant(name = "f")]
            fn $check(_: &Health) -> bool {
                true
            }
            #[modifier(Hit, name = "g")]
            fn $modify(hit: Hit) -> Hit {
                hit
            }
            schema!($modify, $join, $batch, $veto, $commit, $edit, $check).fingerprint()
        }};
    }

    #[fact(set)]
    struct Hit;

    #[output]
    struct Health;

    assert_eq!(pinned!(n o p q r s t), pinned!(z y x w v u m));
}

#[test]
fn the_fingerprint_follows_each_declaration_that_decides_a_result() {
    macro_rules! fingerprint {
        ([$($fact:tt)*] [$($output:tt)*] [$($index:tt)*] [$($options:tt)*] $rule:ident($($param:ty)?)) => {{
            #[fact($($fact)*)]
            struct Hit;
            #[output($($output)*)]
            struct Health($($index)* u32);
            #[reducer($($options)*)]
            fn $rule($(_: $param)?) {}
            schema!($rule, Hit, Health, Lucky).fingerprint()
        }};
    }

    let fingerprints = [
        fingerprint!([] [] [] [on = Hit] hurt()),
        fingerprint!([bag] [] [] [on = Hit] hurt()),
        fingerprint!([name = "Blow"] [] [] [on = Hit] hurt()),
        fingerprint!([version = 2] [] [] [on = Hit] hurt()),
        fingerprint!([] [policy = marker] [] [on = Hit] hurt()),
        fingerprint!([] [requires = Lucky] [] [on = Hit] hurt()),
        fingerprint!([] [] [#[index(unique)]] [on = Hit] hurt()),
        fingerprint!([] [] [] [on = Hit, unless = Destroy] hurt()),
        fingerprint!([] [] [] [each_tick] hurt()),
        fingerprint!([] [] [] [each_tick, every = 2] hurt()),
        fingerprint!([] [] [] [on = Hit] harm()),
        fingerprint!([] [] [] [on = Hit] hurt(Rng)),
        fingerprint!([] [] [] [on = Hit] hurt(Then<Hit>)),
        fingerprint!([] [] [] [on = Hit, priority = 1] hurt(Then<Hit>)),
        fingerprint!([] [] [] [on = Hit] hurt(&Health)),
        fingerprint!([] [] [] [on = Hit] hurt(Option<&Health>)),
    ];
    assert_eq!(HashSet::from(fingerprints).len(), fingerprints.len());
    assert_eq!(fingerprint!([] [] [] [on = Hit] hurt()), fingerprints[0]);
}
