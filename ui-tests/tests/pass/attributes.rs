//! The user's own attributes and items, beside cascade's.

use cascade::prelude::*;

use crate::rule_names;

// `Absent` is declared nowhere, so anything that outlives its `#[cfg(false)]` fails to compile.
#[cascade::feature]
mod conditional {
    use cascade::prelude::*;

    #[fact(set)]
    pub struct Hit {
        #[cfg(false)]
        pub source: Absent,
        #[cfg(true)]
        pub power: u32,
    }

    #[fact]
    pub enum Order {
        #[cfg(false)]
        Flee(Absent),
        Halt,
    }

    #[cfg(false)]
    #[fact]
    pub struct Before(Absent);

    #[fact]
    #[cfg(false)]
    pub struct After(Absent);

    #[output]
    pub struct Taken(pub u32);

    #[cfg(false)]
    #[reducer(on = Absent)]
    fn before() {}

    #[reducer(on = Absent)]
    #[cfg(false)]
    fn after() {}

    #[cfg(true)]
    #[reducer(on = Order)]
    fn stumble(#[cfg(false)] _: &Absent, #[cfg(true)] _: Entity) -> Hit {
        Hit { power: 1 }
    }

    #[committer]
    fn add(#[cfg(false)] _: &Absent, hits: Facts<Hit>) -> Taken {
        Taken(hits.iter().map(|hit| hit.power).sum())
    }

    #[cfg(false)]
    mod absent {
        #[reducer(on = Absent)]
        fn inside() {}
    }
}

#[cascade::schema(conditional)]
struct Conditional;

#[test]
fn cfg_removes_fields_variants_parameters_and_whole_declarations() {
    use conditional::{Hit, Order, Taken};

    assert_eq!(rule_names(Conditional::SCHEMA), ["stumble", "add"]);

    let mut sim = Simulation::new(Conditional);
    let troll = sim.spawn(());
    sim.emit_all([2, 2, 4].map(|power| (troll, Hit { power })));
    sim.emit(troll, Order::Halt);
    sim.tick().unwrap();
    assert_eq!(sim.get::<Taken>(troll).map(|taken| taken.0), Some(1 + 2 + 4));
}

mod listing {
    use cascade::prelude::*;

    #[fact]
    #[derive(Clone, Debug, PartialEq)]
    pub struct Count(pub u32);

    #[reducer(on = Count)]
    pub fn count_down(count: &Count) -> Option<Count> {
        count.0.checked_sub(1).map(Count)
    }

    #[expect(dead_code, reason = "the build fails unless this rule draws the warning")]
    #[reducer(on = Count)]
    fn forgotten() {}

    cascade::register!(count_down);
}

#[test]
fn a_rule_listed_nowhere_is_left_out_and_draws_a_warning() {
    #[cascade::schema(listing)]
    struct Game;

    assert_eq!(rule_names(Game::SCHEMA), ["count_down"]);
}

#[test]
fn a_rule_is_still_a_function_and_a_fact_keeps_its_derives() {
    use listing::{Count, count_down};

    assert_eq!(count_down(&Count(3)), Some(Count(2)));
}
