//! An `on_change` rule runs in the step after a change.

use cascade::{Blamed, prelude::*};
use cascade_tests::{Note, assert_mentions, blamed, notes, simulation};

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
