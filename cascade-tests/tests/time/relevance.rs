//! `Relevance` as an output, which rules read, commit or derive.

use cascade::{
    Admission, OnFailure, Refusal, Relevance, SaveFormat, TickOptions, TickStatus,
    history::{History, Level},
    prelude::*,
};
use cascade_tests::{Note, assert_mentions, changes, notes, simulation, subjects};
use serde::{Deserialize, Serialize};

use self::Relevance::{Dormant, Hidden, Visible};

#[output]
#[derive(Serialize, Deserialize)]
struct Distance(u16);

#[fact(bag)]
#[derive(Serialize, Deserialize)]
enum Order {
    Become(Option<Relevance>),
    Breed(Relevance),
    Fail,
}

#[event]
struct Thought;

#[event]
struct Idled;

#[reducer(each_tick)]
fn think(me: Entity, _: &Distance, out: Publish<Thought>) {
    out.publish(me, Thought);
}

#[reducer(each_tick)]
fn idle(me: Entity, out: Publish<Idled>) {
    out.publish(me, Idled);
}

#[committer(on = Order::Become(_))]
fn obey(relevance: &mut Option<Relevance>, order: &Order) {
    if let Order::Become(next) = order {
        *relevance = *next;
    }
}

#[reducer(on = Order::Breed(_))]
fn breed(order: &Order, spawn: Spawn<(Distance, Relevance)>) {
    if let &Order::Breed(relevance) = order {
        spawn.spawn((Distance(0), relevance));
    }
}

#[fact(bag)]
struct Crash;

/// Fails the tick after its first step has been written.
#[reducer(on = Order::Fail)]
fn fail(me: Entity, crash: Then<Crash>) {
    crash.emit(me, Crash);
}

#[committer(on = Crash)]
fn crash(_: &mut Option<Distance>) -> Result<(), &'static str> {
    Err("crashed")
}

#[derived]
fn by_distance(distance: &Distance) -> Relevance {
    100_u16.checked_sub(distance.0).map_or(Dormant, Visible)
}

#[reducer(on_change = Relevance)]
fn announce(me: Entity, relevance: Option<&Relevance>, notes: Publish<Note>) {
    notes.publish(me, Note(format!("{relevance:?}")));
}

fn thinkers(sim: &mut Simulation) -> Vec<Entity> {
    sim.tick().unwrap();
    subjects::<Thought>(sim)
}

#[test]
fn a_committer_wakes_a_dormant_entity_with_a_mutation_a_reaction_and_a_cause() {
    #[fact(bag)]
    struct Hit;

    #[committer(on = Hit)]
    fn wake(relevance: &mut Relevance) {
        *relevance = Visible(1);
    }

    // Nothing else reads it here, so any other output would be written in place.
    for mut sim in [simulation!(think, wake), simulation!(think, wake, announce)] {
        let guard = sim.spawn((Distance(0), Dormant));
        assert_eq!((sim.relevance(guard), thinkers(&mut sim)), (Some(Dormant), vec![]));
        sim.set_tracing(true);
        sim.emit(guard, Hit);
        assert_eq!(thinkers(&mut sim), []);
        assert_eq!(changes(&sim), [(guard, Some(Dormant), Some(Visible(1)))]);
        assert_mentions(sim.why::<Relevance>(guard).unwrap(), &["wake", "Hit on #1"]);
        assert!(!sim.schema().has_event::<Note>() || notes(&sim) == ["Some(Visible(1))"]);
        assert_eq!(thinkers(&mut sim), [guard]);
    }
}

#[test]
fn a_derived_relevance_holds_from_the_first_step_and_the_host_cannot_set_it() {
    let mut sim = simulation!(think, by_distance);
    let [near, far] = [10, 500].map(|distance| sim.spawn(Distance(distance)));
    assert_eq!(thinkers(&mut sim), [near]);
    sim.overwrite(near, Distance(101));
    sim.overwrite(far, Distance(99));
    assert_eq!((thinkers(&mut sim), sim.relevance(far)), (vec![far], Some(Visible(1))));
    assert!(matches!(sim.try_overwrite(near, Visible(1)), Err(Refusal::Derived(_))));

    let mut loaded = simulation!(think, by_distance);
    loaded.load(&sim.save(SaveFormat::Binary).unwrap()).unwrap();
    assert_eq!(loaded.state_hash(), sim.state_hash());
    assert_eq!(thinkers(&mut loaded), [far]);
}

#[test]
fn the_hosts_call_is_an_overwrite_which_the_committers_then_change() {
    let mut sim = simulation!(think, obey);
    let guard = sim.spawn(Distance(0));
    sim.set_relevance(guard, Dormant);
    sim.emit(guard, Order::Become(Some(Hidden(3))));
    assert_eq!(sim.relevance(guard), Some(Hidden(0)));
    assert_eq!((thinkers(&mut sim), sim.relevance(guard)), (vec![], Some(Hidden(3))));
}

#[test]
fn waiting_inputs_are_ranked_again_when_a_rule_changes_a_relevance() {
    #[fact(bag)]
    struct Promote(Entity);

    #[reducer(on = Promote)]
    fn promote(me: Entity, promote: &Promote, order: Emit<Order>, out: Publish<Thought>) {
        order.emit(promote.0, Order::Become(Some(Visible(9))));
        out.publish(me, Thought);
    }

    let mut sim = simulation!(promote, obey);
    let all = [(); 6].map(|()| sim.spawn(Hidden(1)));
    sim.emit_all(all.map(|entity| (entity, Promote(all[5]))));
    let mut admit = || {
        sim.tick_with(&TickOptions::new().input_budget(2, Admission::RelevantFirst)).unwrap();
        subjects::<Thought>(&sim)
    };
    assert_eq!([admit(), admit()], [[all[0], all[1]], [all[2], all[5]]]);
}

fn game() -> Simulation {
    simulation!(think, idle, obey, breed, fail, crash)
}

/// Commits a random tick in slices, and checks that those who were awake before it had their calls.
fn play(sim: &mut Simulation, dice: &mut fastrand::Rng) {
    let any = |dice: &mut fastrand::Rng| [Dormant, Dormant, Hidden(0), Visible(2)][dice.usize(..4)];
    sim.spawn((Distance(0), dice.bool().then(|| any(dice))));
    let all = Vec::from_iter(sim.state().query::<Entity>());
    let awake = |sim: &Simulation, entity: Entity| sim.get::<Relevance>(entity) != Some(&Dormant);
    let expected = Vec::from_iter(all.iter().copied().filter(|&entity| awake(sim, entity)));
    for _ in 0..5 {
        let entity = all[dice.usize(..all.len())];
        match dice.u8(..10) {
            0 => sim.emit(entity, Order::Fail),
            1 => sim.emit(entity, Order::Breed(any(dice))),
            2 | 3 => sim.destroy(entity),
            4 => sim.emit(entity, Order::Become(None)),
            _ => sim.emit(entity, Order::Become(Some(any(dice)))),
        }
    }
    let options = TickOptions::new().work_budget(dice.u64(5..60)).on_failure(OnFailure::Isolate);
    while sim.tick_with(&options).unwrap().status == TickStatus::Suspended {
        assert!(all.iter().all(|&it| (sim.relevance(it) != Some(Dormant)) == expected.contains(&it)));
    }
    assert_eq!([subjects::<Thought>(sim), subjects::<Idled>(sim)], [expected.clone(), expected]);
}

#[test]
fn the_awake_follow_the_output_through_failures_suspensions_and_copies() {
    for seed in 0..10 {
        let (mut sim, mut dice) = (game(), fastrand::Rng::with_seed(seed));
        for _ in 0..40 {
            let hash = sim.state_hash();
            match dice.u8(..5) {
                0 => {
                    let before = sim.snapshot().unwrap();
                    (0..2).for_each(|_| play(&mut sim, &mut dice));
                    sim.restore(&before).unwrap();
                }
                1 => sim.speculate(|sim| play(sim, &mut dice)),
                2 => sim = sim.fork(),
                3 => {
                    let save = sim.save(SaveFormat::Json).unwrap();
                    sim = game();
                    sim.load(&save).unwrap();
                }
                _ => {}
            }
            assert_eq!(sim.state_hash(), hash);
            play(&mut sim, &mut dice);
        }
    }
}

#[test]
fn a_recording_of_the_output_rebuilds_and_replays() {
    let (mut sim, mut dice) = (game(), fastrand::Rng::with_seed(1));
    let recording = sim.record(Vec::new(), Level::Replay).unwrap();
    (0..30).for_each(|_| play(&mut sim, &mut dice));
    let (bytes, expected) = (recording.finish().unwrap(), thinkers(&mut sim));
    for follow in [History::rebuild, History::replay] {
        let mut other = game();
        follow(&mut History::open(&bytes[..]).unwrap(), &mut other).unwrap();
        assert_eq!(thinkers(&mut other), expected);
    }
}

#[test]
fn files_from_before_the_game_had_the_output_keep_their_relevance_unless_it_is_derived() {
    let mut old = simulation!(think);
    let [first, second, doomed, awake] = [(); 4].map(|()| old.spawn(Distance(0)));
    old.set_relevance(first, Dormant);
    let recording = old.record(Vec::new(), Level::Rebuild).unwrap();
    old.tick().unwrap();
    [second, doomed].into_iter().for_each(|entity| old.set_relevance(entity, Dormant));
    old.destroy(doomed);
    old.tick().unwrap();
    let (bytes, save) = (recording.finish().unwrap(), old.save(SaveFormat::Binary).unwrap());

    let games = [(game(), vec![awake]), (simulation!(think, by_distance), vec![first, second, awake])];
    for (mut sim, expected) in games {
        sim.load(&save).unwrap();
        assert_eq!(thinkers(&mut sim), expected);
        History::open(&bytes[..]).unwrap().rebuild(&mut sim).unwrap();
        assert_eq!(thinkers(&mut sim), expected);
    }
}
