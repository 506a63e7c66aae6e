//! Ticks of several steps give the same results on any number of threads.

use cascade::{Guardrails, OnFailure, Threads, TickOptions, prelude::*};
use cascade_tests::{Note, blamed, notes, schema};

#[fact]
struct Throw(u32);

#[fact(bag)]
struct Hit(u32);

#[fact(bag)]
struct Mend;

#[output]
struct Neighbour(Entity);

#[output]
#[derive(Debug)]
struct Health(u32);

#[reducer(on = Throw)]
fn throw(throw: &Throw, neighbour: &Neighbour, mut rng: Rng, hit: Emit<Hit>) -> Option<Mend> {
    hit.emit(neighbour.0, Hit(throw.0));
    rng.chance(0.3).then_some(Mend)
}

#[committer(on = Hit)]
fn hurt(health: &mut Health, me: Entity, hit: &Hit, out: Publish<Note>) -> Result<Option<Throw>, &'static str> {
    health.0 = (health.0 * 3 + hit.0) % 4_001;
    out.publish(me, Note(health.0.to_string()));
    if health.0 == 0 { Err("worn out") } else { Ok(hit.0.checked_sub(1).map(Throw)) }
}

#[committer(on = Mend)]
fn mend(health: &mut Health) {
    health.0 += 7;
}

/// All that the host sees of three ticks in a crowd, and how many of them had a failure.
fn play(threads: Option<usize>) -> (Vec<String>, usize) {
    let mut builder = Simulation::builder(schema!(throw, hurt, mend));
    if let Some(count) = threads {
        builder = builder.threads(Threads::new(count).unwrap().eager());
    }
    let (mut sim, mut rng) = (builder.build().unwrap(), fastrand::Rng::with_seed(3));
    let mut crowd = vec![Entity::GLOBAL];
    for _ in 0..1_500 {
        crowd.push(sim.spawn((Neighbour(*rng.choice(&crowd).unwrap()), Health(rng.u32(..4_001)))));
    }
    let (mut seen, mut failed) = (Vec::new(), 0);
    for _ in 0..3 {
        sim.emit_all(crowd.iter().map(|&thrower| (thrower, Throw(rng.u32(..5)))));
        let report = sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();
        assert_eq!(report.steps, 5);
        failed += usize::from(!report.failures.is_empty());
        seen.extend(report.failures.iter().flat_map(blamed));
        seen.extend(notes(&sim).into_iter().map(String::from));
        seen.extend(sim.mutations::<Health>().map(|mutation| format!("{mutation:?}")));
    }
    (seen, failed)
}

#[test]
fn running_values_events_and_blame_do_not_depend_on_threads() {
    let alone = play(None);
    assert!(alone.1 > 0, "no tick had a failure");
    for count in [2, 5] {
        assert!(play(Some(count)) == alone, "{count} threads differ");
    }
}

#[test]
fn a_committer_that_could_emit_and_does_not_adds_no_step() {
    let builder = Simulation::builder(schema!(hurt)).threads(Threads::new(2).unwrap().eager());
    let mut sim = builder.guardrails(Guardrails { steps: 1, ..Guardrails::default() }).build().unwrap();
    let target = sim.spawn(Health(1));
    sim.emit(target, Hit(0));
    assert_eq!(sim.tick().unwrap().steps, 1);
}

#[test]
fn changes_that_pass_the_guardrail_fail_the_tick_on_threads_too() {
    #[reducer(on_change = Health)]
    fn wince(_: &Health) {}

    let errors = [1, 2].map(|count| {
        let builder = Simulation::builder(schema!(mend, wince)).threads(Threads::new(count).unwrap().eager());
        let mut sim = builder.guardrails(Guardrails { facts: 12, ..Guardrails::default() }).build().unwrap();
        let crowd = [(); 8].map(|()| sim.spawn(Health(0)));
        sim.tick().unwrap();
        sim.emit_all(crowd.map(|patient| (patient, Mend)));
        let error = sim.tick().unwrap_err();
        (cascade_tests::tripped(&error), blamed(&error))
    });
    assert_eq!((errors[0].0, &errors[0]), ((cascade::Guardrail::Facts, 12), &errors[1]));
}
