//! `speculate`.

use std::{
    mem,
    panic::{self, AssertUnwindSafe},
    sync::mpsc,
};

use cascade::{
    Refusal, SaveFormat, TickOptions, TickStatus,
    history::{History, Level},
    prelude::*,
};
use cascade_tests::{assert_mentions, changes, subjects};

use crate::game::*;

#[test]
fn it_returns_what_it_found_and_nests() {
    let (mut sim, [_, bob]) = duel();
    let hash = sim.state_hash();
    let found = sim.speculate(|sim| {
        hit(sim, bob, 5);
        let deeper = [3, 15].map(|power| sim.speculate(|sim| hit(sim, bob, power)));
        (deeper, changes::<Health>(sim), hit(sim, bob, 1))
    });
    assert_eq!(found, ([Some(12), None], vec![(bob, Some(Health(20)), Some(Health(15)))], Some(14)));
    assert_eq!((health(&sim, bob), sim.state_hash()), (Some(20), hash));
}

#[test]
fn the_last_tick_subscriptions_middleware_and_a_recording_never_learn_of_it() {
    let (sender, inputs) = mpsc::channel();
    let (mut sim, [ada, bob]) = duel_in(builder().tracing(true).middleware(move |input, next| {
        sender.send(input.entity()).unwrap();
        next.pass(input);
    }));
    let recording = sim.record(Vec::new(), Level::Replay).unwrap();
    sim.emit(ada, Roll);
    hit(&mut sim, ada, 1);
    let (healths, flinches) = (sim.subscribe::<Health>(), sim.subscribe_events::<Flinched>());
    let why = sim.why::<Health>(ada).unwrap().to_string();

    sim.speculate(|sim| {
        sim.spawn(fighter(2));
        assert_eq!(hit(sim, bob, 20), None);
        assert!(subjects::<Flinched>(sim) == [ada] && sim.why::<Health>(bob).is_ok());
    });
    assert_eq!(changes(&sim), [(ada, Some(Health(20)), Some(Health(19)))]);
    assert_eq!((subjects::<Rolled>(&sim), sim.destroyed()), (vec![ada], &[][..]));
    assert_eq!(sim.why::<Health>(ada).unwrap().to_string(), why);
    assert!(healths.read().is_empty() && flinches.read().is_empty() && inputs.try_iter().eq([ada, ada]));

    hit(&mut sim, ada, 1);
    assert_eq!((healths.read().len(), flinches.read().len()), (1, 1));
    let mut replayed = builder().build().unwrap();
    History::open(&recording.finish().unwrap()[..]).unwrap().replay(&mut replayed).unwrap();
    assert_eq!(replayed.state_hash(), sim.state_hash());
}

#[test]
fn what_is_attached_inside_ends_with_it() {
    let (mut sim, [ada, _]) = duel();
    let (view, recording) = sim.speculate(|sim| {
        let attached = (sim.subscribe::<Health>(), sim.record(Vec::new(), Level::Replay).unwrap());
        sim.set_tracing(true);
        hit(sim, ada, 1);
        attached
    });
    assert!(!sim.is_tracing() && !sim.speculate(|sim| sim.is_tracing()));
    sim.speculate(|sim| hit(sim, ada, 2));
    hit(&mut sim, ada, 3);
    assert!(view.read().into_iter().map(Mutation::into_values).eq([(Some(Health(20)), Some(Health(19)))]));
    assert_eq!(History::open(&recording.finish().unwrap()[..]).unwrap().count(), 1);
}

#[test]
fn snapshots_work_on_their_own_side_of_it() {
    let (mut sim, [ada, _]) = duel();
    let outer = sim.snapshot().unwrap();
    hit(&mut sim, ada, 1);
    let inner = sim.speculate(|sim| {
        assert_eq!(sim.restore(&outer), Err(Refusal::StaleSnapshot));
        hit(sim, ada, 2);
        drop(sim.snapshot());
        let inner = sim.snapshot().unwrap();
        hit(sim, ada, 4);
        sim.restore(&inner).unwrap();
        assert_eq!(hit(sim, ada, 8), Some(9));
        inner
    });
    assert_eq!((sim.restore(&inner), health(&sim, ada)), (Err(Refusal::StaleSnapshot), Some(19)));
    assert_eq!(sim.speculate(|sim| sim.restore(&inner)), Err(Refusal::StaleSnapshot));
    sim.restore(&outer).unwrap();
    assert_eq!(health(&sim, ada), Some(20));
}

#[test]
fn a_panic_puts_everything_back_and_goes_on() {
    let (mut sim, [ada, bob]) = duel();
    sim.emit(ada, Hit(1));
    let hash = sim.state_hash();
    let ended = panic::catch_unwind(AssertUnwindSafe(|| {
        sim.speculate(|sim| {
            hit(sim, bob, 20);
            sim.speculate(|sim| {
                sim.emit(ada, Jam);
                sim.tick().unwrap();
            });
        });
    }));
    assert_mentions(ended.unwrap_err().downcast_ref::<String>().unwrap(), &["jammed"]);
    assert_eq!(sim.state_hash(), hash);
    assert_eq!(sim.speculate(|sim| hit(sim, ada, 2)), Some(17));
}

#[test]
fn a_suspended_tick_goes_on_where_it_stopped() {
    let [(mut plain, [ada, bob]), (mut sim, _)] = [duel(), duel()];
    let slice = TickOptions::new().work_budget(1);
    for sim in [&mut plain, &mut sim] {
        sim.emit(ada, Summon(2));
        sim.emit_all([(ada, Hit(3)), (bob, Hit(20))]);
    }
    while plain.tick_with(&slice).unwrap().status == TickStatus::Suspended {
        assert_eq!(sim.tick_with(&slice).unwrap().status, TickStatus::Suspended);
        assert_eq!(sim.speculate(|sim| [hit(sim, ada, 1), hit(sim, ada, 1)]), [Some(17), Some(15)]);
    }
    assert_eq!(sim.tick_with(&slice).unwrap().status, TickStatus::Committed);
    assert_eq!(sim.state_hash(), plain.state_hash());
}

#[test]
fn the_world_comes_back_however_the_closure_replaces_it() {
    let (mut sim, [ada, _]) = duel();
    let (save, earlier) = (sim.save(SaveFormat::Binary).unwrap(), sim.fork());
    hit(&mut sim, ada, 10);
    let hash = sim.state_hash();
    let replacements: [&dyn Fn(&mut Simulation); 3] =
        [&|sim| sim.load(&save).unwrap(), &|sim| earlier.fork_into(sim), &|sim| *sim = earlier.fork()];
    for replace in replacements {
        let replace_and_hit = |sim: &mut Simulation| {
            hit(sim, ada, 1);
            sim.set_resource(Bonus(0));
            replace(sim);
            hit(sim, ada, 2)
        };
        let healths = sim.speculate(|sim| [sim.speculate(replace_and_hit), health(sim, ada), replace_and_hit(sim)]);
        assert_eq!((healths, sim.state_hash()), ([Some(18), Some(10), Some(18)], hash.clone()));
    }
}

#[test]
#[should_panic = "keep a `fork` instead"]
fn keeping_its_simulation_is_a_panic() {
    let (mut sim, _) = duel();
    let mut kept = sim.fork();
    sim.speculate(|sim| mem::swap(sim, &mut kept));
}

#[test]
fn a_fork_of_it_outlives_it() {
    let (mut sim, [ada, _]) = duel();
    let mut kept = sim.speculate(|sim| hit(sim, ada, 5).map(|_| sim.fork())).unwrap();
    assert_eq!([hit(&mut kept, ada, 1), hit(&mut sim, ada, 1)], [Some(14), Some(19)]);
}
