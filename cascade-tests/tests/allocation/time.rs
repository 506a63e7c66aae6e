//! Timers, invariants, random streams, the hierarchy, the hash and snapshots allocate nothing once warm.

use std::hint::black_box;

use cascade::{
    Admission, Builder, Relevance, TickOptions,
    hierarchy::{self, Parent, Reparent},
    prelude::*,
};
use cascade_tests::{schema, simulation};

use crate::{
    counter::{allocations, growth},
    warm::assert_settles,
};

#[fact]
struct Shoot(u8);

#[fact]
struct Fade;

#[fact]
struct Armed(Timer<Shoot>, u32);

#[output]
struct Gun {
    alarm: Option<Timer<Shoot>>,
    heat: u32,
}

#[cascade::feature]
mod guns {
    use super::*;

    #[reducer(on = Shoot)]
    fn shoot(me: Entity, mut rng: Rng, bullets: Spawn<Parent>, later: Later<Fade>) {
        later.after(3, bullets.spawn(Parent(me)), Fade);
        black_box(rng.below(6));
    }

    #[reducer(on = Fade)]
    fn fade() -> Destroy {
        Destroy
    }

    /// Puts the alarm off in each tick, so that it never fires.
    #[reducer(each_tick)]
    fn snooze(me: Entity, gun: &Gun, mut rng: Rng, later: Later<Shoot>) -> Armed {
        gun.alarm.into_iter().for_each(|alarm| later.cancel(alarm));
        Armed(later.after(1_000, me, Shoot(0)), rng.below(3))
    }

    #[committer]
    fn arm(gun: &Gun, armed: &Armed) -> Gun {
        Gun { alarm: Some(armed.0), heat: gun.heat + armed.1 }
    }

    #[invariant]
    fn never_cools(gun: &Gun, previous: Previous<Gun>) -> bool {
        previous.get().is_none_or(|previous| previous.heat <= gun.heat)
    }
}

fn battery() -> Builder {
    Simulation::builder(schema!(guns, hierarchy))
}

/// Gives a closure that runs one busy frame.
fn frames(builder: Builder) -> impl FnMut(fn(&mut Simulation)) -> u64 {
    let mut sim = builder.build().unwrap();
    let mounts = [(); 2].map(|()| sim.spawn(()));
    let guns = Vec::from_iter((0..100).map(|_| sim.spawn(Gun { alarm: None, heat: 0 })));
    move |then| {
        let mount = mounts[sim.tick_number() as usize % 2];
        for &gun in &guns {
            sim.emit(gun, Reparent(Some(mount)));
            sim.emit(gun, Shoot(1));
            sim.after(2, gun, Shoot(2));
        }
        let mutations = sim.tick().unwrap().mutations;
        then(&mut sim);
        mutations
    }
}

fn hash(sim: &mut Simulation) {
    black_box(sim.state_hash().unwrap());
}

#[test]
fn timers_invariants_random_streams_and_the_hierarchy() {
    let mut frame = frames(battery());
    assert_settles(|| frame(|_| {}));
}

#[test]
fn the_same_with_the_hash() {
    let mut frame = frames(battery());
    assert_settles(|| frame(hash));
}

#[test]
fn the_same_with_the_hash_of_queued_inputs() {
    let mut frame = frames(battery());
    assert_settles(|| {
        frame(|sim| {
            sim.emit(Entity::GLOBAL, Shoot(3));
            hash(sim);
        })
    });
}

#[test]
fn the_same_with_middleware() {
    let mut frame = frames(battery().middleware(|input, next| next.pass(input)));
    assert_settles(|| frame(|_| {}));
}

#[test]
fn snapshots_that_are_dropped_hold_no_more_as_ticks_pass() {
    let mut frame = frames(battery());
    let mut run = |ticks| (0..ticks).for_each(|_| _ = frame(|sim| drop(sim.snapshot().unwrap())));
    run(50);
    assert_eq!(growth(|| run(100)), 0);
}

#[test]
fn budgets_for_timers_and_calls_allocate_nothing_once_warm() {
    #[fact(bag)]
    struct Doze;

    #[reducer(on = Doze)]
    fn again(me: Entity, later: Later<Doze>) {
        later.after(1, me, Doze);
    }

    #[committer(on = Doze)]
    fn doze(relevance: &mut Relevance) {
        *relevance = if *relevance == Relevance::Dormant { Relevance::Hidden(1) } else { Relevance::Dormant };
    }

    #[reducer(each_tick)]
    fn think() {}

    let mut sim = simulation!(again, doze, think);
    for _ in 0..100 {
        let entity = sim.spawn(Relevance::Hidden(1));
        sim.after(1, entity, Doze);
    }
    let options = TickOptions::new().timer_budget(10, Admission::Fifo).each_tick_budget(10, Admission::RelevantFirst);
    let mut round = || (0..60).for_each(|_| assert_eq!(sim.tick_with(&options).unwrap().accepted, 10));
    round();
    assert_eq!(allocations(round), 0);
}
