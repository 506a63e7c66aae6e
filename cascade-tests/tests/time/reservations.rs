//! Who may use what.

use std::collections::BTreeSet;

use cascade::{
    SaveFormat,
    prelude::*,
    reservation::{self, Capacity, Denial, Granted, Holders, Loss, Lost, Mode, Refused, Release, Reserve, Reserved},
};
use cascade_tests::simulation;
use fastrand::Rng as Dice;

use Mode::{Exclusive, Shared, Units};
use Told::{No, Over, Yes};

/// What an owner was told about a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Told {
    Yes,
    No(Denial),
    Over(Loss),
}

#[event]
struct Heard(Entity, Told);

#[reduce_when(any(Granted, Refused, Lost))]
fn listen(me: Entity, granted: Facts<Granted>, refused: Facts<Refused>, lost: Facts<Lost>, out: Publish<Heard>) {
    lost.iter().for_each(|it| out.publish(me, Heard(it.target, Over(it.reason))));
    granted.iter().for_each(|it| out.publish(me, Heard(it.target, Yes)));
    refused.iter().for_each(|it| out.publish(me, Heard(it.target, No(it.reason))));
}

/// A target with room for 4, and three pawns.
struct Yard {
    sim: Simulation,
    target: Entity,
    pawns: [Entity; 3],
}

impl Yard {
    fn new() -> Self {
        Self::of(simulation!(reservation, listen))
    }

    fn of(mut sim: Simulation) -> Self {
        Self { target: sim.spawn(Capacity(4)), pawns: [(); 3].map(|()| sim.spawn(())), sim }
    }

    fn ask(&mut self, pawn: usize, mode: Mode, priority: i32) -> &mut Self {
        self.sim.emit(self.pawns[pawn], Reserve { priority, ..Reserve::new(self.target, mode) });
        self
    }

    fn rent(&mut self, pawn: usize, ticks: u32) -> &mut Self {
        self.sim.emit(self.pawns[pawn], Reserve { ticks: Some(ticks), ..Reserve::new(self.target, Units(2)) });
        self
    }

    /// Runs a tick, and gives what each pawn was told, by pawn.
    fn tick(&mut self) -> Vec<(usize, Told)> {
        self.sim.tick().unwrap();
        let mut told = Vec::from_iter(self.sim.events::<Heard>().map(|(pawn, heard)| (self.number(pawn), heard.1)));
        told.sort_by_key(|&(pawn, _)| pawn);
        told
    }

    fn number(&self, pawn: Entity) -> usize {
        self.pawns.iter().position(|&other| other == pawn).unwrap()
    }

    fn holders(&self) -> Vec<usize> {
        let holders = self.sim.get::<Holders>(self.target).into_iter().flat_map(Holders::iter);
        holders.map(|held| self.number(held.owner)).collect()
    }
}

#[test]
fn only_an_exclusive_reservation_or_a_full_capacity_keeps_another_out() {
    let modes = [Exclusive, Shared, Units(2), Units(3)];
    let fits = [[false; 4], [false, true, true, true], [false, true, true, false], [false, true, false, false]];
    for (first, fits) in modes.into_iter().zip(fits) {
        for (second, fits) in modes.into_iter().zip(fits) {
            let answer = |denial| (1, if fits { Yes } else { No(denial) });
            assert_eq!(Yard::new().ask(0, first, 0).ask(1, second, 0).tick(), [(0, Yes), answer(Denial::LostConflict)]);

            let mut yard = Yard::new();
            yard.ask(0, first, 0).tick();
            assert_eq!(yard.ask(1, second, 0).tick(), [answer(Denial::Blocked)]);
        }
    }
}

#[test]
fn a_request_that_can_never_be_granted_is_rejected() {
    let mut yard = Yard::new();
    yard.sim.emit(yard.pawns[1], Reserve::new(yard.pawns[2], Units(1)));
    assert_eq!(yard.ask(0, Units(5), 9).tick(), [0, 1].map(|pawn| (pawn, No(Denial::Rejected))));
    yard.sim.destroy(yard.target);
    yard.tick();
    assert_eq!(yard.ask(0, Shared, 0).tick(), [(0, No(Denial::Rejected))]);
}

#[test]
fn a_higher_priority_is_served_first_and_a_smaller_request_gets_what_is_left() {
    let told = Yard::new().ask(0, Units(2), 0).ask(1, Units(1), 0).ask(2, Units(3), 1).tick();
    assert_eq!(told, [(0, No(Denial::LostConflict)), (1, Yes), (2, Yes)]);
}

#[test]
fn a_higher_priority_displaces_the_newest_of_the_lowest_and_no_more() {
    let mut yard = Yard::new();
    yard.ask(0, Units(2), 0).ask(1, Units(2), 0).tick();
    assert_eq!(yard.ask(2, Units(1), 1).tick(), [(1, Over(Loss::Displaced(yard.pawns[2]))), (2, Yes)]);
    assert_eq!((yard.holders(), yard.sim.get::<Reserved>(yard.pawns[1])), (vec![2, 0], None));
}

#[test]
fn nobody_is_displaced_unless_that_makes_room() {
    let mut yard = Yard::new();
    yard.ask(0, Shared, 0).ask(1, Shared, 5).tick();
    assert_eq!(yard.ask(2, Exclusive, 5).tick(), [(2, No(Denial::Blocked))]);
    assert_eq!(yard.holders(), [1, 0]);
}

#[test]
fn an_owners_newest_request_replaces_its_reservation_unless_it_is_refused() {
    let mut yard = Yard::new();
    yard.ask(0, Units(1), 0).ask(1, Units(1), 0).tick();
    assert_eq!(yard.ask(0, Units(2), 7).ask(0, Units(3), 0).tick(), [(0, Yes)]);
    assert_eq!(yard.ask(0, Units(4), 0).tick(), [(0, No(Denial::Blocked))]);
    assert_eq!(yard.sim.get::<Holders>(yard.target).unwrap().of(yard.pawns[0]).unwrap().mode, Units(3));
}

#[test]
fn each_reservation_expires_in_its_own_tick_and_frees_the_target_at_once() {
    let mut yard = Yard::new();
    yard.rent(0, 3).rent(1, 0).tick();
    assert_eq!(yard.tick(), [(1, Over(Loss::Expired))]);
    assert_eq!(yard.ask(2, Exclusive, 0).tick(), [(2, No(Denial::Blocked))]);
    assert_eq!(yard.ask(2, Exclusive, 0).tick(), [(0, Over(Loss::Expired)), (2, Yes)]);
    assert_eq!(yard.sim.timer_count(), 0);
}

#[test]
fn renewing_puts_the_expiry_off_and_leaves_no_timers_behind() {
    let mut yard = Yard::new();
    for _ in 0..9 {
        assert_eq!((yard.rent(0, 3).tick(), yard.sim.timer_count()), (vec![(0, Yes)], 1));
    }
    assert_eq!([yard.tick(), yard.tick(), yard.tick()], [vec![], vec![], vec![(0, Over(Loss::Expired))]]);
}

#[test]
fn the_last_release_leaves_no_timer_behind() {
    let mut yard = Yard::new();
    yard.rent(0, 100).rent(1, 100).tick();
    for (pawn, timers) in [(0, 1), (1, 0)] {
        yard.sim.emit(yard.pawns[pawn], Release::All);
        assert_eq!((yard.tick(), yard.sim.timer_count()), (vec![], timers));
    }

    yard.sim.emit(yard.pawns[2], Release::All);
    assert_eq!((yard.rent(2, 100).tick(), yard.sim.timer_count()), (vec![(2, Yes)], 0));
}

#[test]
fn a_release_or_the_owners_end_frees_the_target_from_the_next_tick() {
    let endings: [fn(&mut Yard); 3] = [
        |yard| yard.sim.emit(yard.pawns[0], Release::Target(yard.target)),
        |yard| yard.sim.emit(yard.pawns[0], Release::All),
        |yard| yard.sim.destroy(yard.pawns[0]),
    ];
    for end in endings {
        let mut yard = Yard::new();
        yard.ask(0, Exclusive, 0).tick();
        end(&mut yard);
        assert_eq!(yard.ask(1, Exclusive, 0).tick(), [(1, No(Denial::Blocked))]);
        assert_eq!((yard.sim.get::<Holders>(yard.target), yard.sim.get::<Reserved>(yard.pawns[0])), (None, None));
        assert_eq!(yard.ask(1, Exclusive, 0).tick(), [(1, Yes)]);
    }
}

#[test]
fn releasing_one_target_keeps_the_others() {
    let Yard { mut sim, target, pawns: [owner, other, _] } = Yard::new();
    sim.emit_all([target, other].map(|target| (owner, Reserve::new(target, Exclusive))));
    sim.emit(owner, Release::Target(target));
    sim.tick().unwrap();
    assert_eq!(sim.get::<Reserved>(owner).unwrap().targets(), [other]);
}

#[test]
fn a_grant_may_lead_to_the_end_of_the_target_in_its_tick() {
    #[reducer(on = Granted)]
    fn eat(granted: &Granted, destroy: Emit<Destroy>) {
        destroy.emit(granted.target, Destroy);
    }

    let mut yard = Yard::of(simulation!(reservation, listen, eat));
    assert_eq!(yard.rent(0, 5).tick(), [(0, Over(Loss::Destroyed)), (0, Yes)]);
    assert_eq!((yard.sim.get::<Reserved>(yard.pawns[0]), yard.sim.timer_count()), (None, 0));
}

#[test]
fn an_answer_leads_to_a_request_in_its_tick_through_then() {
    #[reducer(on = Refused)]
    fn insist(me: Entity, refused: &Refused, then: Then<Reserve>) {
        then.emit(me, Reserve { priority: 1, ..Reserve::new(refused.target, Units(3)) });
    }

    #[reducer(on = Lost)]
    fn make_do(me: Entity, lost: &Lost, then: Then<Reserve>) {
        then.emit(me, Reserve { ticks: Some(9), ..Reserve::new(lost.target, Units(1)) });
    }

    let mut yard = Yard::of(simulation!(reservation, listen, insist, make_do));
    yard.rent(0, 5).tick();
    let displaced = Over(Loss::Displaced(yard.pawns[1]));
    assert_eq!(yard.ask(1, Units(3), 0).tick(), [(0, displaced), (0, Yes), (1, No(Denial::Blocked)), (1, Yes)]);
    assert_eq!((yard.holders(), yard.sim.timer_count()), (vec![1, 0], 1));
    check_books(&yard.sim);
}

#[test]
fn an_answer_is_in_the_step_of_its_request() {
    #[reducer(on = Reserve, unless = Granted)]
    fn despair() -> Destroy {
        Destroy
    }

    let mut yard = Yard::of(simulation!(reservation, listen, despair));
    yard.ask(0, Exclusive, 0).ask(1, Exclusive, 0).tick();
    assert_eq!(yard.sim.destroyed(), [yard.pawns[1]]);
}

#[test]
fn a_lowered_capacity_displaces_nobody_and_admits_only_those_who_need_none() {
    #[fact]
    struct Crumble;

    #[committer]
    fn crumble(_: &Crumble) -> Capacity {
        Capacity(1)
    }

    let mut yard = Yard::of(simulation!(reservation, listen, crumble));
    yard.sim.emit(yard.target, Crumble);
    yard.ask(0, Units(3), 0).tick();
    assert_eq!(yard.ask(1, Units(1), 0).ask(2, Shared, 1).tick(), [(1, No(Denial::Blocked)), (2, Yes)]);
}

#[test]
fn reservations_their_expiry_and_queued_requests_survive_a_save() {
    for format in [SaveFormat::Binary, SaveFormat::Json] {
        let mut yard = Yard::new();
        yard.rent(0, 2).ask(1, Units(2), 0).tick();
        yard.sim.emit(yard.pawns[1], Release::All);
        let save = yard.ask(2, Units(1), 0).sim.save(format).unwrap();
        yard.sim = simulation!(reservation, listen);
        yard.sim.load(&save).unwrap();
        assert_eq!([yard.tick(), yard.tick()], [[(2, No(Denial::Blocked))], [(0, Over(Loss::Expired))]]);
        assert!(yard.holders().is_empty());
    }
}

#[test]
fn a_crowd_shares_one_target_in_the_order_of_asking() {
    let Yard { mut sim, target, .. } = Yard::new();
    let crowd = Vec::from_iter((0..20_000).map(|_| sim.spawn(())));
    let holders = |sim: &Simulation| Vec::from_iter(sim.get::<Holders>(target).unwrap().iter().map(|held| held.owner));
    let told = |sim: &Simulation, told| sim.events::<Heard>().filter(|(_, heard)| heard.1 == told).count();

    sim.emit_all(crowd.iter().map(|&pawn| (pawn, Reserve::new(target, Shared))));
    sim.tick().unwrap();
    assert_eq!(told(&sim, Yes), crowd.len());
    assert_eq!(holders(&sim), crowd);

    // Four get a unit, which makes theirs the newest reservations. The rest keep what they have.
    sim.emit_all(crowd.iter().map(|&pawn| (pawn, Reserve::new(target, Units(1)))));
    sim.tick().unwrap();
    assert_eq!((told(&sim, Yes), told(&sim, No(Denial::LostConflict))), (4, crowd.len() - 4));
    assert_eq!(holders(&sim), [&crowd[4..], &crowd[..4]].concat());
}

/// If each request looked at each holder, this would take a billion steps.
#[test]
fn a_crowd_displaces_another_and_passes_over_those_who_still_fit() {
    const CROWD: u32 = 15_000;
    let mut sim = simulation!(reservation, listen);
    let target = sim.spawn(Capacity(CROWD * (CROWD + 2)));
    let [big, small, strong, greedy] = [(); 4].map(|()| Vec::from_iter((0..CROWD).map(|_| sim.spawn(()))));
    let ask = |sim: &mut Simulation, crowd: &[Entity], units, priority| {
        sim.emit_all(crowd.iter().map(|&pawn| (pawn, Reserve { priority, ..Reserve::new(target, Units(units)) })));
    };
    ask(&mut sim, &big, CROWD + 1, 1);
    ask(&mut sim, &small, 1, 0);
    sim.tick().unwrap();
    ask(&mut sim, &strong, CROWD + 1, 3);
    ask(&mut sim, &greedy, CROWD + 1, 2);
    sim.tick().unwrap();

    assert!(sim.get::<Holders>(target).unwrap().iter().map(|held| held.owner).eq([strong, small].concat()));
    let beaten = sim.events::<Heard>().filter(|(_, heard)| heard.1 == No(Denial::LostConflict));
    assert!(beaten.map(|(pawn, _)| pawn).eq(greedy));
}

/// Each holder in turn stays if it fits beside the request. Gives `None` if one that must stay does not.
fn naively_granted(
    holders: &[(Entity, Reserve)],
    new: (Entity, Reserve),
    capacity: u32,
) -> Option<Vec<(Entity, Reserve)>> {
    let units = |request: Reserve| if let Units(units) = request.mode { units } else { 0 };
    let (mut left, mut staying) = (capacity.checked_sub(units(new.1))?, Vec::new());
    for &(owner, held) in holders.iter().filter(|held| held.0 != new.0) {
        if held.mode != Exclusive && new.1.mode != Exclusive && units(held) <= left {
            left -= units(held);
            staying.push((owner, held));
        } else if held.priority >= new.1.priority {
            return None;
        }
    }
    staying.insert(staying.partition_point(|held| held.1.priority >= new.1.priority), new);
    Some(staying)
}

#[test]
fn at_random_the_holders_are_those_of_a_naive_ledger() {
    for seed in 0..60 {
        let (mut dice, mut sim) = (Dice::with_seed(seed), simulation!(reservation));
        let (capacity, mut expected) = (dice.u32(5..30), Vec::new());
        let (target, mut pawns) = (sim.spawn(Capacity(capacity)), [(); 20].map(|()| sim.spawn(())));
        for round in 0..20 {
            dice.shuffle(&mut pawns);
            let mut requests = Vec::from_iter(pawns[..8].iter().map(|&pawn| {
                let mode =
                    if dice.u8(..30) == 0 { Exclusive } else { [Shared, Units(dice.u32(..8))][dice.usize(..5).min(1)] };
                (pawn, Reserve { priority: round / 2 + dice.i32(0..4), ..Reserve::new(target, mode) })
            }));
            sim.emit_all(requests.clone());
            sim.tick().unwrap();

            requests.sort_by_key(|request| -request.1.priority);
            expected =
                requests.into_iter().fold(expected, |held, new| naively_granted(&held, new, capacity).unwrap_or(held));
            let holders = sim.get::<Holders>(target).into_iter().flat_map(Holders::iter);
            assert!(
                holders.map(|held| (held.owner, held.mode)).eq(expected.iter().map(|it| (it.0, it.1.mode))),
                "seed {seed}"
            );
        }
    }
}

/// Asserts that no target is overbooked, and that owners and targets agree.
fn check_books(sim: &Simulation) {
    let (state, mut pairs) = (sim.state(), 0);
    for (target, holders, capacity) in state.query::<(Entity, &Holders, &Capacity)>() {
        let units = holders.iter().map(|held| if let Units(units) = held.mode { units } else { 0 });
        assert!(units.sum::<u32>() <= capacity.0);
        for held in holders.iter() {
            assert!(held.mode != Exclusive || holders.iter().len() == 1);
            assert!(held.expires.is_none_or(|expires| expires >= sim.tick_number()));
            assert!(state.get::<Reserved>(held.owner).unwrap().targets().contains(&target));
            pairs += 1;
        }
    }
    assert_eq!(state.query::<&Reserved>().iter().map(|reserved| reserved.targets().len()).sum::<usize>(), pairs);
}

#[test]
fn at_random_no_target_is_overbooked_and_each_request_gets_one_answer() {
    /// Unlike `sim.destroy`, it spares the entity's other inputs.
    #[fact]
    struct Perish;

    #[reducer(on = Perish)]
    fn perish() -> Destroy {
        Destroy
    }

    let mut displaced = 0;
    for seed in 0..40 {
        let (mut dice, mut sim) = (Dice::with_seed(seed), simulation!(reservation, listen, perish));
        let mut all = Vec::new();
        for _ in 0..40 {
            all.retain(|&entity| sim.is_alive(entity));
            all.extend((all.len()..6).map(|_| sim.spawn(Capacity(dice.u32(..6)))));
            let mut asked = Vec::new();
            for _ in 0..8 {
                let [owner, target] = [(); 2].map(|()| all[dice.usize(..all.len())]);
                let mode = [Exclusive, Shared, Units(1), Units(2), Units(3)][dice.usize(..5)];
                let ticks = dice.bool().then(|| dice.u32(..5));
                match dice.u8(..20) {
                    0 => sim.emit(owner, Perish),
                    1 => sim.emit(owner, Release::All),
                    2 | 3 => sim.emit(owner, Release::Target(target)),
                    _ => {
                        sim.emit(owner, Reserve { target, mode, priority: dice.i32(0..3), ticks });
                        asked.push((owner, target));
                    }
                }
            }
            sim.tick().unwrap();
            check_books(&sim);

            let answers = sim.events::<Heard>().filter(|(_, heard)| !matches!(heard.1, Over(_)));
            let mut answered = Vec::from_iter(answers.map(|(owner, heard)| (owner, heard.0)));
            answered.sort();
            assert_eq!(answered, Vec::from_iter(BTreeSet::from_iter(asked)), "seed {seed}");
            displaced += sim.events::<Heard>().filter(|(_, heard)| matches!(heard.1, Over(Loss::Displaced(_)))).count();
        }
    }
    assert!(displaced > 300, "{displaced} displacements are too tame");
}
