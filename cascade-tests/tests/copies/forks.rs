//! `fork` and `fork_into`.

use std::thread;

use cascade::{
    Admission, Guardrail, Guardrails, OnFailure, Refusal, Relevance, TickOptions, TickStatus,
    history::{History, Level},
    prelude::*,
};
use cascade_tests::{blamed, changes, link, simulation, subjects, tripped};

use crate::game::*;

#[test]
fn a_fork_goes_its_own_way() {
    let (mut sim, [ada, bob]) = duel();
    let mut fork = sim.fork();
    assert_eq!(fork.state_hash(), sim.state_hash());
    fork.emit(ada, Rename(5));
    assert_eq!([hit(&mut fork, bob, 20), hit(&mut sim, bob, 3)], [None, Some(17)]);
    let names = |sim: &Simulation| [0, 1, 5].map(|name| sim.state().index(Unit::BY_NAME).get(&name));
    assert_eq!([names(&fork), names(&sim)], [[None, None, Some(ada)], [Some(ada), Some(bob), None]]);
}

#[test]
fn a_fork_has_the_timers_inputs_reactions_relevance_and_unpublished_spawns() {
    let (mut sim, [ada, bob]) = duel();
    hit(&mut sim, ada, 1);
    let timer = sim.after(2, bob, Hit(5));
    sim.emit(bob, Hit(2));
    let sleeper = sim.spawn((fighter(2), Poison(3)));
    sim.set_relevance(sleeper, Relevance::Dormant);

    let mut fork = sim.fork();
    assert!(sim.cancel(timer));
    assert_eq!((fork.mutations::<Health>().len(), sim.mutations::<Health>().len()), (0, 1));
    fork.tick().unwrap();
    assert_eq!(subjects::<Flinched>(&fork), [ada]);
    assert_eq!(changes(&fork), [(bob, Some(Health(20)), Some(Health(18))), (sleeper, None, Some(Health(20)))]);
    fork.tick().unwrap();
    assert_eq!(health(&fork, bob), Some(13));
}

#[test]
fn each_copy_resumes_a_waiting_stack_by_itself() {
    let (mut sim, [ada, _]) = duel_in(with_waits());
    sim.emit(ada, Feint);
    sim.tick().unwrap();
    let answer = |sim: &mut Simulation| {
        sim.emit(ada, Roll);
        sim.tick().map(|_| (health(sim, ada), sim.waiting().count())).unwrap()
    };
    assert_eq!([answer(&mut sim.fork()), sim.speculate(answer)], [(Some(17), 0); 2]);
    assert_eq!((sim.waiting().count(), answer(&mut sim)), (1, (Some(17), 0)));
}

#[test]
fn a_fork_admits_the_backlog_in_the_same_order() {
    let (mut sim, [ada, bob]) = duel();
    let one = TickOptions::new().input_budget(1, Admission::PriorityFirst);
    sim.emit_all([(ada, Hit(1)), (bob, Hit(2))]);
    assert_eq!(sim.tick_with(&one).unwrap().backlog, 1);
    sim.emit(bob, Hit(3));
    let mut fork = sim.fork();
    let healths = [(); 2].map(|()| fork.tick_with(&one).map(|_| health(&fork, bob)).unwrap());
    assert_eq!(healths, [Some(18), Some(15)]);
}

#[test]
fn a_fork_of_a_suspended_tick_starts_it_again_wherever_it_stopped() {
    let (mut sim, [ada, bob]) = duel();
    sim.after(1, ada, Hit(4));
    sim.emit_all([(ada, Echo(2)), (ada, Echo(2)), (bob, Echo(4))]);
    sim.emit(bob, Summon(2));
    sim.emit(bob, Hit(7));
    let (mut forks, mut expected) = (Vec::new(), sim.fork());
    while sim.tick_with(&TickOptions::new().work_budget(1)).unwrap().status == TickStatus::Suspended {
        forks.push(sim.fork());
    }
    let report = format!("{:?}", expected.tick());
    assert!(forks.len() > 10 && health(&sim, ada) == Some(15));
    for mut fork in forks {
        assert!(!fork.is_suspended());
        assert_eq!((format!("{:?}", fork.tick()), fork.state_hash()), (report.clone(), sim.state_hash()));
    }
}

#[test]
fn a_fork_of_a_failed_tick_retries_without_what_was_blamed() {
    let (mut sim, [ada, bob]) = duel();
    sim.overwrite(ada, Poison(FATAL));
    sim.emit(bob, Hit(1));
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["fester"]);
    sim.emit(bob, Hit(2));
    sim.set_relevance(ada, Relevance::Dormant);

    let mut fork = sim.fork();
    let healths = [(); 2].map(|()| fork.tick().map(|_| health(&fork, bob)).unwrap());
    assert_eq!(healths, [Some(19), Some(17)]);
}

#[test]
fn a_fork_has_the_guardrails_and_tracing_and_nothing_that_the_host_attached() {
    let limits = Guardrails { steps: 1, ..Guardrails::default() };
    let (mut sim, [ada, _]) = duel_in(builder().guardrails(limits).tracing(true).middleware(|_, _| {}));
    let (view, snapshot) = (sim.subscribe::<Bag>(), sim.snapshot().unwrap());
    let recording = sim.record(Vec::new(), Level::Replay).unwrap();

    let mut fork = sim.fork();
    assert_eq!(fork.restore(&snapshot), Err(Refusal::StaleSnapshot));
    fork.emit(ada, Loot);
    fork.emit(ada, Hit(1));
    assert_eq!(tripped(&fork.tick().unwrap_err()), (Guardrail::Steps, 1));
    fork.tick().unwrap();
    assert!(fork.why::<Bag>(ada).is_ok() && view.read().is_empty());
    assert_eq!(History::open(&recording.finish().unwrap()[..]).unwrap().count(), 0);
}

#[test]
fn forking_into_a_simulation_ends_all_that_it_had() {
    let (mut sim, [ada, _]) = duel_in(builder().tracing(true).middleware(|_, _| {}));
    let mut earlier = sim.fork();
    let (view, snapshot) = (sim.subscribe::<Health>(), sim.snapshot().unwrap());
    let recording = sim.record(Vec::new(), Level::Replay).unwrap();
    sim.overwrite(ada, Health(5));
    sim.tick().unwrap();
    sim.overwrite(ada, Health(500));
    view.read();

    earlier.fork_into(&mut sim);
    assert_eq!(sim.state_hash(), earlier.state_hash());
    assert!(sim.all_mutations().next().is_none() && sim.why::<Health>(ada).is_err());
    assert_eq!(sim.restore(&snapshot), Err(Refusal::StaleSnapshot));
    assert_eq!(hit(&mut sim, ada, 1), Some(19));
    assert!(view.read().is_empty());
    assert_eq!(History::open(&recording.finish().unwrap()[..]).unwrap().count(), 1);
}

#[test]
fn a_simulation_of_another_game_can_be_forked_into() {
    let ((mut sim, [ada, _]), mut other) = (duel(), simulation!(Poison));
    other.spawn(Poison(1));
    sim.fork_into(&mut other);
    assert_eq!(other.state_hash(), sim.state_hash());
    assert_eq!(hit(&mut other, ada, 1), Some(19));
}

#[test]
fn worlds_of_very_different_sizes_fork_into_each_other() {
    let (mut small, _) = duel();
    let mut large = small.fork();
    for name in 2..40_000 {
        let entity = large.spawn((name % 5_000 == 0).then(|| fighter(name)));
        large.set_relevance(entity, if name % 10_000 == 0 { Relevance::Dormant } else { Relevance::default() });
    }
    let mut reused = small.fork();
    for _ in 0..2 {
        for source in [&mut large, &mut small] {
            source.fork_into(&mut reused);
            let [ours, theirs] = [&mut reused, source].map(|sim| {
                let units = Vec::from_iter(sim.state().query::<Entity>().with::<Bag>().iter());
                units.iter().for_each(|&unit| sim.overwrite(unit, Poison(1)));
                sim.tick().unwrap();
                (units, changes::<Health>(sim))
            });
            assert!(ours == theirs && ours.1.len() >= 2);
        }
    }
}

#[cascade::feature]
mod healing {
    use super::*;

    #[committer(on = Loot)]
    fn heal(health: &mut Health) {
        health.0 += 1;
    }
}

#[test]
fn a_fork_outlives_an_original_that_was_linked_at_start_up() {
    let mut sim = Simulation::new(link(&[cascade::feature_of!(healing)]).unwrap());
    let ada = sim.spawn(Health(1));
    let mut fork = sim.fork();
    drop(sim);
    fork.emit(ada, Loot);
    fork.tick().unwrap();
    assert_eq!(health(&fork, ada), Some(2));
}

#[test]
fn forks_search_on_several_threads() {
    fn search(sim: &mut Simulation, target: Entity, depth: u32) -> u32 {
        let play = |power| sim.speculate(|sim| hit(sim, target, power).map_or(1, |_| search(sim, target, depth - 1)));
        if depth == 0 { 0 } else { [1, 2, 3, 4, 5, 8, 9, 10].map(play).iter().sum() }
    }
    let (mut sim, [_, bob]) = duel();
    let threads = [(); 3].map(|()| sim.fork()).map(|mut fork| thread::spawn(move || search(&mut fork, bob, 3)));
    // Up to three of those hits can reach 20 in 128 ways.
    assert_eq!((search(&mut sim, bob, 3), threads.map(|thread| thread.join().unwrap())), (128, [128; 3]));
}

#[test]
fn a_fork_of_a_paused_search_loses_no_spawn_or_stack_that_it_has_taken_back() {
    #[fact(set)]
    struct Ask;
    #[fact(set)]
    struct Reply;
    #[fact(bag)]
    struct Spend(i32);
    #[output]
    struct Purse(i32);

    #[reducer(on = Ask)]
    fn ask(me: Entity, reply: Wait<Reply>, then: Then<Spend>) {
        reply.on(me);
        then.emit(me, Spend(9));
    }

    #[committer(on = Spend)]
    fn spend(purse: &mut Purse, spend: &Spend) {
        purse.0 -= spend.0;
    }

    #[invariant]
    fn is_solvent(purse: &Purse) -> bool {
        purse.0 >= 0
    }

    /// Calls `tick_with`, notes what that has blamed, and tells whether it has committed.
    fn call(sim: &mut Simulation, options: &TickOptions, blamed: &mut Vec<String>) -> bool {
        let (errors, has_committed) = match sim.tick_with(options) {
            Ok(report) => (report.failures, report.status == TickStatus::Committed),
            Err(error) => (vec![error], false),
        };
        blamed.extend(errors.iter().flat_map(TickError::blamed).map(|blamed| format!("{blamed:?}")));
        blamed.sort();
        has_committed
    }

    let start = || {
        let mut sim = cascade_tests::simulation!(ask, spend, is_solvent);
        let [asker, spender] = [(); 2].map(|()| sim.spawn(Purse(5)));
        sim.emit(asker, Ask);
        sim.tick().unwrap();
        sim.spawn(Purse(-1));
        sim.emit(asker, Reply);
        sim.emit_all([1, 7, 2].map(|amount| (spender, Spend(amount))));
        sim
    };
    let finish = |mut sim: Simulation, mut blamed: Vec<String>| {
        while !call(&mut sim, &TickOptions::new(), &mut blamed) {}
        (sim.state_hash().unwrap(), blamed)
    };
    let expected = finish(start(), Vec::new());
    assert_eq!(expected.1.len(), 4, "the spawn, the reply, its stack and one `Spend`");
    for on_failure in [OnFailure::Return, OnFailure::Isolate] {
        let (mut sim, mut blamed) = (start(), Vec::new());
        while !call(&mut sim, &TickOptions::new().work_budget(1).on_failure(on_failure), &mut blamed) {
            assert_eq!(finish(sim.fork(), blamed.clone()), expected);
        }
        assert_eq!((sim.state_hash().unwrap(), blamed), expected);
    }
}
