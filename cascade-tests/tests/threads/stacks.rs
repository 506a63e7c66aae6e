//! A rule has as much stack on a helper as on the thread that ticks.

use std::{
    hint::black_box,
    sync::{Arc, Barrier},
    thread,
};

use cascade::{Threads, prelude::*};
use cascade_tests::schema;

const FRAME: usize = 64 << 10;

/// With a number of bytes.
#[fact]
struct Dive(usize);

fn descend(bytes: usize) {
    let frame = [0_u8; FRAME];
    black_box(&frame);
    if bytes > FRAME {
        descend(bytes - FRAME);
    }
    black_box(&frame);
}

/// The barrier makes one of two calls run on a helper.
#[reducer(on = Dive)]
fn dive(dive: &Dive, barrier: Res<Barrier>) {
    barrier.wait();
    descend(dive.0);
}

#[test]
fn a_rule_that_fits_the_stack_of_the_caller_runs_in_any_pool() {
    let own_pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap());
    for threads in [Threads::new(2).unwrap(), Threads::in_pool(own_pool)] {
        // The second is more than the stack of the thread that made the pool.
        for stack in [8 << 20, 64 << 20] {
            let builder = Simulation::builder(schema!(dive)).resource(Barrier::new(2));
            let mut sim = builder.threads(threads.clone().eager()).build().unwrap();
            let divers = [(); 2].map(|()| sim.spawn(()));
            sim.emit_all(divers.map(|diver| (diver, Dive(stack / 4 * 3))));
            let ticking = thread::Builder::new().stack_size(stack).spawn(move || sim.tick().unwrap().calls);
            assert_eq!(ticking.unwrap().join().unwrap(), 2);
        }
    }
}
