//! On random games, a fork and a speculation do what the original then does, and leave no trace in it.

use std::panic::{self, AssertUnwindSafe};

use cascade::{
    Admission, Builder, OnFailure, OnIncomplete, Relevance, SaveFormat, Snapshot, Threads, TickOptions, TickStatus,
    history::{History, Level},
    prelude::*,
};

use crate::game::*;

const NAMES: u32 = 12;

/// Plays random moves, and notes all that it can see after each.
struct Player {
    dice: fastrand::Rng,
    snapshots: Vec<Snapshot>,
    seen: Vec<String>,
    /// Decides on the speculations between moves, if there are any.
    daydreams: Option<fastrand::Rng>,
}

impl Player {
    fn play(sim: &mut Simulation, seed: u64, daydreams: bool) -> Vec<String> {
        let daydreams = daydreams.then(|| fastrand::Rng::with_seed(!seed));
        let mut player =
            Self { dice: fastrand::Rng::with_seed(seed), snapshots: Vec::new(), seen: Vec::new(), daydreams };
        // A copy of a suspended tick starts again, and so would stop at other points. An even seed ends that tick.
        if seed.is_multiple_of(2) {
            player.tick(sim, TickOptions::new().on_failure(OnFailure::Isolate));
        }
        for _ in 0..12 {
            player.make_move(sim);
            player.daydream(sim);
            player.look(sim);
        }
        player.seen.push(format!("{:?}", sim.save(SaveFormat::Binary)));
        player.seen
    }

    fn daydream(&mut self, sim: &mut Simulation) {
        let Some(seed) = self.daydreams.as_mut().map(|dice| dice.u64(..)).filter(|seed| seed % 16 < 2) else { return };
        let ended = panic::catch_unwind(AssertUnwindSafe(|| {
            sim.speculate(|sim| {
                Self::play(sim, seed / 16, seed % 3 == 0);
                if seed % 16 == 0 {
                    panic::resume_unwind(Box::new("woken"));
                }
            })
        }));
        assert_eq!(ended.err().map(|payload| payload.is::<&str>()), (seed % 16 == 0).then_some(true));
    }

    fn make_move(&mut self, sim: &mut Simulation) {
        let dice = &mut self.dice;
        let (name, number) = (dice.u32(..NAMES), dice.u32(..8));
        // A handle may be dead, or not yet given out.
        let anyone = Entity::from_bits(dice.u64(..2) << 32 | dice.u64(..8)).unwrap();
        let units = Vec::from_iter(sim.state().query::<Entity>().iter());
        let entity = dice.choice(units).filter(|_| dice.u8(..8) > 0).unwrap_or(anyone);
        match dice.u8(..30) {
            0..=1 => self.seen.push(format!("{:?}", sim.try_spawn(fighter(name)))),
            2..=4 => sim.emit_all([(entity, Hit(number)), (anyone, Hit(1))]),
            5 => sim.emit(entity, Roll),
            6 if number < 3 => sim.emit(entity, Loot),
            6 => sim.emit(entity, Feint),
            7 => sim.emit(entity, Rename(name)),
            8 => sim.emit(entity, Summon(name)),
            9 => sim.emit_all([(entity, Echo(number)), (entity, Echo(number))]),
            10 if number < 4 => sim.emit(entity, Jam),
            10 => sim.destroy(entity),
            11 => self.seen.push(format!("{:?}", sim.try_after(number, entity, Hit(2)))),
            12 => sim.set_relevance(entity, [Relevance::Dormant, Relevance::Visible(1)][number as usize % 2]),
            13 => self.seen.push(format!("{:?}", sim.try_reseed(name.into()))),
            14 => sim.overwrite(entity, Health(number * 20)),
            15 => sim.overwrite(entity, (unit(name), Poison(number * 2 + 1))),
            16 => self.snapshots.extend(sim.snapshot()),
            17 => self.seen.extend(dice.choice(&self.snapshots).map(|snapshot| format!("{:?}", sim.restore(snapshot)))),
            18..=20 => self.tick(sim, TickOptions::new().input_budget(1, Admission::VisibleFirst)),
            21..=23 => self.tick(sim, TickOptions::new().work_budget(1 + u64::from(number) * 2)),
            24 => self.tick(sim, TickOptions::new().work_budget(2).on_incomplete(OnIncomplete::RollBack)),
            _ => self.tick(sim, TickOptions::new()),
        }
    }

    fn tick(&mut self, sim: &mut Simulation, options: TickOptions) {
        let outcome = sim.tick_with(&options);
        self.daydream(sim);
        self.seen.push(format!("{outcome:?}"));
        if outcome.is_ok_and(|report| report.status == TickStatus::Committed) {
            self.seen.extend(sim.all_mutations().map(|mutation| format!("{mutation:?} {:?}", mutation.why())));
            self.seen.extend(sim.all_events().map(|event| format!("{event:?}")));
        }
    }

    fn look(&mut self, sim: &mut Simulation) {
        self.seen.push(format!("{:?}", (sim.state_hash(), sim.tick_number(), sim.timer_count())));
        self.seen.extend(sim.waiting().map(|stack| format!("{stack:?}")));
        let state = sim.state();
        let rows = state.query::<(Entity, Option<&Unit>, Option<&Health>, Option<&Bag>, Option<&Poison>)>();
        self.seen.extend(rows.iter().map(|row| format!("{row:?} {:?}", sim.relevance(row.0))));
        let named = Vec::from_iter((0..NAMES).map(|name| state.index(Unit::BY_NAME).get(&name)));
        let teams = [0, 1].map(|team| Vec::from_iter(state.index(Unit::BY_TEAM).get(&team)));
        let near = Vec::from_iter(state.index(Unit::NEAR_AT).within_box(&[2, 0], &[7, 0]));
        self.seen.push(format!("{named:?} {teams:?} {near:?}"));
    }
}

#[track_caller]
fn assert_same(ours: &[String], theirs: &[String], what: &str) {
    ours.iter().zip(theirs).for_each(|(ours, theirs)| assert_eq!(ours, theirs, "{what}"));
    assert_eq!(ours.len(), theirs.len(), "{what}");
}

/// Plays two equal games, and copies only the second. Returns how many copies were of a suspended tick, and how
/// many of one that waited for its retry.
fn check(seed: u64, [plain, copied]: &mut [Simulation; 2]) -> [usize; 2] {
    let views = [&mut *plain, &mut *copied].map(|sim| (sim.subscribe::<Bag>(), sim.subscribe_events::<Rolled>()));
    let (mut reused, mut unfinished) = (copied.fork(), [0; 2]);
    for round in 0..12 {
        let seed = (seed * 100 + round) * 2 + u64::from(!copied.is_suspended());
        unfinished[usize::from(!copied.is_suspended())] += usize::from(copied.state_hash().is_err());
        // Or it would always have come the same way as the original.
        Player::play(&mut reused, seed + 1_000_000, false);
        copied.fork_into(&mut reused);
        let expected = Player::play(plain, seed, false);
        let results = [
            ("a fork", Player::play(&mut copied.fork(), seed, false)),
            ("a reused fork", Player::play(&mut reused, seed, false)),
            ("a speculation", copied.speculate(|sim| Player::play(sim, seed, true))),
            ("the original", Player::play(copied, seed, true)),
        ];
        results.iter().for_each(|(what, seen)| assert_same(seen, &expected, &format!("{what}, seed {seed}")));
        let [ours, theirs] = views.each_ref().map(|(bags, rolls)| (bags.read(), rolls.read().len()));
        assert_eq!(ours, theirs, "seed {seed}");
    }
    unfinished
}

fn twins(builder: impl Fn() -> Builder) -> [Simulation; 2] {
    [(); 2].map(|()| duel_in(builder()).0)
}

#[test]
fn copies_agree_with_the_original() {
    let counts = Vec::from_iter((0..10).map(|seed| check(seed, &mut twins(|| with_waits().tracing(seed % 3 == 0)))));
    assert!((0..2).all(|kind| counts.iter().map(|counts| counts[kind]).sum::<usize>() >= 5), "{counts:?}");
}

#[test]
fn copies_agree_with_an_original_on_threads() {
    let threads = Threads::new(2).unwrap().eager();
    (1_000..1_002).for_each(|seed| _ = check(seed, &mut twins(|| with_waits().threads(threads.clone()))));
}

#[test]
fn copies_leave_a_recording_as_it_is_and_can_follow_it() {
    for seed in 2_000..2_004 {
        let mut games = twins(with_waits);
        let recordings = games.each_mut().map(|sim| sim.record(Vec::new(), Level::Replay).unwrap());
        check(seed, &mut games);
        // A recording has no queue, so the last tick must leave none but its reactions.
        let isolate = TickOptions::new().on_failure(OnFailure::Isolate);
        games.iter_mut().for_each(|sim| (0..2).for_each(|_| _ = sim.tick_with(&isolate).unwrap()));
        let ([bytes, other_bytes], [mut plain, mut copied]) = (recordings.map(|it| it.finish().unwrap()), games);
        assert!(bytes == other_bytes, "seed {seed}");

        let history = || History::open(&bytes[..]).unwrap();
        let replayed = copied.speculate(|sim| history().replay(sim).map(|()| sim.state_hash())).unwrap();
        let rebuilt = copied.speculate(|sim| history().rebuild(sim).map(|()| sim.state_hash())).unwrap();
        assert!([replayed, rebuilt, copied.state_hash()].iter().all(|hash| *hash == plain.state_hash()), "seed {seed}");
    }
}
