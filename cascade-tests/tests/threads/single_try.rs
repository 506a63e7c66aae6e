//! A tick that fails on threads is tried again without them, which hides the failure from all but a count of calls.

use std::{
    hint::black_box,
    sync::atomic::{AtomicU32, Ordering::Relaxed},
};

use cascade::{Threads, prelude::*};

#[derive(Default)]
struct Calls(AtomicU32);

#[fact(set)]
struct Go;

#[test]
fn rules_of_two_components_may_each_return_what_they_emit() {
    #[fact]
    struct Run;
    #[fact]
    struct Ready;
    #[fact(bag)]
    struct Deep(u8);
    #[fact(bag)]
    struct Shallow(u64);

    #[reducer(on = Go)]
    fn prepare(calls: Res<Calls>) -> Ready {
        calls.0.fetch_add(1, Relaxed);
        Ready
    }
    #[reducer(on = Ready)]
    fn deep(me: Entity, deep: Emit<Deep>) -> Deep {
        deep.emit(me, Deep(1));
        Deep(2)
    }
    #[reducer(on = Run)]
    fn shallow(me: Entity, shallow: Emit<Shallow>) -> Shallow {
        shallow.emit(me, Shallow(1));
        Shallow(2)
    }
    #[cascade::schema(prepare, deep, shallow)]
    struct Game;

    let mut sim =
        Simulation::builder(Game).resource(Calls::default()).threads(Threads::new(2).unwrap()).build().unwrap();
    sim.emit(Entity::GLOBAL, Go);
    sim.emit(Entity::GLOBAL, Run);
    assert_eq!(sim.tick().unwrap().accepted, 7);
    assert_eq!(sim.resource::<Calls>().unwrap().0.load(Relaxed), 1);
}

#[test]
fn a_costly_committer_may_wait_while_one_with_on_begins() {
    #[output]
    struct Aim(u64);
    #[output]
    struct Bullets(u32);

    #[reducer(on = Go)]
    fn count(calls: Res<Calls>) {
        calls.0.fetch_add(1, Relaxed);
    }
    #[committer]
    fn aim(aim: &Aim, _: &Go) -> Aim {
        Aim((0..100).fold(aim.0, |sum, number| black_box(sum + number)))
    }
    #[committer(on = Go)]
    fn reload(bullets: &mut Bullets) {
        bullets.0 += 1;
    }
    #[cascade::schema(count, aim, reload)]
    struct Game;

    let mut sim =
        Simulation::builder(Game).resource(Calls::default()).threads(Threads::new(2).unwrap()).build().unwrap();
    let hero = sim.spawn((Aim(0), Bullets(0)));
    for _ in 0..200 {
        sim.emit(hero, Go);
        sim.tick().unwrap();
    }
    assert_eq!((sim.get::<Bullets>(hero).unwrap().0, sim.resource::<Calls>().unwrap().0.load(Relaxed)), (200, 200));
}
