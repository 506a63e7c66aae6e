//! Which calls run on which threads.

use std::{
    collections::HashSet,
    sync::{Arc, Condvar, Mutex},
    thread::{self, ThreadId},
    time::Duration,
};

use cascade::{Schema, Threads, TickOptions, prelude::*};
use cascade_tests::schema;

/// Only a test that fails waits this long.
const PATIENCE: Duration = Duration::from_secs(20);

/// Enough to make any rule costly.
const PAUSE: Duration = Duration::from_micros(200);

/// Holds each call until calls have come on `wanted` threads. The first `alone` are not held.
#[derive(Default)]
struct Meeting {
    wanted: usize,
    alone: usize,
    threads: Mutex<Vec<ThreadId>>,
    arrival: Condvar,
}

impl Meeting {
    fn attend(&self) {
        let mut threads = self.threads.lock().unwrap();
        threads.push(thread::current().id());
        self.arrival.notify_all();
        // If other threads never come, only the first few calls wait for them.
        let is_waiting = |threads: &mut Vec<_>| {
            (self.alone + 1..=self.alone + self.wanted).contains(&threads.len()) && distinct(threads) < self.wanted
        };
        drop(self.arrival.wait_timeout_while(threads, PATIENCE, is_waiting));
    }
}

fn distinct(threads: &[ThreadId]) -> usize {
    threads.iter().collect::<HashSet<_>>().len()
}

#[fact]
struct Go;

#[output]
struct Here;

#[output]
struct There;

#[reducer(on = Go)]
fn reduces(meeting: Res<Meeting>) {
    meeting.attend();
}

#[reducer(on = Go)]
fn dawdles(pause: Res<Duration>, meeting: Res<Meeting>) {
    thread::sleep(*pause);
    meeting.attend();
}

#[veto(Go)]
fn vetoes(meeting: Res<Meeting>) -> bool {
    meeting.attend();
    false
}

#[reducer(each_tick)]
fn ticks(meeting: Res<Meeting>) {
    meeting.attend();
}

#[reduce_when(Go)]
fn joins(meeting: Res<Meeting>) {
    meeting.attend();
}

#[committer]
fn commits(_: &Go, meeting: Res<Meeting>) -> Here {
    meeting.attend();
    Here
}

#[committer]
fn also_commits(_: &Go, meeting: Res<Meeting>) -> There {
    meeting.attend();
    There
}

#[reducer(on = Go)]
fn spawns(meeting: Res<Meeting>, spawn: Spawn<()>) {
    meeting.attend();
    spawn.spawn(());
}

#[reducer(on = Go)]
fn postpones(me: Entity, meeting: Res<Meeting>, later: Later<Go>) {
    meeting.attend();
    later.after(9, me, Go);
}

#[reduce_batch_when(Go)]
fn batches(all: Batch<(Entity, &Go)>, meeting: Res<Meeting>) {
    all.for_each(|_| meeting.attend());
}

fn start(schema: Schema, threads: Threads) -> Simulation {
    Simulation::builder(schema).resource(Meeting::default()).resource(PAUSE).threads(threads).build().unwrap()
}

fn eager(count: usize) -> Threads {
    Threads::new(count).unwrap().eager()
}

/// The thread of each call in a tick with `facts` facts, whose calls wait for `wanted` threads.
fn meet(sim: &mut Simulation, facts: usize, wanted: usize, options: &TickOptions) -> Vec<ThreadId> {
    *sim.resource_mut() = Meeting { wanted, alone: sim.resource::<Meeting>().unwrap().alone, ..Meeting::default() };
    for _ in 0..facts {
        let entity = sim.spawn(());
        sim.emit(entity, Go);
    }
    sim.tick_with(options).unwrap();
    std::mem::take(sim.resource_mut::<Meeting>().threads.get_mut().unwrap())
}

/// Asserts that the tick makes `calls` calls, each once, on `wanted` threads.
#[track_caller]
fn assert_spreads(mut sim: Simulation, facts: usize, calls: usize, wanted: usize) {
    let threads = meet(&mut sim, facts, wanted, &TickOptions::new());
    assert_eq!((threads.len(), distinct(&threads)), (calls, wanted));
    assert!(threads.contains(&thread::current().id()), "the caller only waited");
}

#[test]
fn one_rule_of_each_kind_is_split_among_all_the_threads() {
    for schema in [schema!(reduces), schema!(vetoes), schema!(Go, ticks), schema!(joins), schema!(commits)] {
        for count in [1, 2, 8] {
            assert_spreads(start(schema.clone(), eager(count)), 100, 100, count);
        }
    }
}

#[test]
fn independent_rules_with_one_call_each_run_side_by_side() {
    assert_spreads(start(schema!(reduces, ticks, joins), eager(2)), 1, 3, 2);
    assert_spreads(start(schema!(commits, also_commits), eager(2)), 1, 2, 2);
}

#[test]
fn rules_that_spawn_set_timers_or_take_a_batch_stay_on_the_caller() {
    let mut sim = start(schema!(spawns, postpones, batches), eager(8));
    assert_eq!(meet(&mut sim, 2_000, 1, &TickOptions::new()), [thread::current().id(); 6_000]);
}

#[test]
fn a_rule_is_shared_once_it_has_proved_costly() {
    let mut sim = start(schema!(dawdles), Threads::new(2).unwrap());
    assert_eq!(meet(&mut sim, 4, 1, &TickOptions::new()), [thread::current().id(); 4]);
    assert_spreads(sim, 4, 4, 2);
}

#[test]
fn a_rule_that_becomes_costly_is_shared_before_long() {
    let mut sim = start(schema!(dawdles), Threads::new(2).unwrap());
    for (pause, ticks) in [(Duration::ZERO, 10), (PAUSE, 512)] {
        *sim.resource_mut() = pause;
        (0..ticks).for_each(|_| drop(meet(&mut sim, 2, 1, &TickOptions::new())));
    }
    assert_spreads(sim, 2, 2, 2);
}

#[test]
fn a_rule_is_split_under_budgets_and_while_it_is_traced() {
    for options in [TickOptions::new().work_budget(1_000), TickOptions::new().time_budget(PATIENCE)] {
        let mut sim = start(schema!(reduces), eager(2));
        sim.set_tracing(true);
        // A time budget times a rule's first call before it starts more.
        sim.resource_mut::<Meeting>().alone = 1;
        assert_eq!(distinct(&meet(&mut sim, 100, 2, &options)), 2);
        assert_eq!(sim.rule_costs().map(|cost| cost.calls).sum::<u64>(), 100);
    }
}

#[test]
fn a_pool_of_the_hosts_gives_as_many_threads_as_it_has() {
    let pool = Arc::new(rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap());
    let sim = || start(schema!(reduces), Threads::in_pool(pool.clone()).eager());
    assert_spreads(sim(), 100, 100, 3);
    pool.install(|| assert_spreads(sim(), 100, 100, 3));
    assert_spreads(start(schema!(reduces), Threads::global().eager()), 1_000, 1_000, rayon::current_num_threads());
}
