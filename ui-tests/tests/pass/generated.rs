//! Features that `macro_rules!` writes, whose fragments reach the attributes in invisible groups.

use cascade::prelude::*;

use crate::rule_names;

macro_rules! feature {
    (
        $name:ident,
        $(#[$meta:meta])* $vis:vis $rule:ident($input:ident: $fact:ty) -> $result:ty $body:block
        $($item:item)*
    ) => {
        #[cascade::feature]
        mod $name {
            use super::*;

            $(#[$meta])*
            #[reducer(on = $fact)]
            $vis fn $rule($input: &$fact) -> $result $body

            $($item)*
        }
    };
}

#[fact]
struct Hit(u32);

#[fact]
struct Damage(u32);

#[output]
struct Taken(u32);

feature! {
    combat,
    /// Doubles a hit.
    double(hit: Hit) -> Damage {
        Damage(2 * hit.0)
    }

    #[committer]
    fn record(damage: &Damage) -> Taken {
        Taken(damage.0)
    }
}

#[cascade::schema(combat)]
struct Game;

#[test]
fn rules_made_of_fragments_are_registered() {
    assert_eq!(rule_names(Game::SCHEMA), ["double", "record"]);

    let mut sim = Simulation::new(Game);
    let troll = sim.spawn(());
    sim.emit(troll, Hit(3));
    sim.tick().unwrap();
    assert_eq!(sim.get::<Taken>(troll).map(|taken| taken.0), Some(6));
}
