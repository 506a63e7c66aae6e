//! A tree stays small, whatever the tick.

use cascade::{Guardrails, What, explain::Source, prelude::*};
use cascade_tests::{guarded, schema};

use crate::traced;

#[fact(set)]
struct Count(u32);

#[output]
struct Done(usize);

#[test]
fn a_long_chain_keeps_both_ends_and_counts_the_rest() {
    #[fact]
    struct Zero;

    #[reducer(on = Count)]
    fn count_down(count: &Count) -> Result<Count, Zero> {
        count.0.checked_sub(1).map(Count).ok_or(Zero)
    }
    #[committer]
    fn finish(_: &Zero) -> Done {
        Done(0)
    }

    let mut sim = guarded(schema!(count_down, finish), Guardrails::default());
    sim.set_tracing(true);
    sim.emit(Entity::GLOBAL, Count(99_999));
    sim.tick().unwrap();
    let why = sim.why::<Done>(Entity::GLOBAL).unwrap();
    let facts = why.nodes().map(|node| match node.what {
        What::Gap(facts) => facts,
        what => usize::from(matches!(what, What::Fact(..))),
    });
    assert_eq!(facts.sum::<usize>(), 100_001);
    let root = why.nodes().last().unwrap();
    assert_eq!((root.what.to_string(), root.source), ("Count(99999)".to_owned(), Source::Host));
    assert!(why.to_string().lines().count() < 40, "{why}");
}

#[test]
fn a_wide_node_counts_the_causes_that_it_omits() {
    #[committer]
    fn tally(counts: Facts<Count>) -> Done {
        Done(counts.len())
    }

    let mut sim = traced(schema!(tally));
    sim.emit_all((0..20_000).map(|number| (Entity::GLOBAL, Count(number))));
    sim.tick().unwrap();
    let why = sim.why::<Done>(Entity::GLOBAL).unwrap();
    assert_eq!(why.causes.len() + why.omitted, 20_000);
    assert!(why.to_string().ends_with("└─ … 19988 more"), "{why}");
}

#[test]
fn a_fact_behind_two_others_is_explained_once() {
    #[fact]
    struct Start;
    #[fact]
    struct Middle;

    #[reducer(on = Start)]
    fn begin() -> Middle {
        Middle
    }
    #[reducer(on = Middle)]
    fn fork() -> [Count; 2] {
        [Count(1), Count(2)]
    }
    #[committer]
    fn tally(counts: Facts<Count>) -> Done {
        Done(counts.len())
    }

    let mut sim = traced(schema!(begin, fork, tally));
    sim.emit(Entity::GLOBAL, Start);
    sim.tick().unwrap();
    let text = sim.why::<Done>(Entity::GLOBAL).unwrap().to_string();
    assert!(text.ends_with("└─ Middle on #global, as above") && text.matches("Start").count() == 1, "{text}");
}
