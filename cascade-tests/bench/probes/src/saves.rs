//! Saving a world to memory, and loading it into a new simulation, once each.

use cascade::{SaveFormat, Simulation};

use crate::{
    army,
    clock::timed,
    table::{self, figure},
};

pub fn run() {
    table::header("Saves of entities with five outputs, of 80 bytes together", &["MB", "ms to save", "ms to load"]);
    for count in [100_000, 1_000_000] {
        let (mut sim, entities) = army::muster(count);
        for format in [SaveFormat::Binary, SaveFormat::Json] {
            let (save, saving) = timed(|| sim.save(format).unwrap());
            let mut loaded = Simulation::new(army::Game);
            let ((), loading) = timed(|| loaded.load(&save).unwrap());
            assert!(army::is_as_mustered(&loaded, &entities));
            table::row(
                &format!("{count} entities, {format:?}"),
                &[save.len() as f64 / 1e6, saving, loading].map(figure),
            );
        }
    }
}
