//! Saves and recordings hold the stacks that wait, by the names of the facts in them.

use std::io::Cursor;

use cascade::{
    Blamed, Builder, OnFailure, SaveFormat, TickOptions,
    history::{History, Level},
    prelude::*,
};
use cascade_tests::{changes, schema, simulation};
use serde::{Deserialize, Serialize};

use crate::{
    FORMATS, assert_says,
    fuzz::{mutate, mutate_frame, rounds},
};

/// Each digit, from the first, is a line of an offer. A 0 waits for a `Yes`, a 1 for a `Sign`, and any other is paid.
#[fact(bag)]
#[derive(Serialize, Deserialize)]
struct Offer(u32);

/// A 9 fails the tick.
#[fact(bag)]
#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Pay {
    coins: u32,
}

#[fact(bag)]
#[derive(Serialize, Deserialize)]
struct Yes;

/// Only its name is ever saved.
#[fact]
struct Sign;

/// Its digits are the last payments.
#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Paid(u32);

#[cascade::feature]
mod market {
    use super::*;

    #[reducer(on = Offer)]
    fn offer(me: Entity, offer: &Offer, pay: Then<Pay>, yes: Wait<Yes>, sign: Wait<Sign>) {
        for digit in offer.0.to_string().chars().flat_map(|digit| digit.to_digit(10)) {
            match digit {
                0 => yes.on(me),
                1 => sign.on(me),
                coins => pay.emit(me, Pay { coins }),
            }
        }
    }

    #[committer(on = Pay)]
    fn pay(paid: &mut Paid, pay: &Pay) -> Result<(), &'static str> {
        paid.0 = paid.0 % 100_000 * 10 + pay.coins % 10;
        if pay.coins == 9 { Err("too dear") } else { Ok(()) }
    }
}

const BINARY: &[u8] = include_bytes!("fixtures/format-2-waiting.save");
const JSON: &str = include_str!("fixtures/format-2-waiting.json");
const RECORDING: &[u8] = include_bytes!("fixtures/format-2-waiting.history");

const TRADER: Entity = Entity::from_bits(1).unwrap();

fn new_game() -> Simulation {
    simulation!(market)
}

fn isolate() -> TickOptions {
    TickOptions::new().on_failure(OnFailure::Isolate)
}

/// Runs a tick with this input on the trader, and gives what that has been paid.
fn answer(sim: &mut Simulation, fact: impl cascade::Fact) -> u32 {
    sim.emit(TRADER, fact);
    sim.tick().unwrap();
    sim.get::<Paid>(TRADER).unwrap().0
}

/// Plays the game of the fixtures. One stack is handed back, and two are left: `Yes 3 Sign 4`, and `Yes 5`.
fn haggle(sim: &mut Simulation) {
    sim.spawn(Paid(0));
    sim.emit_all([209, 20314, 205].map(|offer| (TRADER, Offer(offer))));
    sim.tick().unwrap();
    sim.emit(TRADER, Yes);
    let failures = sim.tick_with(&isolate()).unwrap().failures;
    assert!(matches!(failures[0].blamed(), [Blamed::Input(_), Blamed::Stack(_)]));
}

#[track_caller]
fn assert_goes_on(mut sim: Simulation) {
    assert_eq!([answer(&mut sim, Yes), answer(&mut sim, Sign), answer(&mut sim, Yes)], [2223, 22234, 222345]);
    assert!(!sim.state().is_waiting(TRADER));
}

fn load(builder: Builder, save: &[u8]) -> Result<Simulation, cascade::SaveError> {
    let mut sim = builder.build().unwrap();
    sim.load(save).map(|()| sim)
}

/// The errors or games that both forms of the fixture give.
fn load_both(builder: impl Fn() -> Builder) -> [Result<Simulation, cascade::SaveError>; 2] {
    [BINARY, JSON.as_bytes()].map(|save| load(builder(), save))
}

fn load_edited(old: &str, new: &str) -> Result<Simulation, cascade::SaveError> {
    assert!(JSON.contains(old), "the fixture has no {old}");
    load(Simulation::builder(schema!(market)), JSON.replace(old, new).as_bytes())
}

#[test]
fn the_fixtures_load_rebuild_and_replay() {
    load_both(|| Simulation::builder(schema!(market))).into_iter().for_each(|sim| assert_goes_on(sim.unwrap()));
    for follow in [History::rebuild, History::replay] {
        let mut sim = new_game();
        follow(&mut History::open(RECORDING).unwrap(), &mut sim).unwrap();
        assert_goes_on(sim);
    }
}

#[test]
fn a_save_is_written_as_the_fixtures_are() {
    let mut sim = new_game();
    haggle(&mut sim);
    assert_eq!(FORMATS.map(|format| sim.save(format).unwrap()), [BINARY, JSON.as_bytes()]);
}

/// Plays a tick of random offers and answers, and tells how many stacks were handed back.
fn play(sim: &mut Simulation, dice: &mut fastrand::Rng) -> usize {
    let mut traders = Vec::from_iter(sim.state().query::<(Entity, &Paid)>().iter().map(|(trader, _)| trader));
    traders.extend((traders.len()..3).map(|_| sim.spawn(Paid(0))));
    for _ in 0..4 {
        let trader = *dice.choice(&traders).unwrap();
        match dice.u8(..16) {
            0 => sim.destroy(trader),
            1..6 => sim.emit(trader, Yes),
            _ => sim.emit(trader, Offer(dice.u32(20..100) * 1_000 + dice.u32(..100))),
        }
    }
    let failures = sim.tick_with(&isolate()).unwrap().failures;
    failures.iter().flat_map(|error| error.blamed()).filter(|blamed| matches!(blamed, Blamed::Stack(_))).count()
}

fn seen(sim: &mut Simulation) -> String {
    let hash = sim.state_hash().unwrap();
    format!("{hash} {:?} {} {:?}", changes::<Paid>(sim), sim.all_mutations().count(), Vec::from_iter(sim.waiting()))
}

#[test]
fn a_loaded_game_goes_on_alike() {
    let (mut sim, mut dice) = (new_game(), fastrand::Rng::with_seed(1));
    for tick in 0..60 {
        let mut loaded = new_game();
        loaded.load(&sim.save(FORMATS[tick % 2]).unwrap()).unwrap();
        assert_eq!(loaded.state_hash(), sim.state_hash());
        play(&mut loaded, &mut dice.clone());
        play(&mut sim, &mut dice);
        assert_eq!(seen(&mut loaded), seen(&mut sim));
    }
}

#[test]
fn recordings_follow_each_stack_and_those_that_are_handed_back() {
    let mut handed_back = 0;
    for (seed, level) in (0..9).zip([Level::Audit, Level::Rebuild, Level::Replay].into_iter().cycle()) {
        let (mut sim, mut dice) = (new_game(), fastrand::Rng::with_seed(seed));
        (0..3).for_each(|_| _ = play(&mut sim, &mut dice));
        let recording = sim.record(Vec::new(), level).unwrap();
        let ticks = Vec::from_iter((0..30).map(|_| (play(&mut sim, &mut dice), seen(&mut sim))));
        let bytes = recording.finish().unwrap();
        assert_eq!(History::open(&bytes[..]).unwrap().map(Result::unwrap).count(), ticks.len());

        for (needed, follow) in
            [(Level::Rebuild, History::rebuild_tick as fn(&mut _, &mut _) -> _), (Level::Replay, History::replay_tick)]
        {
            let (mut history, mut follower) = (History::open(&bytes[..]).unwrap(), new_game());
            for (stacks, expected) in ticks.iter().filter(|_| level >= needed) {
                follow(&mut history, &mut follower).unwrap().unwrap();
                assert_eq!(&seen(&mut follower), expected, "seed {seed}, {needed:?}");
                handed_back += stacks;
            }
        }
    }
    assert!(handed_back > 20, "{handed_back} stacks are too few");
}

#[test]
fn a_comparison_finds_a_difference_inside_a_stack() {
    let [ours, theirs] = [205, 206].map(|offer| {
        let mut sim = new_game();
        let recording = sim.record(Vec::new(), Level::Rebuild).unwrap();
        sim.spawn(Paid(0));
        answer(&mut sim, Offer(offer));
        recording.finish().unwrap()
    });
    let compare = |first, second| new_game().compare(Cursor::new(first), Cursor::new(second)).unwrap();
    assert_eq!(compare(RECORDING, RECORDING), None);
    let difference = compare(&ours, &theirs).unwrap();
    assert_eq!((difference.tick, difference.entity, &*difference.what), (0, TRADER, "Waiting"));
    cascade_tests::assert_mentions(difference, &["coins: 5", "coins: 6"]);
}

mod next_year {
    use super::*;

    #[fact(bag, name = "Pay", version = 2)]
    #[derive(Serialize, Deserialize)]
    pub struct Transfer(pub u32);

    #[fact]
    #[derive(Serialize, Deserialize)]
    pub struct Agree;

    #[fact(name = "Sign")]
    pub struct Seal;

    #[reducer(on = Offer)]
    pub fn offer(_: Then<Transfer>, _: Wait<Agree>, _: Wait<Seal>) {}

    #[committer(on = Transfer)]
    pub fn transfer(paid: &mut Paid, transfer: &Transfer) {
        paid.0 += transfer.0;
    }

    pub fn builder() -> Builder {
        Simulation::builder(schema!(offer, transfer))
    }
}

#[test]
fn versions_migrations_and_pinned_names_reach_into_a_stack() {
    use next_year::*;

    let agreed = || builder().migrate("Yes", 1, |Yes| Agree);
    let migrated = || agreed().migrate("Pay", 1, |Pay { coins }| Transfer(coins * 1_000));
    load_both(builder).into_iter().for_each(|sim| assert_says(sim, &["`Yes`", ".migrate("]));
    load_both(agreed).into_iter().for_each(|sim| assert_says(sim, &["version 1 of `Pay`", ".migrate("]));

    let mut rebuilt = migrated().build().unwrap();
    History::open(RECORDING).unwrap().rebuild(&mut rebuilt).unwrap();
    for mut sim in load_both(migrated).map(Result::unwrap).into_iter().chain([rebuilt]) {
        assert_eq!([answer(&mut sim, Agree), answer(&mut sim, Seal), answer(&mut sim, Agree)], [3_222, 7_222, 12_222]);
    }
    for mut sim in load_both(|| agreed().discard("Pay")).map(Result::unwrap) {
        assert_eq!((answer(&mut sim, Agree), sim.waiting().count()), (222, 2));
        assert!(sim.waiting().all(|stack| stack.facts().next().is_none()));
    }
}

#[test]
fn a_stack_that_nothing_would_answer_is_refused() {
    #[reducer(on = Offer)]
    fn only_yes(_: Wait<Yes>) {}

    let unsigned = || Simulation::builder(schema!(only_yes, Sign, Pay, Paid));
    let discarded = || Simulation::builder(schema!(only_yes, Pay, Paid)).discard("Sign");
    for sim in load_both(unsigned).into_iter().chain(load_both(discarded)) {
        assert_says(sim, &["waits for `Sign` on #1", "no rule of the game waits"]);
    }

    let no_waits = || Simulation::builder(schema!(Yes, Sign, Pay, Paid));
    load_both(no_waits)
        .into_iter()
        .for_each(|sim| assert_says(sim, &["takes a `Wait`", r#".discard("cascade::Waiting")"#]));
    for sim in load_both(|| no_waits().discard("cascade::Waiting")).map(Result::unwrap) {
        assert_eq!((sim.get(TRADER), sim.waiting().count()), (Some(&Paid(222)), 0));
    }
}

#[test]
fn the_first_save_names_a_fact_that_could_wait_and_lacks_serde() {
    #[fact]
    struct Bow;

    #[reducer(on = Offer)]
    fn bow(_: Then<Bow>) {}

    assert_says(simulation!(market, bow).save(SaveFormat::Binary), &["`Bow` cannot be saved"]);
    assert_says(simulation!(market, bow).record(Vec::new(), Level::Rebuild), &["`Bow` cannot be saved"]);
    // Without a `Wait`, it never outlasts its tick.
    simulation!(bow).save(SaveFormat::Binary).unwrap();
}

#[test]
fn an_edited_stack_that_makes_no_sense_is_refused() {
    let stacks = &JSON[JSON.find(r#"[{"waits_for""#).unwrap()..];
    let cases = [
        (stacks.lines().next().unwrap(), "[]", "stacks that wait on #1 is empty"),
        (r#""then""#, r#""than""#, "stacks that wait on #1: unknown field `than`"),
        (r#""waits_for":"Yes""#, r#""waits_for":"Pay""#, "waits for `Pay` on #1"),
        (r#""waits_for":"Yes""#, r#""waits_for":"No""#, "`No` is not in `types`"),
        (r#""fact":"Pay""#, r#""fact":"Paid""#, "`Paid` is in a waiting stack, but the game has it as an output"),
        (r#""fact":"Pay""#, r#""fact":"cascade::Waiting""#, "the game has it as an output"),
        (r#""fact":"Pay""#, r#""fact":"Sign""#, "`Sign` cannot be saved"),
        (r#""coins":3"#, r#""coins":-3"#, "a saved `Pay` does not fit"),
        (r#""coins":3"#, r#""coins":3,"tip":1"#, "unknown field"),
        (r##""#1": [{"##, r##""#2": [{"##, "#2 has `cascade::Waiting`, but is not in `entities`"),
        (r#""types": {"#, r#""types": {"Mutation<cascade::Waiting>": {"version": 1},"#, "have no mutations"),
    ];
    cases.into_iter().for_each(|(old, new, cause)| assert_says(load_edited(old, new), &[cause]));
}

#[test]
fn an_edited_stack_may_name_entities_that_never_were() {
    let mut sim = load_edited(r##""entity":"#1""##, r##""entity":"#4000000000v7""##).unwrap();
    sim.emit_all([(TRADER, Yes), (TRADER, Yes)]);
    assert_eq!((sim.tick().unwrap().rejected, sim.waiting().count()), (3, 0));
}

#[test]
fn whatever_damaged_file_is_accepted_is_a_game_that_runs() {
    let mut accepted = 0;
    for round in 0..rounds() {
        let (mut sim, dice) = (new_game(), &mut fastrand::Rng::with_seed(round));
        let is_accepted = match round % 4 {
            0 => sim.load(&mutate(JSON.as_bytes(), dice)).is_ok(),
            1 => sim.load(&mutate_frame(BINARY, dice)).is_ok(),
            2 => History::open(&mutate_frame(RECORDING, dice)[..]).and_then(|mut it| it.rebuild(&mut sim)).is_ok(),
            _ => History::open(&mutate_frame(RECORDING, dice)[..]).and_then(|mut it| it.replay(&mut sim)).is_ok(),
        };
        if is_accepted {
            new_game().load(&sim.save(SaveFormat::Json).unwrap()).unwrap();
            (0..2).for_each(|_| _ = play(&mut sim, dice));
            accepted += 1;
        }
    }
    assert!((1..rounds()).contains(&accepted));
}
