//! Links a mod from another crate in both ways, and refuses mods that overstep.

use cascade::{Schema, feature_of, prelude::*};
use modding_contracts::{Position, Step};
use modding_game::{Modded, link, running::Run};
use modding_stamina::Fatigue;

/// A runner's position and fatigue after each tick: five of running, then three of rest.
fn race(schema: impl Into<Schema>) -> [(u32, Option<u32>); 8] {
    let mut sim = Simulation::new(schema);
    let runner = sim.spawn(Position(0));
    std::array::from_fn(|tick| {
        if tick < 5 {
            sim.emit(runner, Run);
        }
        sim.tick().unwrap();
        (sim.get::<Position>(runner).unwrap().0, sim.get::<Fatigue>(runner).map(|fatigue| fatigue.0))
    })
}

#[test]
fn a_mod_in_the_schema_vetoes_a_move_and_adds_an_output() {
    let race = race(Modded);
    assert_eq!(race.map(|(position, _)| position), [1, 2, 3, 3, 4, 4, 4, 4]);
    assert_eq!(race.map(|(_, fatigue)| fatigue), [Some(1), Some(2), Some(3), Some(2), Some(3), Some(2), Some(1), None]);
}

#[test]
fn a_mod_linked_at_start_up_plays_the_same() {
    let stamina = feature_of!(modding_stamina);
    assert_eq!(race(link(&[stamina]).unwrap()), race(Modded));
    assert_eq!(race(link(&[stamina, stamina]).unwrap()), race(Modded));
}

#[test]
fn without_the_mod_nobody_tires() {
    assert_eq!(race(link(&[]).unwrap()), [1, 2, 3, 4, 5, 5, 5, 5].map(|position| (position, None)));
}

#[cascade::feature]
mod killer {
    use super::*;

    #[reducer(on = Step)]
    fn trip() -> Destroy {
        Destroy
    }
}

/// It allows itself more than the game does.
#[cascade::feature(may_read = [Step, Position])]
mod spy {
    use super::*;

    #[veto(Step)]
    fn watch(at: &Position) -> bool {
        at.0 >= 10
    }
}

#[cascade::feature]
mod snoop {
    use super::*;

    #[veto(Step)]
    fn count(state: State) -> bool {
        state.entity_count() > 1
    }
}

#[test]
fn a_mod_that_oversteps_is_refused_with_its_rule_and_the_limit() {
    for (feature, named) in [
        (feature_of!(killer), ["killer::trip", "Destroy", "may_emit"]),
        (feature_of!(spy), ["spy::watch", "Position", "may_read"]),
        (feature_of!(snoop), ["snoop::count", "State", "may_read"]),
    ] {
        let message = link(&[feature_of!(modding_stamina), feature]).unwrap_err().to_string();
        assert!(named.iter().all(|name| message.contains(name)), "{message}");
    }
}
