//! The shipped features catch up when a failure makes their timers and reactions come late.

use std::ops::Range;

use cascade::{
    OnFailure, SaveFormat, Schema, TickOptions,
    hierarchy::{self, Parent, Reparent},
    prelude::*,
    process::{self, Advanced, Command, Completed, Job, Process, Stride},
    reservation::{self, Holders, Loss, Lost, Mode, Reserve, Reserved},
};
use cascade_tests::schema;
use fastrand::Rng as Dice;

/// The ticks in which the game's rules panic.
struct Outage(Range<u64>);

impl Outage {
    fn pass(&self, tick: Tick) {
        if self.0.contains(&tick.0) {
            // Unlike `panic!`, it prints nothing.
            std::panic::resume_unwind(Box::new("outage"));
        }
    }
}

#[event]
#[derive(Clone, Copy, Debug, PartialEq)]
enum Seen {
    Advanced(u32),
    Completed,
    Lost(Loss),
    Destroyed,
}

#[reducer(on = Advanced)]
fn advance(me: Entity, advanced: &Advanced, outage: Res<Outage>, tick: Tick, out: Publish<Seen>) {
    outage.pass(tick);
    out.publish(me, Seen::Advanced(advanced.work));
}

#[reducer(on = Completed)]
fn complete(me: Entity, outage: Res<Outage>, tick: Tick, out: Publish<Seen>) {
    outage.pass(tick);
    out.publish(me, Seen::Completed);
}

#[reducer(on = Lost)]
fn lose(me: Entity, lost: &Lost, outage: Res<Outage>, tick: Tick, out: Publish<Seen>) {
    outage.pass(tick);
    out.publish(me, Seen::Lost(lost.reason));
}

#[reducer(on = Destroy)]
fn die(me: Entity, outage: Res<Outage>, tick: Tick, out: Publish<Seen>) {
    outage.pass(tick);
    out.publish(me, Seen::Destroyed);
}

struct Game {
    sim: Simulation,
    /// Each event, with its tick.
    seen: Vec<(u64, Entity, Seen)>,
    failures: usize,
}

impl Game {
    fn new(outage: Range<u64>) -> Self {
        let schema: Schema = schema!(hierarchy, process, reservation, advance, complete, lose, die);
        let sim = Simulation::builder(schema).resource(Outage(outage)).build().unwrap();
        Self { sim, seen: Vec::new(), failures: 0 }
    }

    fn run_to(&mut self, end: u64) {
        for tick in self.sim.tick_number()..end {
            self.failures +=
                self.sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap().failures.len();
            self.seen.extend(self.sim.events::<Seen>().map(|(entity, &seen)| (tick, entity, seen)));
        }
    }

    fn start(&mut self, stride: u32, work: u32) -> Entity {
        let worker = self.sim.spawn(Stride(stride));
        self.sim.emit(worker, Command::Start(Job { kind: 0, target: worker, work }));
        worker
    }

    fn rent(&mut self, owner: Entity, target: Entity, ticks: u32) {
        self.sim.emit(owner, Reserve { ticks: Some(ticks), ..Reserve::new(target, Mode::Shared) });
    }
}

// A timer that fails in ticks 2, 3 and 5 comes again in tick 9.
const OUTAGE: Range<u64> = 2..6;

#[test]
fn a_late_process_reports_all_its_work_and_ends_on_time_if_it_still_can() {
    let mut game = Game::new(OUTAGE);
    let (short, long) = (game.start(1, 2), game.start(1, 10));
    game.run_to(20);
    let of = |worker| Vec::from_iter(game.seen.iter().filter(|seen| seen.1 == worker).map(|seen| (seen.0, seen.2)));
    assert_eq!(of(short), [(1, Seen::Advanced(1)), (9, Seen::Advanced(1)), (9, Seen::Completed)]);
    assert_eq!(
        of(long),
        [(1, Seen::Advanced(1)), (9, Seen::Advanced(8)), (10, Seen::Advanced(1)), (10, Seen::Completed)]
    );
    assert_eq!(game.sim.timer_count(), 0);
}

#[test]
fn a_process_whose_wait_ends_late_completes_as_soon_as_its_timer_comes() {
    // No fact of the feature's leads to this rule at the end of a wait, but the change of status does.
    #[invariant]
    fn is_calm(_: &Process, tick: Tick) -> bool {
        !OUTAGE.contains(&tick.0)
    }

    let sim = Simulation::builder(schema!(process, complete, is_calm)).resource(Outage(0..0)).build().unwrap();
    let mut game = Game { sim, ..Game::new(0..0) };
    let worker = game.start(1, 3);
    game.sim.emit(worker, Command::Wait(2));
    game.run_to(20);
    // The invariant does not judge a process that has ended.
    assert_eq!((game.seen, game.failures), (vec![(5, worker, Seen::Completed)], 2));
}

#[test]
fn a_late_review_ends_each_reservation_that_has_expired_meanwhile() {
    let mut game = Game::new(OUTAGE);
    let [bench, first, second, third] = [(); 4].map(|()| game.sim.spawn(()));
    [(first, 2), (second, 7), (third, 12)].into_iter().for_each(|(owner, ticks)| game.rent(owner, bench, ticks));
    game.run_to(20);
    let expired = Seen::Lost(Loss::Expired);
    assert_eq!(game.seen, [(9, first, expired), (9, second, expired), (12, third, expired)]);
    assert_eq!((game.sim.get::<Holders>(bench), game.sim.timer_count()), (None, 0));
}

#[test]
fn a_request_need_not_wait_for_a_late_review() {
    let mut game = Game::new(OUTAGE);
    let [bed, old, new] = [(); 3].map(|()| game.sim.spawn(()));
    game.rent(old, bed, 2);
    game.run_to(7);
    game.sim.emit(new, Reserve::new(bed, Mode::Exclusive));
    game.run_to(8);
    assert_eq!(game.seen, [(7, old, Seen::Lost(Loss::Expired))]);
    assert_eq!((game.sim.get::<Reserved>(new).unwrap().targets(), game.sim.timer_count()), (&[bed][..], 0));
}

#[test]
fn an_orphan_follows_its_parent_late_unless_it_is_adopted_meanwhile() {
    let mut game = Game::new(OUTAGE);
    let [dead, living] = [(); 2].map(|()| game.sim.spawn(()));
    game.sim.destroy(dead);
    game.run_to(1);
    let [orphan, adopted, adopted_just_in_time] = [(); 3].map(|()| game.sim.spawn(Parent(dead)));
    for (tick, child) in [(8, adopted), (9, adopted_just_in_time)] {
        game.run_to(tick);
        game.sim.emit(child, Reparent(Some(living)));
    }
    game.run_to(20);
    assert_eq!(game.seen, [(0, dead, Seen::Destroyed), (9, orphan, Seen::Destroyed)]);
    assert_eq!(game.sim.timer_count(), 0);
}

#[test]
fn at_random_an_outage_leaves_no_process_reservation_or_child_stuck() {
    let mut failures = 0;
    for seed in 0..40 {
        let mut dice = Dice::with_seed(seed);
        let start = dice.u64(2..12);
        let mut game = Game::new(start..start + dice.u64(1..16));
        let dead = game.sim.spawn(());
        game.sim.destroy(dead);
        let jobs = [(); 4].map(|()| dice.u32(..20)).map(|work| (game.start(dice.u32(..6), work), work));
        for tick in 1..40 {
            game.run_to(tick);
            let [one, other] = [(); 2].map(|()| jobs[dice.usize(..jobs.len())].0);
            match dice.u8(..6) {
                0 => game.sim.emit(one, Command::Wait(dice.u32(..4))),
                1 => game.sim.emit(one, Command::Resume),
                2 => game.sim.overwrite(one, Stride(dice.u32(..6))),
                3 => game.rent(one, other, dice.u32(..6)),
                4 => _ = game.sim.spawn(Parent(dead)),
                _ => {
                    let save = game.sim.save(SaveFormat::Binary).unwrap();
                    game.sim.load(&save).unwrap();
                }
            }
        }
        game.run_to(100);

        for (worker, work) in jobs {
            let seen = || game.seen.iter().filter(|seen| seen.1 == worker).map(|seen| seen.2);
            let worked = seen().map(|seen| if let Seen::Advanced(work) = seen { work } else { 0 }).sum::<u32>();
            assert_eq!((worked, seen().filter(|&seen| seen == Seen::Completed).count()), (work, 1), "seed {seed}");
            let state = game.sim.state();
            assert!(!state.has::<Process>(worker) && !state.has::<Holders>(worker) && !state.has::<Reserved>(worker));
        }
        assert_eq!((game.sim.state().entity_count(), game.sim.timer_count()), (jobs.len(), 0), "seed {seed}");
        failures += game.failures;
    }
    assert!(failures > 200, "{failures} failures are too tame");
}

#[test]
fn a_bad_each_tick_call_holds_up_no_process_that_feeds_the_same_output() {
    #[fact(bag)]
    struct Ore(i32);
    #[output]
    struct Stock(i32);

    #[reducer(on = Advanced)]
    fn mine(advanced: &Advanced, ore: Emit<Ore>) {
        ore.emit(advanced.job.target, Ore(1));
    }

    #[reducer(each_tick)]
    fn leak(_: &Stock, tick: Tick) -> Option<Ore> {
        (tick.0 == 3).then_some(Ore(-1_000_000))
    }

    #[committer(on = Ore)]
    fn store(stock: &mut Stock, ore: &Ore) {
        stock.0 += ore.0;
    }

    #[invariant]
    fn is_not_negative(stock: &Stock) -> bool {
        stock.0 >= 0
    }

    let mut sim = Simulation::new(schema!(process, mine, leak, store, is_not_negative));
    let pile = sim.spawn(Stock(0));
    for _ in 0..100 {
        let miner = sim.spawn(());
        sim.emit(miner, Command::Start(Job { kind: 0, target: pile, work: 10 }));
    }
    let isolate = TickOptions::new().on_failure(OnFailure::Isolate);
    let failures: usize = (0..=10).map(|_| sim.tick_with(&isolate).unwrap().failures.len()).sum();
    assert_eq!((failures, sim.state().query::<&Process>().count(), sim.get::<Stock>(pile).unwrap().0), (1, 0, 1_000));
}
