//! What fixes a random stream, and what does not.

use std::collections::HashSet;

use cascade::{OnFailure, Schema, TickOptions, TickStatus, prelude::*, rand_core::Rng as _};
use cascade_tests::schema;
use rand::{RngExt, seq::SliceRandom};

#[fact(bag)]
struct Roll(u8);

#[fact]
struct Fumble;

#[event]
struct Drew(u64);

#[reducer(on = Roll, name = "time::random::roll")]
fn roll(me: Entity, mut rng: Rng, out: Publish<Drew>) {
    out.publish(me, Drew(rng.next_u64()));
}

#[reducer(on = Fumble)]
fn fumble(mut rng: Rng) {
    panic!("fumbled after drawing {}", rng.next_u64());
}

fn table(schema: Schema, seed: u64) -> (Simulation, [Entity; 2]) {
    let mut sim = Simulation::builder(schema).seed(seed).build().unwrap();
    let players = [(); 2].map(|()| sim.spawn(()));
    (sim, players)
}

/// Commits a tick in slices of `work`, and gives what `player` drew.
fn draws_in_slices(sim: &mut Simulation, player: Entity, work: u64) -> Vec<u64> {
    let options = TickOptions::new().work_budget(work).on_failure(OnFailure::Isolate);
    while sim.tick_with(&options).unwrap().status == TickStatus::Suspended {}
    sim.events::<Drew>().filter(|&(entity, _)| entity == player).map(|(_, drew)| drew.0).collect()
}

fn draws(sim: &mut Simulation, player: Entity) -> Vec<u64> {
    draws_in_slices(sim, player, u64::MAX)
}

/// What the first player draws for three rolls in the first tick, with nothing else going on.
fn undisturbed() -> Vec<u64> {
    let (mut sim, [player, _]) = table(schema!(roll), 7);
    sim.emit_all([(); 3].map(|()| (player, Roll(0))));
    draws(&mut sim, player)
}

#[track_caller]
fn assert_distinct(numbers: &[u64], count: usize) {
    assert_eq!((numbers.len(), HashSet::<&u64>::from_iter(numbers).len()), (count, count));
}

#[test]
fn the_numbers_are_the_same_on_every_platform() {
    // The first outputs of SplitMix64 for this seed.
    let mut rng = Rng::new(1_234_567);
    assert_eq!([rng.next_u64(), rng.next_u64()], [6_457_827_717_110_365_317, 3_203_168_211_198_807_973]);
    assert_eq!(undisturbed(), [7_167_480_869_179_973_596, 2_148_463_420_950_195_719, 7_801_673_324_958_867_442]);
}

#[test]
fn the_seed_the_tick_the_rule_the_subject_and_the_place_each_change_the_stream() {
    #[reducer(on = Roll)]
    fn roll_twice(me: Entity, mut first: Rng, mut second: Rng, out: Publish<Drew>) {
        [first.next_u64(), second.next_u64()].into_iter().for_each(|number| out.publish(me, Drew(number)));
    }

    let mut numbers = Vec::new();
    for seed in 0..3 {
        let (mut sim, players) = table(schema!(roll, roll_twice), seed);
        for _tick in 0..3 {
            sim.emit_all([players; 3].concat().into_iter().map(|player| (player, Roll(0))));
            sim.tick().unwrap();
            numbers.extend(sim.events::<Drew>().map(|(_, drew)| drew.0));
        }
    }
    assert_distinct(&numbers, 3 * 3 * 6 * 3);
}

#[test]
fn each_round_of_a_recursion_has_a_stream_of_its_own() {
    #[fact]
    struct Bounce(u8);

    #[reducer(on = Bounce)]
    fn bounce(me: Entity, left: &Bounce, mut rng: Rng, out: Publish<Drew>) -> Option<Bounce> {
        out.publish(me, Drew(rng.next_u64()));
        left.0.checked_sub(1).map(Bounce)
    }

    let (mut sim, [player, _]) = table(schema!(bounce), 0);
    sim.emit(player, Bounce(4));
    assert_distinct(&draws(&mut sim, player), 5);
}

#[test]
fn each_pass_has_a_stream_of_its_own() {
    #[reduce_when(Roll, each_pass)]
    fn reroll(me: Entity, rolls: Facts<Roll>, mut rng: Rng, out: Publish<Drew>) -> Option<Roll> {
        out.publish(me, Drew(rng.next_u64()));
        (rolls.len() < 4).then_some(Roll(0))
    }

    let (mut sim, [player, _]) = table(schema!(reroll, again = [Roll]), 0);
    sim.emit(player, Roll(0));
    assert_distinct(&draws(&mut sim, player), 4);
}

#[test]
fn every_kind_of_rule_draws_anew_for_each_subject_and_tick() {
    #[output]
    struct Luck(u64);

    #[reducer(each_tick)]
    fn idle(me: Entity, mut rng: Rng, out: Publish<Drew>) -> [Roll; 2] {
        out.publish(me, Drew(rng.next_u64()));
        [Roll(0), Roll(0)]
    }

    #[veto(Roll)]
    fn waver(me: Entity, mut rng: Rng, out: Publish<Drew>) -> bool {
        out.publish(me, Drew(rng.next_u64()));
        false
    }

    #[reduce_batch_when(Roll)]
    fn deal(_: Batch<(Entity,)>, mut rng: Rng, out: Publish<Drew>) {
        out.publish(Entity::GLOBAL, Drew(rng.next_u64()));
    }

    #[committer]
    fn bless(_: Facts<Roll>, mut rng: Rng) -> Luck {
        Luck(rng.next_u64())
    }

    let ((mut sim, _), mut numbers) = (table(schema!(idle, waver, deal, bless), 0), Vec::new());
    for _ in 0..2 {
        sim.tick().unwrap();
        numbers.extend(sim.events::<Drew>().map(|(_, drew)| drew.0));
        numbers.extend(sim.state().query::<&Luck>().iter().map(|luck| luck.0));
    }
    assert_distinct(&numbers, 2 * (2 + 4 + 1 + 2));
}

#[test]
fn other_rules_other_entities_values_slices_and_retries_change_nothing() {
    #[reducer(on = Roll)]
    fn also_roll(mut rng: Rng) {
        rng.next_u64();
    }

    for work in [1, 2, 1_000, u64::MAX] {
        let (mut sim, [player, other]) = table(schema!(also_roll, fumble, roll), 7);
        sim.emit(player, Fumble);
        for value in 1..=3 {
            sim.emit_all((0..700).map(|_| (other, Roll(0))));
            sim.emit(player, Roll(value));
        }
        assert_eq!(draws_in_slices(&mut sim, player, work), undisturbed());
    }
}

#[test]
fn another_entitys_facts_change_nothing_when_they_come_from_a_rule() {
    #[fact]
    struct Turn(u8);

    #[reducer(on = Turn)]
    fn take_turn(_: &Turn) -> Roll {
        Roll(0)
    }

    let (mut sim, [player, other]) = table(schema!(take_turn, roll), 7);
    sim.emit_all((0..3).flat_map(|turn| [(other, Turn(turn)), (player, Turn(turn))]));
    assert_eq!(draws(&mut sim, player), undisturbed());
}

#[test]
fn below_and_chance_keep_their_bounds_and_their_odds() {
    let (mut rng, mut faces) = (Rng::new(1), [0; 6]);
    (0..6_000).for_each(|_| faces[rng.below(6) as usize] += 1);
    assert!(faces.iter().all(|count| (900..1_100).contains(count)), "{faces:?}");
    assert_eq!([rng.below(0), rng.below(1)], [0, 0]);

    let mut hits = |probability| (0..4_000).filter(|_| rng.chance(probability)).count();
    assert_eq!([-1.0, 0.0, f64::NAN, 1.0, 2.0].map(&mut hits), [0, 0, 0, 4_000, 4_000]);
    assert!((900..1_100).contains(&hits(0.25)));
}

#[test]
fn the_rand_crate_works_on_it() {
    #[reducer(on = Roll)]
    fn shuffle(me: Entity, mut rng: Rng, out: Publish<Drew>) {
        let mut deck = Vec::from_iter(0..20);
        deck.shuffle(&mut rng);
        deck.push(rng.random_range(100..200));
        deck.into_iter().for_each(|card| out.publish(me, Drew(card)));
    }

    let (mut sim, [player, _]) = table(schema!(shuffle), 0);
    sim.emit(player, Roll(0));
    let cards = draws(&mut sim, player);
    assert_distinct(&cards, 21);
    assert!(!cards.is_sorted() && (100..200).contains(&cards[20]));
}

#[test]
fn the_oldest_trigger_draws_the_first_stream_whatever_its_root() {
    #[fact]
    struct Throw(u8);
    #[event]
    struct Thrown(u8, u32);

    #[reducer(on = Throw)]
    fn throw(me: Entity, throw: &Throw, mut rng: Rng, thrown: Publish<Thrown>) {
        thrown.publish(me, Thrown(throw.0, rng.below(u32::MAX)));
    }

    let [from_input, from_timer] = [false, true].map(|is_timer| {
        let mut sim = cascade_tests::simulation!(throw);
        if is_timer {
            sim.after(1, Entity::GLOBAL, Throw(1));
        } else {
            sim.emit(Entity::GLOBAL, Throw(1));
        }
        sim.emit(Entity::GLOBAL, Throw(2));
        sim.tick().unwrap();
        Vec::from_iter(sim.events::<Thrown>().map(|(_, thrown)| (thrown.0, thrown.1)))
    });
    assert_eq!(from_timer, from_input);
}
