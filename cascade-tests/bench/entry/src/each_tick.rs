//! `each-tick`: a reducer and a committer for each of the fifty meters.

use cascade::{Prefab, prelude::*};
use parity::each_tick::{self, EachTick, advance, record};
use workloads::{Checksum, Engine};

use crate::host;

#[output]
struct Pace(each_tick::Pace);

macro_rules! rules {
    ($($module:ident $rule:literal)*) => {
        $(#[cascade::feature]
        mod $module {
            use super::*;

            #[fact]
            struct Advanced(u32);

            #[output(affected_by = Advanced)]
            pub struct Meter(pub u32);

            #[reducer(each_tick)]
            fn run(tick: Tick, pace: &Pace, meter: &Meter) -> Option<Advanced> {
                advance($rule, tick.0 as u32, pace.0, meter.0).map(Advanced)
            }

            #[committer]
            fn store(advanced: &Advanced) -> Meter {
                Meter(advanced.0)
            }
        })*

        #[cascade::schema($($module),*)]
        struct Game;

        fn prefab(pace: Pace) -> Prefab {
            let mut prefab = Prefab::new();
            prefab.insert(pace);
            $(prefab.insert($module::Meter(0));)*
            prefab
        }

        const CONSUMERS: &[fn(&Simulation, &mut Checksum)] = &[$(|sim, sum| {
            host::changes::<$module::Meter>(sim).for_each(|(index, next)| record($rule, index, next.0, sum));
        }),*];
    };
}

parity::for_each_rule!(rules);

pub struct Entry(Simulation);

impl Engine<EachTick> for Entry {
    fn new(paces: &Vec<each_tick::Pace>) -> Self {
        let mut sim = Simulation::new(Game);
        for (index, &pace) in (0..).zip(paces) {
            assert_eq!(sim.spawn_prefab(prefab(Pace(pace))), Ok(host::handle(index)));
        }
        sim.tick().unwrap();
        Self(sim)
    }

    fn tick(&mut self, _: &[()]) -> Checksum {
        let mut sum = Checksum::default();
        self.0.tick().unwrap();
        CONSUMERS.iter().for_each(|consume| consume(&self.0, &mut sum));
        sum
    }
}
