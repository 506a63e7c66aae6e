//! The memory of a world in which each entity has two of 500 outputs, of four bytes each.

use cascade::{Prefab, prelude::*};
use fastrand::Rng;

use crate::{clock::timed, process, table::figure};

macro_rules! outputs {
    ($($module:ident $_:literal)*) => {
        $(mod $module {
            #[cascade::output]
            pub struct Out(pub u32);
        })*

        #[cascade::schema($($module::Out),*)]
        struct Game;

        const ATTACH: &[fn(&mut Prefab, u32)] = &[$(|prefab, value| prefab.insert($module::Out(value))),*];
    };
}

workloads::for_each_feature!(outputs);

pub fn run() {
    process::table_of_children(
        "Entities with two of 500 outputs each, spawned and published in one tick",
        &["ms", "MB before", "MB after", "peak MB"],
        &[("100,000", || populate(100_000)), ("1,000,000", || populate(1_000_000))],
    );
}

fn populate(entities: u32) -> Vec<String> {
    let (mut sim, mut rng) = (Simulation::new(Game), Rng::with_seed(3));
    let before = process::resident_megabytes();
    let (report, ms) = timed(|| {
        for value in 0..entities {
            let (mut prefab, first) = (Prefab::new(), rng.usize(..ATTACH.len()));
            for output in [first, (first + rng.usize(1..ATTACH.len())) % ATTACH.len()] {
                ATTACH[output](&mut prefab, value);
            }
            sim.spawn_prefab(prefab).unwrap();
        }
        sim.tick().unwrap()
    });
    assert_eq!(report.mutations, 2 * u64::from(entities));
    sim.tick().unwrap();
    vec![figure(ms), before, process::resident_megabytes(), process::peak_megabytes()]
}
