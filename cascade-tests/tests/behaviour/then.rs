//! `Then` gives a fact a later step of its own, depth first.

use cascade::{Guardrail, Guardrails, TickOptions, TickStatus, prelude::*};
use cascade_tests::{Note, blamed, guarded, notes, schema, simulation, tripped};

/// A name, and what follows from it.
#[fact(bag)]
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Say(pub &'static str, pub Vec<Say>);

pub fn say(name: &'static str) -> Say {
    Say(name, Vec::new())
}

#[reducer(on = Say)]
pub fn speak(me: Entity, said: &Say, next: Then<Say>, out: Publish<Note>) {
    assert_ne!(said.0, "boom");
    out.publish(me, Note(said.0.to_owned()));
    said.1.iter().for_each(|later| next.emit(me, later.clone()));
}

fn tree() -> Say {
    Say("a", vec![Say("b", vec![say("c"), say("d")]), say("e")])
}

#[test]
fn a_fact_comes_after_all_that_the_one_before_it_causes() {
    let mut sim = simulation!(speak);
    sim.emit(Entity::GLOBAL, tree());
    assert_eq!(sim.tick().unwrap().steps, 5);
    assert_eq!(notes(&sim), ["a", "b", "c", "d", "e"]);
}

#[test]
fn roots_advance_side_by_side() {
    let mut sim = simulation!(speak);
    sim.emit_all([tree(), Say("1", vec![say("2"), say("3")])].map(|said| (Entity::GLOBAL, said)));
    assert_eq!(sim.tick().unwrap().steps, 5);
    assert_eq!(notes(&sim), ["a", "1", "b", "2", "c", "3", "d", "e"]);
}

#[test]
fn a_budget_changes_nothing() {
    let mut sim = simulation!(speak);
    sim.emit(Entity::GLOBAL, tree());
    let mut slices = 1;
    while sim.tick_with(&TickOptions::new().work_budget(1)).unwrap().status == TickStatus::Suspended {
        slices += 1;
    }
    assert!(slices >= 5);
    assert_eq!(notes(&sim), ["a", "b", "c", "d", "e"]);
}

#[test]
fn a_failure_deep_in_a_stack_costs_only_its_root() {
    let mut sim = simulation!(speak);
    let bad = Say("1", vec![say("2"), say("boom"), say("never")]);
    sim.emit_all([tree(), bad.clone()].map(|said| (Entity::GLOBAL, said)));
    let error = sim.tick().unwrap_err();
    assert_eq!((blamed(&error), error.chain().len()), (vec![format!("{bad:?}")], 2));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["a", "b", "c", "d", "e"]);
}

#[fact]
struct Start;

#[test]
fn a_stack_gives_the_highest_priority_first_then_the_earliest_step_then_the_first_name() {
    #[fact(bag)]
    struct Relayed;
    #[output]
    struct Count(u32);

    #[reducer(on = Start, priority = -1)]
    fn a_low(me: Entity, next: Then<Say>) {
        next.emit(me, say("low"));
    }
    #[reducer(on = Start)]
    fn c_second(me: Entity, next: Then<Say>) -> Relayed {
        next.emit(me, say("second"));
        Relayed
    }
    #[reducer(on = Start)]
    fn b_first(me: Entity, next: Then<Say>) {
        next.emit(me, say("first"));
    }
    #[committer(on = Relayed)]
    fn count(count: &mut Count) {
        count.0 += 1;
    }
    #[reducer(on_change = Count)]
    fn a_later(me: Entity, count: &Count, next: Then<Say>) {
        (0..count.0).for_each(|_| next.emit(me, say("later")));
    }
    const HASTE: i32 = 3;
    #[reducer(priority = HASTE << 1, on_change = Count)]
    fn z_high(me: Entity, count: &Count, next: Then<Say>) {
        (0..count.0).for_each(|_| next.emit(me, say("high")));
    }

    let mut sim = simulation!(speak, a_low, b_first, c_second, count, a_later, z_high);
    let unit = sim.spawn(Count(0));
    sim.emit(unit, Start);
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["high", "first", "second", "later", "low"]);
}

#[test]
fn facts_from_different_stacks_never_collapse() {
    #[fact(set)]
    struct Knock;
    #[output]
    struct Knocks(usize);

    #[reducer(on = Start)]
    fn knock(next: Then<Knock>) {
        next.emit(Entity::GLOBAL, Knock);
    }
    #[committer]
    fn count(knocks: Facts<Knock>) -> Knocks {
        Knocks(knocks.len())
    }

    let mut sim = simulation!(knock, count);
    let visitors = [(); 6].map(|()| sim.spawn(()));
    sim.emit_all(visitors.map(|visitor| (visitor, Start)));
    assert_eq!(sim.tick().unwrap().duplicates, 0);
    assert_eq!(sim.get::<Knocks>(Entity::GLOBAL).unwrap().0, 6);
}

#[test]
fn a_batch_sends_on_each_members_stack() {
    #[reduce_batch_when(Start)]
    fn greet(members: Batch<(Entity,)>, next: Then<Say>) {
        for (member,) in members {
            next.emit(member, say("hello"));
            next.emit(member, say("bye"));
        }
    }

    let mut sim = simulation!(speak, greet);
    let members = [(); 2].map(|()| sim.spawn(()));
    sim.emit_all(members.map(|member| (member, Start)));
    assert_eq!(sim.tick().unwrap().steps, 3);
    assert_eq!(notes(&sim), ["hello", "hello", "bye", "bye"]);
}

#[test]
fn an_endless_chain_meets_the_guardrail() {
    #[reducer(on = Start)]
    fn again(me: Entity, next: Then<Start>) {
        next.emit(me, Start);
    }

    let mut sim = guarded(schema!(again), Guardrails::strict());
    sim.emit(Entity::GLOBAL, Start);
    let error = sim.tick().unwrap_err();
    assert_eq!((tripped(&error), blamed(&error)), ((Guardrail::Steps, 256), vec!["Start".to_owned()]));
    assert_eq!(error.looping_rules()[0].name(), "again");
    assert_eq!(sim.tick().unwrap().steps, 1);
}

/// How many more steps follow.
#[fact(bag)]
struct Countdown(u32);

#[reducer(on = Countdown)]
fn count_down(me: Entity, countdown: &Countdown, next: Then<Countdown>) {
    countdown.0.checked_sub(1).into_iter().for_each(|left| next.emit(me, Countdown(left)));
}

#[test]
fn the_default_guardrails_name_an_endless_chain() {
    let mut sim = simulation!(count_down);
    sim.emit(Entity::GLOBAL, Countdown(u32::MAX));
    let error = sim.tick().unwrap_err();
    assert_eq!((tripped(&error).0, error.looping_rules()[0].name()), (Guardrail::Steps, "count_down"));
    assert_eq!(blamed(&error), [format!("Countdown({})", u32::MAX)]);
}

#[test]
fn a_million_honest_steps_can_be_let_through() {
    let mut sim = guarded(schema!(count_down), Guardrails { steps: 1_000_000, ..Guardrails::default() });
    sim.emit(Entity::GLOBAL, Countdown(999_999));
    assert_eq!(sim.tick().unwrap().steps, 1_000_000);
}
