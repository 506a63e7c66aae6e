//! Features that are chosen at start-up get the checks of `#[cascade::schema]`, as errors.

use cascade::{Linker, Schema, feature_of, prelude::*};
use cascade_tests::{assert_mentions, link, schema};

#[fact]
struct Walk;

#[fact]
struct Move(i32);

#[output(affected_by = Move)]
#[derive(Debug, PartialEq)]
struct Position(i32);

#[cascade::feature]
mod walking {
    use super::*;

    #[reducer(on = Walk)]
    pub fn stride() -> Move {
        Move(1)
    }
}

#[cascade::feature(include = [walking])]
mod movement {
    use super::*;

    #[committer]
    fn place(at: &Position, step: &Move) -> Position {
        Position(at.0 + step.0)
    }
}

#[cascade::feature]
mod boots {
    use super::*;

    #[reducer(on = Walk)]
    fn leap() -> Move {
        Move(7)
    }
}

/// Where a walker gets in one tick, and in how many calls.
fn walk(schema: Schema) -> (i32, u64) {
    let mut sim = Simulation::new(schema);
    let walker = sim.spawn(Position(0));
    sim.emit(walker, Walk);
    let calls = sim.tick().unwrap().calls;
    (sim.get::<Position>(walker).unwrap().0, calls)
}

#[test]
fn linking_at_start_up_gives_the_tables_of_compile_time() {
    let linked = link(&[feature_of!(boots), feature_of!(movement)]).unwrap();
    assert_eq!(linked.to_string(), schema!(movement, boots).to_string());
}

#[test]
fn a_feature_that_is_included_twice_counts_once() {
    assert_eq!(walk(schema!(walking, movement, walking)), (1, 2));
    assert_eq!(walk(link(&[feature_of!(walking), feature_of!(movement), feature_of!(movement)]).unwrap()), (1, 2));
}

#[test]
fn without_lets_another_rule_take_over() {
    assert_eq!(walk(schema!(movement, boots, without = [walking::stride])), (7, 2));
    let linker = Linker::new().feature(feature_of!(movement)).feature(feature_of!(boots));
    assert_eq!(walk(linker.without(concat!(module_path!(), "::walking::stride")).link().unwrap()), (7, 2));
}

#[test]
fn without_needs_the_full_path_of_a_rule() {
    let error = Linker::new().feature(feature_of!(movement)).without("stride").link().unwrap_err();
    assert_mentions(error, &["`stride`", "full path"]);
}

#[test]
fn no_features_make_an_empty_game() {
    assert_eq!(Simulation::new(link(&[]).unwrap()).tick().unwrap().calls, 0);
}

#[cascade::feature]
mod teleport {
    use super::*;

    #[committer]
    fn jump(to: &Move) -> Position {
        Position(100 * to.0)
    }
}

#[test]
fn two_committers_are_an_error_until_one_is_left_out() {
    let linker = Linker::new().feature(feature_of!(movement)).feature(feature_of!(teleport));
    assert_mentions(linker.link().unwrap_err(), &["two committers", "::place`", "::jump`", "linker.rs:", "without"]);
    assert_eq!(walk(linker.without(concat!(module_path!(), "::movement::place")).link().unwrap()), (100, 2));
}

#[test]
fn affected_by_without_a_committer_is_an_error() {
    #[cascade::feature(include = [Position])]
    mod frozen {
        use super::Position;
    }

    assert_mentions(link(&[feature_of!(frozen)]).unwrap_err(), &["Position", "no committer"]);
}

#[cascade::feature]
mod momentum {
    use super::*;

    #[reduce_when(Move)]
    fn keep_going() -> Walk {
        Walk
    }
}

#[test]
fn a_cycle_through_a_closed_read_is_printed_with_its_remedies() {
    assert!(link(&[feature_of!(momentum)]).is_ok());
    let error = link(&[feature_of!(momentum), feature_of!(walking)]).unwrap_err();
    assert_mentions(error, &["closed read", "::keep_going`", "::stride`", "`Later`", "again = ["]);
}

#[test]
fn a_rule_cannot_emit_what_it_stands_back_for() {
    #[cascade::feature]
    mod paradox {
        use super::*;

        #[reducer(on = Walk, unless = Move)]
        fn only_if_not() -> Move {
            Move(1)
        }
    }

    assert_mentions(link(&[feature_of!(paradox)]).unwrap_err(), &["closed read", "::only_if_not`"]);
}

#[test]
fn a_cycle_through_a_bag_is_an_error() {
    #[cascade::feature]
    mod canyon {
        use super::*;

        #[fact(bag)]
        struct Echo;

        #[reducer(on = Echo)]
        fn answer() -> Echo {
            Echo
        }
    }

    assert_mentions(link(&[feature_of!(canyon)]).unwrap_err(), &["the bag `Echo`", "::answer`"]);
}

#[test]
fn again_allows_a_cycle_whose_joins_are_marked() {
    #[cascade::feature]
    mod slide {
        use super::*;

        #[reduce_when(Move, each_pass)]
        fn keep_going() -> Walk {
            Walk
        }
    }

    let in_passes = |feature| Linker::new().feature(feature_of!(movement)).feature(feature).again::<Walk>().link();
    assert_mentions(in_passes(feature_of!(momentum)).unwrap_err(), &["::keep_going`", "add `each_pass`"]);
    assert_eq!(walk(in_passes(feature_of!(slide)).unwrap()), (1, 3));
}
