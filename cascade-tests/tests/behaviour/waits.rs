//! A `Wait` keeps the rest of a stack until its answer comes.

use cascade::{Blamed, prelude::*};
use cascade_tests::{Note, notes, simulation};

use crate::then::{Say, say, speak};

#[fact(bag)]
struct Ask {
    of: Entity,
    after: &'static str,
}

/// Whether it is valid.
#[fact(bag)]
struct Answer(bool);

#[reducer(on = Ask)]
fn ask(ask: &Ask, next: Then<Say>, answer: Wait<Answer>) {
    next.emit(Entity::GLOBAL, say("asked"));
    answer.on(ask.of);
    next.emit(Entity::GLOBAL, say(ask.after));
}

#[veto(Answer)]
fn refuse(me: Entity, answer: &Answer, state: State) -> bool {
    !answer.0 || !state.is_waiting(me)
}

#[reducer(on = Answer)]
fn thank(me: Entity, next: Then<Say>) {
    next.emit(me, Say("thanks", vec![say("again")]));
}

/// A player on whom a stack waits for each of `afters`.
fn asked(afters: &[&'static str]) -> (Simulation, Entity) {
    let mut sim = simulation!(speak, ask, refuse, thank);
    let player = sim.spawn(());
    sim.emit_all(afters.iter().map(|&after| (Entity::GLOBAL, Ask { of: player, after })));
    assert_eq!(sim.tick().unwrap().mutations, 0);
    assert_eq!(notes(&sim), vec!["asked"; afters.len()]);
    (sim, player)
}

#[test]
fn an_answer_resumes_the_oldest_stack_after_all_that_it_causes() {
    let (mut sim, player) = asked(&["first", "second"]);
    let stack = sim.waiting().next().unwrap();
    assert!(stack.waits_for::<Answer>() && stack.entity() == player && sim.state().is_waiting(player));
    assert!(stack.facts().map(|fact| fact.get()).eq([Some(&say("first"))]));

    for (after, left) in [("first", 1), ("second", 0)] {
        sim.emit(player, Answer(true));
        sim.tick().unwrap();
        assert_eq!((notes(&sim), sim.waiting().count()), (vec!["thanks", "again", after], left));
    }
    assert!(!sim.state().is_waiting(player));
}

#[test]
fn a_rule_lists_the_stacks_that_wait_as_its_step_found_them() {
    #[fact(set)]
    struct Look(u32);
    #[event]
    struct Saw(Vec<Entity>);
    #[reducer(on = Look)]
    fn look(me: Entity, look: &Look, state: State, saw: Publish<Saw>, again: Then<Look>) {
        saw.publish(me, Saw(state.waiting().map(|stack| stack.entity()).collect()));
        if look.0 > 0 {
            again.emit(me, Look(look.0 - 1));
        }
    }

    let mut sim = simulation!(speak, ask, look);
    let [ann, bob] = [(); 2].map(|()| sim.spawn(()));
    let first_and_last = |sim: &mut Simulation| {
        sim.emit(Entity::GLOBAL, Look(3));
        sim.tick().unwrap();
        let seen = Vec::from_iter(sim.events::<Saw>().map(|(_, saw)| saw.0.clone()));
        [seen[0].clone(), seen[3].clone()]
    };
    sim.emit_all([bob, ann].map(|of| (Entity::GLOBAL, Ask { of, after: "after" })));
    assert_eq!(first_and_last(&mut sim), [vec![], vec![ann, bob]]);
    sim.emit(ann, Answer(true));
    assert_eq!(first_and_last(&mut sim), [vec![ann, bob], vec![bob]]);
}

#[test]
fn a_fact_that_comes_before_the_stop_is_no_answer() {
    #[reducer(on = Say)]
    fn interrupt() -> Answer {
        Answer(true)
    }

    let mut sim = simulation!(speak, ask, interrupt);
    sim.emit(Entity::GLOBAL, Ask { of: Entity::GLOBAL, after: "after" });
    sim.tick().unwrap();
    assert_eq!((notes(&sim), sim.waiting().count()), (vec!["asked"], 1));
}

#[test]
fn a_vetoed_fact_is_no_answer() {
    let (mut sim, player) = asked(&["after"]);
    sim.emit(player, Answer(false));
    assert_eq!((sim.tick().unwrap().vetoed, sim.waiting().count()), (1, 1));
}

#[test]
fn a_death_resumes_every_stack_and_the_dead_stop_none() {
    let (mut sim, player) = asked(&["first", "second"]);
    sim.destroy(player);
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["first", "second"]);
    sim.emit(Entity::GLOBAL, Ask { of: player, after: "third" });
    sim.tick().unwrap();
    assert_eq!((notes(&sim), sim.waiting().count()), (vec!["asked", "third"], 0));
}

#[test]
fn a_stack_that_fails_is_handed_back_with_its_answer() {
    let (mut sim, player) = asked(&["boom", "fine"]);
    sim.emit(player, Answer(true));
    let blamed = sim.tick().unwrap_err().into_blamed();
    let [Blamed::Input(answer), Blamed::Stack(stack)] = &blamed[..] else { panic!("{blamed:?}") };
    assert!(answer.get::<Answer>().is_some() && stack.facts().map(|fact| fact.get()).eq([Some(&say("boom"))]));
    sim.tick().unwrap();
    sim.emit(player, Answer(true));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["thanks", "again", "fine"]);
}

#[test]
fn waiting_stacks_are_hashed_and_restored() {
    let ((mut sim, player), (mut other, _)) = (asked(&["one"]), asked(&["another"]));
    let (before, hash) = (sim.snapshot().unwrap(), sim.state_hash().unwrap());
    assert_ne!(hash, other.state_hash().unwrap());
    for _ in 0..2 {
        sim.emit(player, Answer(true));
        sim.tick().unwrap();
        assert_eq!(sim.events::<Note>().last().unwrap().1.0, "one");
        sim.restore(&before).unwrap();
        assert_eq!((sim.state_hash().unwrap(), sim.waiting().count()), (hash, 1));
    }
}
