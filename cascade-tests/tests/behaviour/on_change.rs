//! An `on_change` rule runs in the step after a change.

use cascade::{Blamed, Guardrail, Guardrails, prelude::*};
use cascade_tests::{Note, assert_mentions, blamed, guarded, notes, schema, simulation, tripped};

use crate::steps::{Adds, Score, add};

#[reducer(on_change = Score)]
fn tell(me: Entity, score: Option<&Score>, previous: Previous<Score>, out: Publish<Note>) {
    let [previous, next] =
        [previous.get(), score].map(|score| score.map_or("-".to_owned(), |score| score.0.to_string()));
    out.publish(me, Note(format!("{previous} to {next}")));
}

#[reducer(on_change = Score)]
fn lose(score: &Score) -> Option<Destroy> {
    assert_ne!(score.0, 13);
    (score.0 < 0).then_some(Destroy)
}

#[test]
fn it_sees_each_steps_creation_change_and_removal() {
    let mut sim = simulation!(add, tell);
    let unit = sim.spawn(());
    sim.emit(unit, Adds(vec![2, 0, 3, -5]));
    assert_eq!(sim.tick().unwrap().steps, 5);
    assert_eq!(notes(&sim), ["- to 2", "2 to 5", "5 to -"]);
}

#[test]
fn a_hosts_spawn_is_a_change_in_the_first_step() {
    let mut sim = simulation!(add, tell, lose);
    let [kept, lost] = [4, -1].map(|points| sim.spawn(Score(points)));
    assert_eq!(sim.tick().unwrap().steps, 1);
    assert_eq!((notes(&sim), sim.is_alive(kept), sim.is_alive(lost)), (vec!["- to 4", "- to -1"], true, false));
    sim.tick().unwrap();
    assert!(notes(&sim).is_empty());
}

#[test]
fn a_rules_spawn_is_a_change_and_a_death_is_none() {
    #[reducer(on = Destroy)]
    fn inherit(score: &Score, heir: Spawn<(Score,)>) {
        heir.spawn((Score(-score.0),));
    }

    let mut sim = simulation!(add, tell, lose, inherit);
    let unit = sim.spawn(Score(1));
    sim.tick().unwrap();
    sim.emit(unit, Adds(vec![-3]));
    assert_eq!(sim.tick().unwrap().rejected, 0);
    assert_eq!(notes(&sim), ["1 to -2", "- to 2"]);
}

#[test]
fn a_failure_blames_the_newest_root_behind_the_change() {
    let mut sim = simulation!(add, lose);
    let unit = sim.spawn(Score(1));
    sim.emit_all([(unit, Adds(vec![5])), (unit, Adds(vec![7]))]);
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["Adds([7])"]);
    sim.tick().unwrap();
    assert_eq!(sim.get(unit), Some(&Score(6)));
}

#[test]
fn a_failure_on_a_hosts_spawn_undoes_that() {
    let mut sim = simulation!(add, lose);
    let [good, bad] = [1, 13].map(|points| sim.spawn(Score(points)));
    assert!(matches!(sim.tick().unwrap_err().blamed(), &[Blamed::Spawn { entity, .. }] if entity == bad));
    sim.tick().unwrap();
    assert_eq!((sim.is_alive(good), sim.is_alive(bad)), (true, false));
}

#[test]
fn why_follows_a_death_back_through_the_change() {
    let mut sim = simulation!(add, lose);
    let unit = sim.spawn(Score(1));
    sim.tick().unwrap();
    sim.set_tracing(true);
    sim.emit(unit, Adds(vec![-3]));
    sim.tick().unwrap();
    assert_mentions(sim.why::<Score>(unit).unwrap(), &["Destroy", "lose", "Score(-2)", "Adds([-3])", "from the host"]);
}

#[test]
fn a_committers_skipped_call_is_not_behind_a_change() {
    #[fact(bag)]
    struct Boost;
    #[output]
    struct Charm;

    #[committer(on = Boost)]
    fn boost(score: &mut Score, _: &Charm) {
        score.0 += 1;
    }
    #[committer(on = Adds)]
    fn set(score: &mut Score, adds: &Adds) {
        score.0 = adds.0[0];
    }

    let mut sim = simulation!(set, boost, lose);
    let unit = sim.spawn(Score(1));
    sim.emit(unit, Adds(vec![13]));
    sim.emit(unit, Boost);
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["Adds([13])"]);
}

#[test]
fn previous_has_what_another_entity_has_lost() {
    #[output]
    struct Rival(Entity);

    #[reducer(on_change = Score)]
    fn compare(me: Entity, _: &Score, rival: &Rival, previous: Previous<Score>, out: Publish<Note>) {
        out.publish(me, Note(format!("{:?}", previous.of(rival.0))));
    }

    let mut sim = simulation!(add, compare);
    let loser = sim.spawn(Score(4));
    let winner = sim.spawn((Score(1), Rival(loser)));
    sim.tick().unwrap();
    sim.emit_all([(loser, Adds(vec![-4])), (winner, Adds(vec![1]))]);
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["Some(Score(4))"]);
}

#[test]
fn an_error_shows_a_change_as_a_mutation() {
    let mut sim = simulation!(add, lose);
    let unit = sim.spawn(Score(1));
    sim.emit(unit, Adds(vec![12]));
    let error = sim.tick().unwrap_err();
    assert_eq!(error.chain().last().unwrap().fact.as_ref().unwrap().name(), "Score");
    assert_mentions(error, &["\n    Score(1) -> Score(13) on #1"]);
}

#[test]
fn an_endless_chain_of_changes_is_named_and_undoes_the_spawn_that_began_it() {
    #[reducer(on_change = Score)]
    fn escalate() -> Adds {
        Adds(vec![1])
    }

    let mut sim = guarded(schema!(add, escalate), Guardrails::strict());
    let unit = sim.spawn(Score(1));
    let error = sim.tick().unwrap_err();
    assert_eq!((tripped(&error).0, error.looping_rules()[0].name()), (Guardrail::Steps, "escalate"));
    assert!(matches!(error.blamed(), &[Blamed::Spawn { entity, .. }] if entity == unit));
    assert_eq!(sim.tick().unwrap().steps, 1);
}
