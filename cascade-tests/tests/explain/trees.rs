//! `why` follows a mutation or an event back to its roots.

use cascade::{
    Fate, TickOptions, TickStatus, What,
    explain::{Source, Unexplained},
    prelude::*,
};
use cascade_tests::{assert_mentions, schema};

use crate::{arena, assert_reads, brief, combat::*, traced};

#[test]
fn a_tree_leads_from_the_mutation_through_rules_to_each_input() {
    let (mut sim, [troll, a, b]) = arena([1, 5, 3]);
    sim.emit_all([(a, Attack(troll)), (b, Attack(troll))]);
    sim.tick().unwrap();
    let why = sim.why::<Health>(troll).unwrap();
    let lines = [
        "Health(20) -> Health(12) on #1, from wound",
        "├─ Damage(5) on #1, from strike",
        "│  └─ Attack(#1) on #2, from the host",
        "└─ Damage(3) on #1, from strike",
        "   └─ Attack(#1) on #3, from the host",
    ];
    assert_reads(&sim, &why, &lines);

    let Source::Rule(strike) = why.causes[0].source else { panic!("{why}") };
    assert_mentions(
        &why,
        &[&format!("`explain::combat::strike` (cascade-tests/tests/explain/main.rs:{})", strike.line())],
    );
    let What::Fact(damage, Fate::Accepted) = why.causes[1].what else { panic!("{why}") };
    assert_eq!((damage.get::<Damage>().unwrap().0, damage.name()), (3, "Damage".to_owned()));
    assert!(damage.get::<Attack>().is_none());
}

#[test]
fn a_duplicate_is_shown_with_its_own_causes() {
    let (mut sim, [troll, a, b]) = arena([1, 5, 5]);
    sim.emit_all([(a, Attack(troll)), (b, Attack(troll)), (b, Attack(troll))]);
    sim.tick().unwrap();
    let lines = [
        "Health(20) -> Health(15) on #1, from wound",
        "├─ Damage(5) on #1, from strike",
        "│  ├─ Attack(#1) on #3, from the host",
        "│  └─ Attack(#1) on #3, dropped as a duplicate, from the host",
        "└─ Damage(5) on #1, dropped as a duplicate, from strike",
        "   └─ Attack(#1) on #2, from the host",
    ];
    assert_reads(&sim, sim.why::<Health>(troll).unwrap(), &lines);
}

#[test]
fn a_death_and_its_event_lead_through_the_join() {
    let (mut sim, [troll, giant]) = arena([1, 19]);
    sim.emit(giant, Attack(troll));
    sim.emit(troll, Damage(1));
    sim.tick().unwrap();
    // A later entity in the same slot has nothing to do with it.
    sim.spawn(Health(1));
    let lines = [
        "Health(20) -> none on #1",
        "└─ Destroy on #1, from die",
        "   ├─ Damage(19) on #1, from strike",
        "   │  └─ Attack(#1) on #2, from the host",
        "   └─ Damage(1) on #1, from the host",
    ];
    assert_reads(&sim, sim.why::<Health>(troll).unwrap(), &lines);
    let slain = sim.all_events().next().unwrap().why().unwrap();
    assert!(brief(&sim, &slain).starts_with("Slain on #1, from die\n├─ Damage(19)"), "{slain}");
}

#[test]
fn timers_reactions_calls_and_spawns_are_roots_too() {
    #[fact]
    struct Lay;
    #[output]
    struct Hen(u32);
    #[output]
    struct Egg;

    #[reducer(each_tick)]
    fn brood(_: &Hen) -> Lay {
        Lay
    }
    #[reducer(on = Mutation<Hen>)]
    fn settle() -> Lay {
        Lay
    }
    #[reducer(on = Lay)]
    fn lay(eggs: Spawn<Egg>) {
        eggs.spawn(Egg);
    }

    let mut sim = traced(schema!(brood, settle, lay));
    let hen = sim.spawn(Hen(0));
    sim.tick().unwrap();
    assert_reads(&sim, sim.why::<Hen>(hen).unwrap(), &["none -> Hen(0) on #1", "└─ the spawn of #1, from the host"]);
    sim.after(1, hen, Lay);
    let mut texts = String::new();
    for _ in 0..2 {
        sim.tick().unwrap();
        texts += &brief(&sim, sim.all_mutations().next().unwrap().why().unwrap());
    }
    let parts = [
        "none -> Egg on #3\n└─ the spawn of #3, from lay\n",
        "from brood\n",
        "└─ this tick's call for #1, from brood",
        "└─ Mutation { previous: None, next: Some(Hen(0)) } on #1, from the commit before",
        "from a timer",
    ];
    assert_mentions(texts, &parts);
}

#[test]
fn a_policy_marks_the_facts_that_the_committer_did_not_see() {
    #[fact]
    struct Walk(u32);
    #[fact]
    struct Warp(u32);
    #[output(affected_by = [Walk, Warp(priority = 1)], policy = priority)]
    struct Place(u32);
    #[output(policy = latest)]
    struct Pace(u32);

    #[committer]
    fn place(walk: Option<&Walk>, warp: Option<&Warp>) -> Place {
        Place(warp.map_or(0, |warp| warp.0) + walk.map_or(0, |walk| walk.0))
    }
    #[committer]
    fn pace(walk: &Walk) -> Pace {
        Pace(walk.0)
    }

    let mut sim = traced(schema!(place, pace));
    sim.emit(Entity::GLOBAL, Warp(9));
    sim.emit_all([1, 2].map(|steps| (Entity::GLOBAL, Walk(steps))));
    sim.tick().unwrap();
    let seen = |why: cascade::Why| {
        let seen = why.causes.iter().filter(|cause| !matches!(cause.what, What::Fact(_, Fate::Outranked)));
        (why.causes.len(), seen.map(|cause| cause.what.to_string()).collect::<String>())
    };
    assert_eq!(seen(sim.why::<Place>(Entity::GLOBAL).unwrap()), (3, "Warp(9)".to_owned()));
    assert_eq!(seen(sim.why::<Pace>(Entity::GLOBAL).unwrap()), (2, "Walk(2)".to_owned()));
}

#[test]
fn a_batch_owes_a_members_fact_to_that_member_and_any_other_to_all() {
    #[fact]
    struct Vote(u32);
    #[event]
    struct Counted;

    #[reduce_batch_when(Vote)]
    fn count(voters: Batch<(Entity, &Vote)>, out: Publish<Counted>) {
        voters.map(|(voter, _)| voter).chain([Entity::GLOBAL]).for_each(|entity| out.publish(entity, Counted));
    }

    let mut sim = traced(schema!(count));
    let voters = [(); 2].map(|()| sim.spawn(()));
    sim.emit_all(voters.map(|voter| (voter, Vote(voter.slot()))));
    sim.tick().unwrap();
    let votes =
        |event: cascade::explain::AnyEvent| Vec::from_iter(event.why().unwrap().causes.iter().map(|vote| vote.entity));
    assert_eq!(Vec::from_iter(sim.all_events().map(votes)), [&voters[..1], &voters[1..], &voters]);
}

#[test]
fn the_last_committed_tick_stays_explained_through_a_suspension_and_a_failure() {
    let (mut sim, [troll, a]) = arena([1, 5]);
    sim.emit(a, Attack(troll));
    sim.tick().unwrap();
    let before = sim.why::<Health>(troll).unwrap().to_string();

    sim.emit_all([u32::MAX, 1].map(|damage| (troll, Damage(damage))));
    assert_eq!(sim.tick_with(&TickOptions::new().work_budget(1)).unwrap().status, TickStatus::Suspended);
    assert_eq!(sim.why::<Health>(troll).unwrap().to_string(), before);
    sim.tick().expect_err("the sum overflows");
    assert_eq!(sim.why::<Health>(troll).unwrap().to_string(), before);
}

#[test]
fn there_is_no_tree_without_a_trace_or_a_mutation() {
    let (mut sim, [troll]) = arena([1]);
    let start = sim.snapshot().unwrap();
    sim.tick().unwrap();
    let error = sim.why::<Health>(troll).unwrap_err();
    assert_reads(&sim, error, &["the last tick did not change `Health` of #1: ask `why_not` about wound"]);

    sim.restore(&start).unwrap();
    assert_eq!(sim.why::<Health>(troll).unwrap_err(), Unexplained::NoTrace);

    // A tick that began before tracing did is not traced.
    sim.set_tracing(false);
    sim.emit(troll, Damage(1));
    sim.tick_with(&TickOptions::new().work_budget(1)).unwrap();
    sim.set_tracing(true);
    assert_eq!(sim.tick().unwrap().mutations, 1);
    assert_eq!(sim.why::<Health>(troll).unwrap_err(), Unexplained::NoTrace);
}

#[test]
fn a_variant_is_shown_with_its_enums_name() {
    #[output]
    enum Door {
        Open,
    }

    let mut sim = traced(schema!(Door));
    sim.spawn(Door::Open);
    sim.tick().unwrap();
    assert_eq!(sim.all_mutations().next().unwrap().to_string(), "none -> Door::Open on #1");
}

#[test]
fn mutations_and_events_of_any_type_need_no_tracing() {
    let (mut sim, [troll, a]) = arena([1, 30]);
    sim.set_tracing(false);
    sim.emit_all([(a, Attack(troll)), (troll, Attack(a))]);
    sim.tick().unwrap();
    let mut mutations = Vec::from_iter(sim.all_mutations().map(|mutation| format!("{}: {mutation}", mutation.name())));
    mutations.sort();
    let expected = [
        "Health: Health(20) -> Health(19) on #2",
        "Health: Health(20) -> none on #1",
        "Strength: Strength(1) -> none on #1",
    ];
    assert_eq!(mutations, expected);
    assert_eq!(Vec::from_iter(sim.all_events().map(|event| event.to_string())), ["Slain on #1"]);
}

#[test]
fn a_replayed_tick_is_explained_and_a_rebuilt_one_is_not() {
    use cascade::history::{History, Level};

    #[output]
    #[derive(serde::Serialize, serde::Deserialize)]
    struct Egg;

    let (mut sim, mut again) = (traced(schema!(Egg)), traced(schema!(Egg)));
    let recording = sim.record(Vec::new(), Level::Replay).unwrap();
    let [first, second] = [(); 2].map(|()| (sim.spawn(Egg), sim.tick().unwrap()).0);
    let bytes = recording.finish().unwrap();
    let mut history = History::open(&bytes[..]).unwrap();
    history.replay_tick(&mut again).unwrap();
    assert_eq!(again.why::<Egg>(first).unwrap().causes[0].source, Source::Host);
    history.rebuild_tick(&mut again).unwrap();
    assert_eq!(again.why::<Egg>(second).unwrap_err(), Unexplained::NoTrace);
}
