//! `why_not` names what stopped a rule.

use cascade::{Admission, OnFailure, Reason, Relevance, TickOptions, explain::Unexplained, prelude::*, rule_of};
use cascade_tests::schema;

use crate::{
    arena, assert_reads,
    combat::{self, *},
    traced,
};

#[test]
fn a_missing_trigger_an_unless_and_a_missing_output_are_all_listed() {
    let (mut sim, []) = arena([]);
    let ghost = sim.spawn(());
    sim.emit(ghost, Stunned);
    sim.tick().unwrap();
    let lines = [
        "strike did not run for #1 in tick 1",
        "- there was no `Attack`, which no rule emits",
        "- it runs unless there is Stunned on #1, from the host",
        "- the entity had no `Strength`",
    ];
    assert_reads(&sim, sim.why_not(rule_of!(combat::strike), ghost).unwrap(), &lines);
}

#[test]
fn a_join_names_each_term_that_is_missing_and_who_could_emit_it() {
    #[reduce_when(Stunned, Damage, any(Attack, Dodge))]
    fn stagger() {}

    let mut sim = traced(schema!(combat, stagger));
    sim.emit(Entity::GLOBAL, Stunned);
    sim.tick().unwrap();
    let lines = [
        "stagger did not run for #global in tick 0",
        "- there was no `Damage`, which can come from strike",
        "- there was no `Attack` or `Dodge`, which no rule emits",
    ];
    assert_reads(&sim, sim.why_not("stagger", Entity::GLOBAL).unwrap(), &lines);
}

#[test]
fn a_vetoed_fact_names_the_veto_that_dropped_it() {
    #[veto(Damage)]
    fn armour(damage: &Damage) -> bool {
        damage.0 < 3
    }

    let mut sim = traced(schema!(combat, armour));
    let troll = sim.spawn(Health(20));
    sim.emit_all([2, 7].map(|damage| (troll, Damage(damage))));
    sim.emit(troll, Dodge);
    // In slices, so that a veto pauses between its calls.
    while sim.tick_number() == 0 {
        sim.tick_with(&TickOptions::new().work_budget(1)).unwrap();
    }
    let text = crate::brief(&sim, sim.why_not("wound", troll).unwrap());
    assert!(text.ends_with("- it missed Damage(7) on #1, vetoed by dodge, from the host"), "{text}");
    assert!(text.starts_with("wound did not run for #1 in tick 0\n- it missed Damage(2) on #1, vetoed by "), "{text}");
    assert!(sim.why_not("armour", troll).unwrap().ran && sim.why_not("dodge", troll).unwrap().ran);
}

#[test]
fn a_rule_that_ran_still_tells_of_the_duplicate_that_it_missed() {
    let (mut sim, [troll, a, b]) = arena([1, 5, 5]);
    sim.emit_all([(a, Attack(troll)), (b, Attack(troll))]);
    sim.tick().unwrap();
    let lines = [
        "wound ran for #1 in tick 1",
        "- it missed Damage(5) on #1, dropped as a duplicate, from strike",
        "  └─ Attack(#1) on #2, from the host",
    ];
    assert_reads(&sim, sim.why_not("wound", troll).unwrap(), &lines);
}

#[test]
fn an_input_that_a_budget_held_back_is_named_where_it_could_have_led() {
    let (mut sim, [troll, a, b]) = arena([1, 5, 3]);
    sim.emit(a, Stunned);
    sim.emit(b, Attack(troll));
    sim.tick_with(&TickOptions::new().input_budget(1, Admission::Fifo)).unwrap();
    let is_deferred = |rule, entity| {
        let answer = sim.why_not(rule, entity).unwrap();
        answer.reasons.iter().any(|reason| matches!(reason, Reason::Deferred(input) if input == "Attack"))
    };
    assert_eq!([is_deferred("strike", b), is_deferred("wound", troll), is_deferred("strike", a)], [true, true, false]);
}

#[test]
fn an_input_that_came_during_a_suspension_is_deferred_too() {
    let (mut sim, [troll, a]) = arena([1, 5]);
    sim.emit(troll, Damage(1));
    sim.tick_with(&TickOptions::new().work_budget(1)).unwrap();
    sim.emit(a, Attack(troll));
    sim.tick().unwrap();
    let text = sim.why_not("strike", a).unwrap().to_string();
    assert!(text.ends_with("- an input `Attack` was kept for a later tick"), "{text}");
}

#[test]
fn death_stops_committers_and_then_everything() {
    let (mut sim, [troll]) = arena([1]);
    sim.emit(troll, Damage(20));
    sim.tick().unwrap();
    assert!(sim.why_not("die", troll).unwrap().ran, "it had its health until the commit");
    assert!(matches!(sim.why_not("wound", troll).unwrap().reasons[..], [Reason::Destroyed(_)]));

    sim.emit(troll, Damage(1));
    sim.tick().unwrap();
    let lines = [
        "die did not run for #1 in tick 2",
        "- the entity was not alive",
        "- it missed Damage(1) on #1, rejected, from the host",
    ];
    assert_reads(&sim, sim.why_not("die", troll).unwrap(), &lines);
}

#[test]
fn a_committer_or_an_invariant_tells_that_nothing_changed() {
    #[invariant]
    fn sane(health: &Health) -> bool {
        health.0 <= 20
    }

    let mut sim = traced(schema!(combat, sane));
    let troll = sim.spawn(Health(20));
    sim.tick().unwrap();
    assert!(sim.why_not("sane", troll).unwrap().ran);
    sim.emit(troll, Damage(0));
    sim.tick().unwrap();
    for (rule, ran) in [("wound", true), ("sane", false)] {
        let answer = sim.why_not(rule, troll).unwrap();
        assert!(answer.ran == ran && matches!(answer.reasons[..], [Reason::Unchanged]), "{answer}");
    }
}

#[test]
fn an_each_tick_rule_passes_over_the_dormant_the_blamed_and_those_out_of_turn() {
    #[reducer(each_tick, every = 2)]
    fn ponder(me: Entity) {
        assert_ne!(me.slot(), 4);
    }

    let mut sim = traced(schema!(ponder));
    let entities = [(); 6].map(|()| sim.spawn(()));
    sim.set_relevance(entities[1], Relevance::Dormant);
    sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();
    let late = sim.spawn(());
    let asked = [entities[0], entities[1], entities[3], entities[5], late, Entity::GLOBAL];
    let reasons = asked.map(|entity| format!("{:?}", sim.why_not("ponder", entity).unwrap().reasons));
    assert_eq!(reasons, ["[NotItsTurn(2)]", "[Dormant]", "[Blamed]", "[]", "[NotAlive]", "[Global]"]);
}

#[test]
fn a_rule_is_named_by_enough_whole_segments_of_its_path() {
    #[reducer(on = Attack)]
    fn strike() {}

    let mut sim = traced(schema!(combat, strike));
    sim.tick().unwrap();
    let find = |name| sim.why_not(name, Entity::GLOBAL).map(|answer| answer.rule.path());
    assert_eq!(find("combat::strike"), Ok("explain::combat::strike"));
    assert_eq!(find(rule_of!(strike)), Ok("explain::why_not::strike"));
    assert!(matches!(find("strike"), Err(Unexplained::AmbiguousRule(rules)) if rules.len() == 2));
    assert_eq!(find("trike"), Err(Unexplained::UnknownRule("trike".to_owned())));
}
