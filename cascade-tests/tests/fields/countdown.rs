//! The nth call panics, for every n. A tick then commits on its next try, and a call of the host's changes nothing.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cascade::{OnFailure, SaveFormat, TickOptions, TickStatus, prelude::*};

use crate::{
    fragile::{Fragile, METHODS, Trap, assert_each_was_dropped_once, unharmed, with_trap},
    game::*,
    rig::{Rig, WATCHERS, Watcher, bundle},
};

/// Makes a call of the host's, and makes it again if it panics.
fn insist<R>(rig: &mut Rig, call: impl Fn(&mut Simulation) -> R) -> R {
    let before = unharmed(|| rig.sim.fork().state_hash());
    catch_unwind(AssertUnwindSafe(|| call(&mut rig.sim))).unwrap_or_else(|payload| {
        assert_eq!(payload.downcast_ref(), Some(&"it broke"));
        assert_eq!(rig.sim.fork().state_hash(), before);
        call(&mut rig.sim)
    })
}

/// Checks that `play` ends the same, whichever call panics.
fn check(watchers: &[&[Watcher]], play: fn(&mut Rig)) {
    for watchers in watchers {
        let mut twin = Rig::new(watchers);
        play(&mut twin);
        let (expected, mut panics) = (twin.finish(), 0);
        for method in METHODS {
            for calls in 0.. {
                let mut rig = Rig::new(watchers);
                let has_sprung = with_trap(Trap::Countdown(method, calls), || play(&mut rig)).1;
                assert_eq!(rig.finish(), expected, "{:?}", (watchers, method, calls));
                assert_each_was_dropped_once((watchers, method, calls));
                if !has_sprung {
                    break;
                }
                panics += 1;
            }
        }
        assert!(panics > 20, "{panics} panics with {watchers:?}");
    }
}

fn emit_everything(sim: &mut Simulation, [first, second, third]: [Entity; 3]) {
    use Put::*;
    let puts = [Plain(11), Team(2), Name(2), Spot(12), Reacted(13), Watched(14), Twice(15), Event(16), Timer(17)];
    sim.emit_all(puts.map(|put| (first, put)));
    sim.emit_all([Name(1), Spot(3), Edited(18), Stack(19), Newborn(20)].map(|put| (second, put)));
    sim.emit_all([(second, Ring(Fragile::new(21)))]);
    sim.emit(third, Timer(22));
}

fn three_ticks(sim: &mut Simulation, entities @ [first, second, third]: [Entity; 3], options: &TickOptions) {
    let commit = |sim: &mut Simulation| while sim.tick_with(options).unwrap().status != TickStatus::Committed {};
    emit_everything(sim, entities);
    commit(sim);
    sim.emit(first, Put::Plain(1));
    sim.emit(second, Answer);
    sim.overwrite(second, Name(Fragile::new(23)));
    sim.destroy(third);
    commit(sim);
    commit(sim);
}

#[test]
fn in_ticks() {
    check(&WATCHERS, |rig| three_ticks(&mut rig.sim, rig.entities, &TickOptions::new()));
}

#[test]
fn in_ticks_that_are_suspended() {
    check(&WATCHERS[..2], |rig| three_ticks(&mut rig.sim, rig.entities, &TickOptions::new().work_budget(12)));
}

#[test]
fn in_a_speculation() {
    check(&[WATCHERS[0], WATCHERS[6]], |rig| {
        let (entities, mut fork) = (rig.entities, unharmed(|| rig.sim.fork()));
        let play = |sim: &mut Simulation| {
            three_ticks(sim, entities, &TickOptions::new());
            unharmed(|| sim.state_hash().unwrap())
        };
        assert_eq!(insist(rig, |sim| sim.speculate(play)), unharmed(|| play(&mut fork)));
    });
}

/// The search cannot tell a panic that comes once from one that would come again, so it may blame one more input.
#[test]
fn in_a_tick_that_fails_for_another_reason() {
    let play = |left_out: &[String], trap: Trap| {
        let mut rig = Rig::new(WATCHERS[6]);
        let ([first, second, third], keeps) = (rig.entities, |text: &str| left_out.iter().all(|it| it != text));
        let puts = [(first, Put::Team(5)), (second, Put::Twice(6)), (second, Put::Spot(7))];
        rig.sim.emit_all(puts.into_iter().filter(|(_, put)| keeps(&format!("{put:?}"))));
        rig.sim.emit_all(keeps("Ring(8)").then(|| (third, Ring(Fragile::new(8)))));
        let claims = [9, 10].into_iter().filter(|number| keeps(&format!("Claim({number})")));
        rig.sim.emit_all(claims.map(|number| (third, Claim(Fragile::new(number)))));
        let options = TickOptions::new().on_failure(OnFailure::Isolate);
        let (report, has_sprung) = with_trap(trap, || rig.sim.tick_with(&options).unwrap());
        (Vec::from_iter(report.failures.iter().flat_map(cascade_tests::blamed)), rig.finish(), has_sprung)
    };
    for method in METHODS {
        for calls in 0.. {
            let (blamed, seen, has_sprung) = play(&[], Trap::Countdown(method, calls));
            assert!(blamed.len() <= 2 && blamed.iter().any(|it| it.starts_with("Claim")), "{blamed:?}");
            assert_eq!(play(&blamed, Trap::Poison(method)), (Vec::new(), seen, false));
            assert_each_was_dropped_once((method, calls));
            if !has_sprung {
                assert!(calls > 0 && blamed == ["Claim(10)"]);
                break;
            }
        }
    }
}

#[test]
fn between_ticks() {
    check(&[WATCHERS[0], WATCHERS[4], WATCHERS[6]], |rig| {
        let [first, second, _] = rig.entities;
        let newborn = insist(rig, |sim| sim.spawn(bundle(4)));
        let timer = insist(rig, |sim| sim.after(3, first, Ring(Fragile::new(5))));
        rig.sim.emit(second, Ring(Fragile::new(6)));
        insist(rig, |sim| sim.state_hash().unwrap());
        let snapshot = insist(rig, |sim| sim.snapshot().unwrap());
        assert!(insist(rig, |sim| sim.cancel(timer)));
        unharmed(|| {
            rig.sim.emit_all([(first, Put::Name(7)), (first, Put::Spot(8)), (second, Put::Plain(9))]);
            rig.sim.tick().unwrap();
            rig.sim.destroy(newborn);
            rig.sim.destroy(second);
            rig.sim.tick().unwrap();
        });
        insist(rig, |sim| sim.restore(&snapshot).unwrap());
    });
}

#[test]
fn in_a_load() {
    check(&[&[Watcher::Subscription, Watcher::Recording]], |rig| {
        let entities = rig.entities;
        let save = unharmed(|| {
            let mut fork = rig.sim.fork();
            three_ticks(&mut fork, entities, &TickOptions::new());
            fork.emit(entities[0], Ring(Fragile::new(5)));
            fork.save(SaveFormat::Binary).unwrap()
        });
        insist(rig, |sim| sim.load(&save).unwrap());
    });
}
