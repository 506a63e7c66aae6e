//! One game, which must give the same transcript in every build. `compare.sh` checks that.
//!
//! Its rules are in two other crates, and only the schema mentions them: a linker that drops
//! unused code must not drop them.

use std::time::Duration;

use cascade::{Simulation, TickOptions, TickStatus};
use portable_herd::Animal;
use portable_weather::Puddle;

const FOUNDERS: usize = 20;
const TICKS: usize = 60;

#[cascade::schema(portable_weather, portable_herd)]
struct Pasture;

/// The linked rules and their fingerprint, then the number of entities and timers and the state hash after each tick.
///
/// # Panics
///
/// If a time budget suspends no tick, or changes the result.
#[cfg_attr(target_family = "wasm", wasm_bindgen::prelude::wasm_bindgen)]
pub fn transcript() -> String {
    let (whole, _) = play(&TickOptions::new());
    let (sliced, suspensions) = play(&TickOptions::new().time_budget(Duration::from_nanos(1)));
    assert!(suspensions > 0, "the clock must advance");
    assert_eq!(whole, sliced);
    whole.join("\n")
}

/// The lines of the transcript, and how often a tick was suspended.
fn play(options: &TickOptions) -> (Vec<String>, usize) {
    let mut sim = Simulation::builder(Pasture).seed(7).build().unwrap();
    for founder in 0..FOUNDERS {
        sim.spawn((Animal::newborn(format!("cow {founder}"), None), Puddle(-0.0)));
    }

    let mut lines = Vec::from_iter(sim.schema().rules().map(|rule| rule.path().to_owned()));
    lines.push(format!("fingerprint {:016x}", sim.schema().fingerprint()));
    let mut suspensions = 0;
    for _ in 0..TICKS {
        while sim.tick_with(options).unwrap().status == TickStatus::Suspended {
            suspensions += 1;
        }
        let hash = sim.state_hash().unwrap();
        lines.push(format!("{} entities, {} timers, {hash:016x}", sim.state().entity_count(), sim.timer_count()));
    }
    (lines, suspensions)
}

#[cfg(test)]
mod tests {
    use super::{FOUNDERS, transcript};

    #[test]
    fn rules_that_nothing_calls_are_linked() {
        let transcript = transcript();
        let mut rules = Vec::from_iter(transcript.lines().filter_map(|line| line.strip_prefix("portable_")));
        rules.sort_unstable();
        assert_eq!(rules, ["herd::breed", "herd::drink", "herd::grow", "weather::gather", "weather::soak"]);
    }

    #[test]
    fn the_herd_grows_and_shrinks() {
        let transcript = transcript();
        let sizes = transcript.lines().filter_map(|line| line.split_once(" entities")?.0.parse::<usize>().ok());
        let sizes = Vec::from_iter(sizes);
        assert!(sizes.iter().any(|&size| size > 2 * FOUNDERS), "{sizes:?}");
        assert!(sizes.windows(2).any(|pair| pair[1] < pair[0]), "{sizes:?}");
    }
}
