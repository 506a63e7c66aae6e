//! Random games, in which every step and every commit is held to a fresh computation.

use std::io::Cursor;

use cascade::{
    OnFailure, OnIncomplete, SaveFormat, TickOptions, TickStatus,
    history::{History, Level},
    prelude::*,
};
use cascade_tests::{Note, notes, schema};
use fastrand::Rng as Dice;
use serde::{Deserialize, Serialize};

use crate::game::*;

/// Changes made one step after another, each followed by a check.
#[fact(bag)]
#[derive(Serialize, Deserialize)]
struct Script(Vec<(Entity, Action)>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Action {
    Train(i32),
    Wear(Option<(Entity, i32)>),
    Hang(Option<Entity>),
    Go([i32; 2]),
    Breed(i32),
    Die,
    Fail,
}

#[fact(bag)]
struct Act(Action);

#[fact]
struct Check;

#[reducer(on = Script)]
fn run(script: &Script, act: Then<Act>, check: Then<Check>) {
    check.emit(Entity::GLOBAL, Check);
    for &(entity, action) in &script.0 {
        act.emit(entity, Act(action));
        check.emit(Entity::GLOBAL, Check);
    }
}

type Effects = (Option<Train>, Option<Wear>, Option<Hang>, Option<Go>, Option<Destroy>);

#[reducer(on = Act)]
fn act(me: Entity, act: &Act, spawn: Spawn<(Base, Parent, Bonus)>) -> Effects {
    let mut effects = Effects::default();
    match act.0 {
        Action::Train(base) => effects.0 = Some(Train(base)),
        Action::Wear(worn) => effects.1 = Some(Wear(worn)),
        Action::Hang(parent) => effects.2 = Some(Hang(parent)),
        Action::Go(to) => effects.3 = Some(Go(to)),
        Action::Die => effects.4 = Some(Destroy),
        Action::Breed(base) => _ = spawn.spawn((Base(base), Parent(me), Bonus { owner: me, amount: base })),
        Action::Fail => std::panic::resume_unwind(Box::new("on purpose")),
    }
    effects
}

#[reducer(on = Check)]
fn check(state: State, difficulty: Res<Difficulty>, notes: Publish<Note>) {
    first_difference(state, difficulty.0).into_iter().for_each(|text| notes.publish(Entity::GLOBAL, Note(text)));
}

#[event]
struct Moved(i32);

#[reducer(on_change = Placed)]
fn announce(me: Entity, placed: &Placed, moved: Publish<Moved>) {
    moved.publish(me, Moved(placed.0));
}

fn first_difference(state: State<'_>, difficulty: i32) -> Option<String> {
    let all = Vec::from_iter(state.query::<Entity>());
    let worn = |me: Entity| state.query::<&Bonus>().iter().filter(|it| it.owner == me).map(|it| it.amount).sum::<i32>();
    let max = |me: Entity| Some(state.get::<Base>(me)?.0 + worn(me));
    let tier = |me: Entity| max(me).filter(|&max| max >= 0).map(|max| max / difficulty);
    let placed = |me: Entity| {
        let line = std::iter::successors(Some(me), |&it| Some(state.get::<Parent>(it)?.0));
        line.map_while(|it| state.get::<Base>(it)).map(|base| base.0).reduce(|a, b| a + b)
    };
    let crowd = |me: Entity| {
        let ([x, y], reach) = (state.get::<At>(me)?.0, radius(state.get(me)));
        Some(
            state
                .query::<&At>()
                .iter()
                .filter(|it| (it.0[0] - x).pow(2) + (it.0[1] - y).pow(2) <= reach.pow(2))
                .count(),
        )
    };
    let richest = all.iter().copied().filter(|&it| max(it).is_some()).max_by_key(|&it| max(it));
    all.iter().find_map(|&me| {
        let peers = tier(me).map(|mine| all.iter().filter(|&&it| tier(it) == Some(mine)).count());
        let fresh = (max(me), tier(me), placed(me), crowd(me), peers, richest == Some(me));
        let kept = (
            state.get::<MaxHealth>(me).map(|it| it.0),
            state.get::<Tier>(me).map(|it| it.0),
            state.get::<Placed>(me).map(|it| it.0),
            state.get::<Crowd>(me).map(|it| it.0),
            state.get::<Peers>(me).map(|it| it.0),
            state.has::<Richest>(me),
        );
        (fresh != kept).then(|| format!("{me} has {kept:?}, not {fresh:?}"))
    })
}

fn game(difficulty: i32) -> Simulation {
    Simulation::builder(schema!(everything, run, act, check, announce))
        .resource(Difficulty(difficulty))
        .build()
        .unwrap()
}

fn difficulty(sim: &Simulation) -> i32 {
    sim.resource::<Difficulty>().unwrap().0
}

/// The host's moves before a tick.
fn play(sim: &mut Simulation, dice: &mut Dice) {
    while sim.state().entity_count() < 8 || dice.u8(..5) == 0 {
        sim.spawn((Base(dice.i32(-3..12)), At([dice.i32(-20..20), dice.i32(-20..20)])));
    }
    let all = Vec::from_iter(sim.state().query::<Entity>());
    let action = |dice: &mut Dice| {
        let [subject, other] = [(); 2].map(|()| all[dice.usize(..all.len())]);
        let action = match dice.u8(..30) {
            0..6 => Action::Train(dice.i32(-3..12)),
            6..12 => Action::Wear((dice.u8(..4) > 0).then(|| (other, dice.i32(-9..9)))),
            12..20 => Action::Hang((dice.u8(..6) > 0).then_some(other)),
            20..24 => Action::Go([dice.i32(-20..20), dice.i32(-20..20)]),
            24..26 => Action::Breed(dice.i32(0..5)),
            26..29 => Action::Die,
            _ => Action::Fail,
        };
        (subject, action)
    };
    for _ in 0..dice.u8(..4) {
        sim.emit(Entity::GLOBAL, Script(Vec::from_iter((0..dice.u8(1..4)).map(|_| action(dice)))));
    }
    if dice.u8(..4) == 0 {
        sim.overwrite(all[dice.usize(..all.len())], Bonus { owner: all[0], amount: dice.i32(0..9) });
    }
}

/// Commits a tick, and gives what a twin must agree on.
fn commit(sim: &mut Simulation, options: &TickOptions, mut meanwhile: impl FnMut(&mut Simulation)) -> String {
    let report = loop {
        let report = sim.tick_with(&options.clone().on_failure(OnFailure::Isolate)).unwrap();
        if report.status == TickStatus::Committed {
            break report;
        }
        meanwhile(sim);
    };
    assert_eq!((notes(sim), first_difference(sim.state(), difficulty(sim))), (vec![], None));
    let moved = Vec::from_iter(sim.events::<Moved>().map(|(entity, moved)| (entity, moved.0)));
    format!("{} calls, {} mutations, {moved:?}, {:?}", report.calls, report.mutations, sim.state_hash())
}

fn detour(sim: &mut Simulation, seed: u64) {
    commit(sim, &TickOptions::new(), |_| {});
    play(sim, &mut Dice::with_seed(seed));
    commit(sim, &TickOptions::new(), |_| {});
}

#[test]
fn derived_values_are_fresh_whatever_the_host_does() {
    let seeds = std::env::var("CASCADE_SEEDS").map_or(12, |seeds| seeds.parse().unwrap());
    for seed in 0..seeds {
        let (mut straight, mut winding, mut dice) = (game(3), game(3), Dice::with_seed(seed));
        for tick in 0..30 {
            let (moves, other_moves) = (dice.u64(..), dice.u64(..));
            [&mut straight, &mut winding].into_iter().for_each(|sim| play(sim, &mut Dice::with_seed(moves)));
            let mut options = TickOptions::new();
            match dice.u8(..7) {
                0 => {
                    let before = winding.snapshot().unwrap();
                    detour(&mut winding, other_moves);
                    winding.restore(&before).unwrap();
                }
                1 => winding.speculate(|sim| detour(sim, other_moves)),
                2 => winding = winding.fork(),
                3 => {
                    let save = winding.save(SaveFormat::Binary).unwrap();
                    winding = game(difficulty(&winding));
                    winding.load(&save).unwrap();
                }
                4 => _ = winding.tick_with(&TickOptions::new().work_budget(2).on_incomplete(OnIncomplete::RollBack)),
                5 => options = options.work_budget(dice.u64(1..40)),
                _ => [&mut straight, &mut winding].into_iter().for_each(|it| it.set_resource(Difficulty(1 + tick % 4))),
            }
            if winding.tick_number() > straight.tick_number() {
                commit(&mut straight, &TickOptions::new(), |_| {});
                continue;
            }
            let expected = commit(&mut straight, &TickOptions::new(), |_| {});
            let explore = |sim: &mut Simulation| {
                if dice.u8(..40) == 0 {
                    sim.speculate(|sim| detour(sim, other_moves));
                }
            };
            assert_eq!(commit(&mut winding, &options, explore), expected, "seed {seed}, tick {tick}");
        }
    }
}

#[test]
fn a_rebuild_and_a_replay_have_the_derived_values_of_each_tick() {
    let (mut sim, mut dice) = (game(3), Dice::with_seed(7));
    detour(&mut sim, 1);
    play(&mut sim, &mut dice);
    let recording = sim.record(Vec::new(), Level::Replay).unwrap();
    let mutations = |sim: &Simulation| (sim.mutations::<Placed>().count(), sim.mutations::<Peers>().count());
    let expected = Vec::from_iter((0..40).map(|_| {
        play(&mut sim, &mut dice);
        commit(&mut sim, &TickOptions::new(), |_| {});
        mutations(&sim)
    }));
    let bytes = recording.finish().unwrap();
    for step in [History::rebuild_tick, History::replay_tick] {
        let (mut played, mut history) = (game(3), History::open(Cursor::new(&bytes)).unwrap());
        for &expected in &expected {
            step(&mut history, &mut played).unwrap().unwrap();
            assert_eq!((first_difference(played.state(), 3), mutations(&played)), (None, expected));
        }
    }
}

/// The world is large enough for prefetching, and for waves that take only some of the calls that are ready.
#[test]
fn a_large_world_agrees_with_a_fresh_computation_under_any_budget() {
    const HEROES: usize = 20_000;
    let play = |options: TickOptions| {
        let mut sim = Simulation::builder(schema!(stats, tree)).resource(Difficulty(10)).build().unwrap();
        let heroes = Vec::from_iter((0..HEROES).map(|_| sim.spawn(Base(1))));
        let (mut dice, mut mutated) = (Dice::with_seed(3), Vec::new());
        for changes in [HEROES, 300, HEROES / 4] {
            for _ in 0..changes {
                let [hero, owner] = [(); 2].map(|()| dice.usize(..HEROES));
                sim.emit(heroes[hero], Wear(Some((heroes[owner], dice.i32(0..9)))));
                sim.emit(heroes[hero], Hang(heroes.get(dice.usize(hero + 1..=HEROES)).copied()));
            }
            while sim.tick_with(&options).unwrap().status != TickStatus::Committed {}

            let mut fresh = vec![(1, 1); HEROES + 1];
            for &hero in heroes.iter().rev() {
                sim.get::<Bonus>(hero).inspect(|bonus| fresh[bonus.owner.slot() as usize].0 += bonus.amount);
                let above = sim.get::<Parent>(hero).map_or(0, |parent| fresh[parent.0.slot() as usize].1);
                fresh[hero.slot() as usize].1 += above;
            }
            for &hero in &heroes {
                let kept = (sim.get::<MaxHealth>(hero).unwrap().0, sim.get::<Placed>(hero).unwrap().0);
                assert_eq!(kept, fresh[hero.slot() as usize], "{hero}");
            }
            mutated.extend(sim.mutations::<Placed>().map(|change| change.entity()));
        }
        mutated
    };
    assert!(play(TickOptions::new()) == play(TickOptions::new().work_budget(30_011)));
}
