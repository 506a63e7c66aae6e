//! Rolling back 8 ticks, with 1% of the entities changing in each, against cloning the components.
//!
//! Either side plays the ticks, keeps a way back to before each, and goes back to the first.

use std::hint::black_box;

use fastrand::Rng;

use crate::{
    army::{self, Health, Inventory, March, Position, Rotation, Velocity},
    clock::{median, timed},
    table::{self, figure},
};

const TICKS: usize = 8;
const SAMPLES: usize = 41;

/// Who marches in each tick.
type Orders = [Vec<usize>; TICKS];

pub fn run() {
    table::header(
        "ms to play 8 ticks and roll them back; the cost of rollback is the rest, after the ticks alone",
        &["whole", "ticks alone", "rollback"],
    );
    for entities in [100_000, 1_000_000] {
        let [ours, theirs] = [journal, clones].map(|side| {
            let (whole, alone) = (side(entities, true), side(entities, false));
            [whole, alone, whole - alone]
        });
        table::row(&format!("{entities} entities, cascade"), &ours.map(figure));
        table::row(&format!("{entities} entities, clones"), &theirs.map(figure));
        table::row("clones / cascade", &[0, 1, 2].map(|column| figure(theirs[column] / ours[column])));
    }
}

fn measure(entities: usize, mut play: impl FnMut(&Orders)) -> f64 {
    let mut rng = Rng::with_seed(5);
    median(SAMPLES, || {
        let orders = [(); _].map(|()| {
            // One of each hundred, so that none comes twice.
            let mut marchers = Vec::from_iter((0..entities).step_by(100).map(|first| first + rng.usize(..100)));
            rng.shuffle(&mut marchers);
            marchers
        });
        timed(|| play(&orders)).1
    })
}

fn journal(count: usize, rolls_back: bool) -> f64 {
    let (mut sim, entities) = army::muster(count);
    let ms = measure(count, |orders| {
        let snapshots = orders.each_ref().map(|marchers| {
            let snapshot = rolls_back.then(|| sim.snapshot().unwrap());
            marchers.iter().for_each(|&marcher| sim.emit(entities[marcher], March));
            sim.tick().unwrap();
            snapshot
        });
        if let Some(first) = &snapshots[0] {
            sim.restore(first).unwrap();
        }
    });
    assert_eq!(army::is_as_mustered(&sim, &entities), rolls_back);
    ms
}

type Columns = (Vec<Position>, Vec<Velocity>, Vec<Rotation>, Vec<Health>, Vec<Inventory>);

/// The copies reuse their memory, so each is five `memcpy`s.
fn clones(count: usize, rolls_back: bool) -> f64 {
    let mut world: Columns = army::soldiers(count).collect();
    let mut copies: [Columns; TICKS] = Default::default();
    let ms = measure(count, |orders| {
        for (marchers, saved) in orders.iter().zip(&mut copies) {
            if rolls_back {
                copy(&world, saved);
            }
            for &marcher in marchers {
                world.0[marcher] = army::advance(&March, &world.0[marcher], &world.1[marcher]);
                world.3[marcher] = army::tire(&March, &world.3[marcher]);
            }
        }
        if rolls_back {
            copy(&copies[0], &mut world);
        }
    });
    assert_eq!(world.0.into_iter().eq(army::soldiers(count).map(|soldier| soldier.0)), rolls_back);
    ms
}

fn copy(from: &Columns, to: &mut Columns) {
    to.0.clone_from(&from.0);
    to.1.clone_from(&from.1);
    to.2.clone_from(&from.2);
    to.3.clone_from(&from.3);
    to.4.clone_from(&from.4);
    black_box(to);
}
