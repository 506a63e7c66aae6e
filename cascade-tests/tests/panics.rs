//! A call that is refused panics at the host's line. This is a program of its own, since it sets the panic hook.

use std::{
    mem,
    panic::{self, AssertUnwindSafe},
    sync::mpsc,
};

use cascade::{
    Guardrails, Relevance, TickOptions,
    prelude::*,
    remote::{Protocol, Replica},
};

#[fact]
struct Small;

#[fact]
struct Large([u64; 8]);

#[output]
struct Gold(u32);

#[event]
struct Thud;

#[committer]
fn mint(_: &Small, amount: Res<u32>) -> Gold {
    Gold(*amount)
}

#[derived]
fn in_sight() -> Relevance {
    Relevance::Visible(1)
}

#[reducer(each_tick)]
fn idle() {}

#[cascade::schema(in_sight, idle)]
struct Deriving;

#[cascade::schema(mint)]
struct Needy;

#[cascade::schema(Destroy)]
struct Empty;

type Call<'a> = &'a dyn Fn(&mut Simulation);

fn suspended() -> Simulation {
    let mut sim = Simulation::new(Deriving);
    (0..100).for_each(|_| _ = sim.spawn(()));
    sim.tick_with(&TickOptions::new().work_budget(1)).unwrap();
    sim
}

fn traced() -> Simulation {
    Simulation::builder(Empty).tracing(true).build().unwrap()
}

fn replica() -> Replica {
    Replica::new(&Protocol::builder(Empty).build().unwrap())
}

#[test]
fn each_refusal_is_reported_where_the_host_calls() {
    let timer = Simulation::builder(Needy).resource(1_u32).build().unwrap().after(1, Entity::GLOBAL, Small);
    let calls: [(u32, Call<'_>); _] = [
        (line!(), &|_| _ = Simulation::new(Needy)),
        (line!(), &|sim| _ = sim.spawn(Gold(0))),
        (line!(), &|sim| sim.emit(Entity::GLOBAL, Small)),
        (line!(), &|sim| sim.emit(Entity::GLOBAL, Large([0; 8]))),
        (line!(), &|sim| sim.emit_all([(Entity::GLOBAL, Small)])),
        (line!(), &|sim| (0..2).for_each(|_| sim.destroy(Entity::GLOBAL))),
        (line!(), &|sim| _ = sim.after(1, Entity::GLOBAL, Small)),
        (line!(), &|sim| _ = sim.cancel(timer)),
        (line!(), &|sim| _ = sim.due(timer)),
        (line!(), &|sim| sim.overwrite(Entity::GLOBAL, Gold(0))),
        (line!(), &|_| Simulation::new(Deriving).set_relevance(Entity::GLOBAL, Relevance::Dormant)),
        (line!(), &|_| suspended().reseed(1)),
        (line!(), &|sim| _ = sim.resource_mut::<u32>()),
        (line!(), &|sim| _ = sim.resource_make_mut::<u32>()),
        (line!(), &|sim| sim.set_resource(1_u32)),
        (line!(), &|sim| _ = sim.speculate(|sim| mem::replace(sim, Simulation::new(Empty)))),
        (line!(), &|sim| _ = sim.facts::<Destroy>()),
        (line!(), &|_| _ = traced().facts::<Small>()),
        (line!(), &|sim| _ = sim.mutations::<Gold>()),
        (line!(), &|sim| _ = sim.events::<Thud>()),
        (line!(), &|sim| _ = sim.subscribe::<Gold>()),
        (line!(), &|sim| _ = sim.subscribe_from_state::<Gold>()),
        (line!(), &|sim| _ = sim.subscribe_events::<Thud>()),
        (line!(), &|_| _ = replica().mutations::<Gold>()),
        (line!(), &|_| _ = replica().subscribe::<Gold>()),
        (line!(), &|_| _ = replica().subscribe_from_state::<Gold>()),
        (line!(), &|_| _ = replica().subscribe_events::<Thud>()),
    ];
    let (sender, places) = mpsc::channel();
    panic::set_hook(Box::new(move |info| _ = sender.send(info.location().map(|at| (at.file().to_owned(), at.line())))));
    for (_, call) in calls {
        let one_input = Guardrails { queued_inputs: 1, ..Guardrails::default() };
        let mut sim = Simulation::builder(Empty).guardrails(one_input).build().unwrap();
        _ = panic::catch_unwind(AssertUnwindSafe(|| call(&mut sim)));
    }
    drop(panic::take_hook());
    assert_eq!(Vec::from_iter(places), calls.map(|(line, _)| Some((file!().to_owned(), line))));
}
