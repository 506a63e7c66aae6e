//! What a tick costs against the number of pending timers.

use cascade::prelude::*;

use crate::{
    clock::{median, timed},
    table::{self, figure},
};

const TICKS_A_SAMPLE: u32 = 20;

/// Sets itself again, this many ticks ahead.
#[fact]
struct Alarm(u32);

#[reducer(on = Alarm)]
fn ring(me: Entity, alarm: &Alarm, later: Later<Alarm>) {
    later.after(alarm.0, me, Alarm(alarm.0));
}

#[cascade::schema(ring)]
struct Game;

pub fn run() {
    table::header("µs for a tick, by pending timers", &["1,000", "10,000", "100,000", "1,000,000"]);
    for (label, due) in [("none due", 0), ("10 due and set again", 10), ("1,000 due and set again", 1_000)] {
        table::row(label, &[1_000, 10_000, 100_000, 1_000_000].map(|pending| figure(1e3 * measure(pending, due))));
    }
}

fn measure(pending: u32, due: u32) -> f64 {
    let mut sim = Simulation::new(Game);
    let (period, quiet_ticks) = pending.checked_div(due).map_or((pending, 1_000_000), |period| (period, 0));
    for timer in 0..pending {
        let entity = sim.spawn(());
        sim.after(quiet_ticks + 1 + timer % period, entity, Alarm(period));
    }
    median(51, || {
        let (rung, ms) = timed(|| (0..TICKS_A_SAMPLE).map(|_| sim.tick().unwrap().accepted).sum::<u64>());
        assert_eq!((rung, sim.timer_count()), (u64::from(due * TICKS_A_SAMPLE), pending as usize));
        ms / f64::from(TICKS_A_SAMPLE)
    })
}
