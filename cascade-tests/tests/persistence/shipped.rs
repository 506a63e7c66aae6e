//! Files from before processes had rates and tasks.
//!
//! Four workers began jobs of 20 in tick 0, with strides 1, 8, 8 and 8. The first two reserved a bench, the first for 12
//! ticks. In tick 3 the third began to wait for 5 ticks and the fourth was interrupted, and in tick 5 the first got a stride
//! of 4. The saves are from before tick 6, with a `Resume` queued for the fourth.

use cascade::{
    history::History,
    prelude::*,
    process::{self, Advanced, Process},
    reservation::{self, Reserved},
};
use cascade_tests::simulation;

#[event]
struct Worked(u32);

#[reducer(on = Advanced)]
fn tell(me: Entity, advanced: &Advanced, out: Publish<Worked>) {
    out.publish(me, Worked(advanced.work));
}

#[test]
fn saved_jobs_and_reservations_end_when_they_would_have() {
    for save in [&include_bytes!("fixtures/format-2-jobs.save")[..], include_bytes!("fixtures/format-2-jobs.json")] {
        let mut sim = simulation!(process, reservation, tell);
        sim.load(save).unwrap();
        let (mut ends, mut expiries, mut worked) = (Vec::new(), Vec::new(), [0; 4]);
        for tick in 6..40 {
            sim.tick().unwrap();
            let ended = sim.mutations::<Process>().filter(|it| it.next().is_none());
            ends.extend(ended.map(|it| (it.entity().slot(), tick)));
            expiries.extend(sim.mutations::<Reserved>().map(|it| (it.entity().slot(), tick)));
            sim.events::<Worked>().for_each(|(worker, work)| worked[worker.slot() as usize - 2] += work.0);
        }
        ends.sort_unstable();
        assert_eq!((ends, expiries), (vec![(2, 20), (3, 20), (4, 25), (5, 23)], vec![(2, 12)]));
        // They had reported 5, 1, 3 and 3.
        assert_eq!((worked, sim.timer_count()), ([15, 19, 17, 17], 0));
    }
}

#[test]
fn recorded_jobs_are_rebuilt() {
    let mut sim = simulation!(process, reservation);
    History::open(&include_bytes!("fixtures/format-2-jobs.history")[..]).unwrap().rebuild(&mut sim).unwrap();
    let processes = sim.state().query::<&Process>();
    assert_eq!(Vec::from_iter(processes.iter().map(|process| process.done(5))), [5, 5, 3, 3]);
}
