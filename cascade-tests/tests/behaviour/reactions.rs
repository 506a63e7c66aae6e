//! A rule on `Mutation<S>` runs in the tick after the commit.

use cascade::{Blamed, prelude::*};
use cascade_tests::{Note, notes, simulation};

#[fact]
struct Set(Option<u32>);

#[output]
struct Level(u32);

#[committer]
fn set(set: &Set) -> Commit<Level> {
    set.0.map_or(Commit::Remove, |level| Commit::Set(Level(level)))
}

#[reducer(on = Mutation<Level>)]
fn tell(me: Entity, change: &Mutation<Level>, out: Publish<Note>) {
    let [previous, next] = [change.previous(), change.next()].map(|level| level.map(|level| level.0));
    assert_ne!(next, Some(13), "unlucky");
    out.publish(me, Note(format!("{previous:?} to {next:?}")));
}

#[test]
fn a_creation_a_change_and_a_removal_each_get_one_reaction_a_tick_later() {
    let mut sim = simulation!(set, tell);
    let hero = sim.spawn(());
    let seen = [Some(1), Some(2), Some(2), None, None, None].map(|level| {
        sim.emit(hero, Set(level));
        sim.tick().unwrap();
        notes(&sim).concat()
    });
    assert_eq!(seen, ["", "None to Some(1)", "Some(1) to Some(2)", "", "Some(2) to None", ""]);
}

#[test]
fn a_reaction_for_a_dead_entity_is_rejected() {
    let mut sim = simulation!(tell);
    let hero = sim.spawn(Level(1));
    sim.tick().unwrap();
    sim.destroy(hero);
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["None to Some(1)"]);
    let report = sim.tick().unwrap();
    assert_eq!((report.rejected, report.calls), (1, 0));
}

#[test]
fn a_reaction_that_changes_its_own_output_takes_a_step_each_tick() {
    #[reducer(on = Mutation<Level>)]
    fn climb(level: &Level) -> Set {
        Set(Some(3.min(level.0 + 1)))
    }

    let mut sim = simulation!(set, climb);
    sim.spawn(Level(1));
    assert_eq!([(); 5].map(|()| sim.tick().unwrap().mutations), [1, 1, 1, 0, 0]);
}

#[test]
fn a_faulty_reaction_is_handed_back_and_the_others_run_once() {
    let mut sim = simulation!(tell);
    let [_, unlucky] = [1, 13].map(|level| sim.spawn(Level(level)));
    sim.tick().unwrap();
    let error = sim.tick().unwrap_err();
    let [Blamed::Timer(fact)] = error.blamed() else { panic!("{error}") };
    assert_eq!(fact.get::<Mutation<Level>>().map(Mutation::entity), Some(unlucky));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["None to Some(1)"]);
}
