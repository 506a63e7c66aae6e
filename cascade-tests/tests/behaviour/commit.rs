//! What a committer sees under each policy, and what it can decide.

use cascade::{Cause, prelude::*};
use cascade_tests::{Note, blamed, changes, notes, simulation};

#[fact(set)]
struct Move(i32);

#[output(affected_by = Move)]
#[derive(Clone, Debug, PartialEq)]
struct X(i32);

#[committer]
fn slide(x: &X, moves: Facts<Move>) -> X {
    X(x.0 + moves.iter().map(|step| step.0).sum::<i32>())
}

#[test]
fn moves_that_cancel_out_run_the_committer_and_publish_nothing() {
    let mut sim = simulation!(slide);
    let pawn = sim.spawn(X(4));
    sim.tick().unwrap();
    sim.emit_all([(pawn, Move(1)), (pawn, Move(-1))]);
    let report = sim.tick().unwrap();
    assert_eq!((report.calls, report.mutations, sim.get(pawn)), (1, 0, Some(&X(4))));
    assert_eq!(sim.changed_outputs().count(), 0);
}

#[test]
fn a_committer_that_lacks_an_output_is_skipped_and_counted() {
    let mut sim = simulation!(slide);
    let ghost = sim.spawn(());
    sim.emit_all([(ghost, Move(1)), (ghost, Move(2))]);
    let report = sim.tick().unwrap();
    assert_eq!((report.calls, report.skipped, sim.get::<X>(ghost)), (0, 1, None));
}

#[test]
fn committers_read_the_previous_commit_whatever_the_others_decide() {
    #[output]
    #[derive(Debug, PartialEq)]
    struct Left(u8);

    #[output]
    #[derive(Debug, PartialEq)]
    struct Right(u8);

    #[committer]
    fn take_right(_: &Move, right: &Right) -> Left {
        Left(right.0)
    }

    #[committer]
    fn take_left(_: &Move, left: &Left) -> Right {
        Right(left.0)
    }

    let mut sim = simulation!(take_right, take_left);
    let hands = sim.spawn((Left(1), Right(2)));
    sim.emit(hands, Move(0));
    sim.tick().unwrap();
    assert_eq!((sim.get(hands), sim.get(hands)), (Some(&Left(2)), Some(&Right(1))));
}

#[test]
fn a_committer_keeps_sets_or_removes() {
    #[committer]
    fn decide(step: &Move) -> Result<Commit<X>, String> {
        Ok(match step.0 {
            0 => Commit::Keep,
            ..0 => Commit::Remove,
            x => Commit::Set(X(x)),
        })
    }

    let mut sim = simulation!(decide);
    let holders = [(); 3].map(|()| sim.spawn(X(1)));
    let others = [(); 3].map(|()| sim.spawn(()));
    sim.tick().unwrap();
    for entities in [holders, others] {
        sim.emit_all(entities.into_iter().zip([0, 5, -1].map(Move)));
    }
    sim.tick().unwrap();
    assert_eq!(
        changes(&sim),
        [(holders[1], Some(X(1)), Some(X(5))), (holders[2], Some(X(1)), None), (others[1], None, Some(X(5)))]
    );
    assert_eq!(holders.map(|entity| sim.get(entity)), [Some(&X(1)), Some(&X(5)), None]);
}

#[fact(set)]
struct Walk {
    to: i32,
    #[priority]
    urgency: i8,
}

#[fact(set)]
struct Teleport(i32);

#[output(affected_by = [Walk, Teleport(priority = 1)], policy = priority)]
#[derive(Debug, PartialEq)]
struct Place(i32);

#[committer]
fn place(walks: Facts<Walk>, teleports: Facts<Teleport>) -> Place {
    assert_eq!(walks.len() + teleports.len(), 1, "only the winner is seen");
    Place(walks.latest().map_or_else(|| teleports.latest().unwrap().0, |walk| walk.to))
}

#[test]
fn under_priority_the_highest_field_wins() {
    let mut sim = simulation!(place);
    let pawn = sim.spawn(());
    sim.emit_all([(1, -5), (2, 3), (3, 0), (4, 0)].map(|(to, urgency)| (pawn, Walk { to, urgency })));
    sim.tick().unwrap();
    assert_eq!(sim.get(pawn), Some(&Place(2)));
}

#[test]
fn under_priority_rank_beats_the_field_and_a_tie_for_second_is_harmless() {
    let mut sim = simulation!(place);
    let pawn = sim.spawn(());
    sim.emit(pawn, Teleport(9));
    sim.emit_all([1, 2].map(|to| (pawn, Walk { to, urgency: i8::MAX })));
    sim.tick().unwrap();
    assert_eq!(sim.get(pawn), Some(&Place(9)));
}

#[test]
fn under_priority_a_tie_for_first_is_an_error_that_carries_both() {
    let mut sim = simulation!(place);
    let pawn = sim.spawn(());
    sim.emit(pawn, Teleport(1));
    sim.emit(pawn, Walk { to: 3, urgency: 0 });
    sim.emit(pawn, Teleport(2));
    let error = sim.tick().unwrap_err();
    let Cause::Tie { older, newer } = error.cause() else { panic!("{error}") };
    assert_eq!([older, newer].map(|fact| fact.get::<Teleport>().unwrap().0), [1, 2]);
    assert_eq!(blamed(&error), ["Teleport(2)"]);
    sim.tick().unwrap();
    assert_eq!(sim.get(pawn), Some(&Place(1)));
}

#[test]
fn under_latest_only_the_newest_fact_of_any_type_is_seen() {
    #[output(affected_by = [Move, Teleport], policy = latest)]
    #[derive(Debug, PartialEq)]
    struct Last(Option<i32>, Option<i32>);

    #[committer]
    fn last(step: Option<&Move>, teleport: Option<&Teleport>) -> Last {
        Last(step.map(|it| it.0), teleport.map(|it| it.0))
    }

    let mut sim = simulation!(last);
    let (walker, jumper) = (sim.spawn(()), sim.spawn(()));
    sim.emit_all([(walker, Move(1)), (jumper, Move(1))]);
    sim.emit_all([(walker, Teleport(2)), (jumper, Teleport(2))]);
    sim.emit(walker, Move(3));
    sim.tick().unwrap();
    assert_eq!((sim.get(walker), sim.get(jumper)), (Some(&Last(Some(3), None)), Some(&Last(None, Some(2)))));
}

#[test]
fn a_marker_publishes_each_time_that_it_is_set() {
    #[output(policy = marker)]
    #[derive(Clone, Debug, PartialEq)]
    struct Footstep;

    #[committer]
    fn cue(_: Facts<Move>) -> Footstep {
        Footstep
    }

    let mut sim = simulation!(cue);
    let pawn = sim.spawn(());
    for previous in [None, Some(Footstep), Some(Footstep)] {
        sim.emit_all([(pawn, Move(1)), (pawn, Move(2))]);
        sim.tick().unwrap();
        assert_eq!(changes(&sim), [(pawn, previous, Some(Footstep))]);
    }
    assert_eq!(sim.tick().unwrap().mutations, 0);
}

#[test]
fn a_committer_may_publish() {
    #[committer]
    fn announce(me: Entity, step: &Move, out: Publish<Note>) -> X {
        out.publish(me, Note(format!("at {}", step.0)));
        X(step.0)
    }

    let mut sim = simulation!(announce);
    sim.emit(Entity::GLOBAL, Move(3));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["at 3"]);
}
