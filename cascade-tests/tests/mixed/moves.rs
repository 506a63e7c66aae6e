//! What a host does besides calling `tick`.

use cascade::{
    Admission, Relevance, TickOptions,
    failure::Retry,
    hierarchy::Reparent,
    prelude::*,
    process::{Begin, Command, Job, Stride},
    reservation::{Capacity, Mode, Release, Reserve, ReserveKey},
};
use fastrand::Rng;

use crate::{
    errands::{Errand, Stall},
    game::*,
    ledger::Ledger,
    standing::is_relevance_derived,
};

pub type Budget = Option<(usize, Admission)>;

/// The budgets that change results.
#[derive(Clone, Copy, Debug)]
pub struct Budgets {
    pub inputs: Budget,
    pub timers: Budget,
    pub each_tick: Budget,
}

impl Budgets {
    pub fn random(dice: &mut Rng) -> Self {
        let orders = [Admission::Fifo, Admission::PriorityFirst, Admission::RelevantFirst, Admission::VisibleFirst];
        let mut budget = |end: usize| dice.bool().then(|| (dice.usize(..end), orders[dice.usize(..4)]));
        Self { inputs: budget(10), timers: budget(3), each_tick: budget(4) }
    }

    pub fn options(self) -> TickOptions {
        let mut options = TickOptions::new();
        let setters = [TickOptions::input_budget, TickOptions::timer_budget, TickOptions::each_tick_budget];
        for (budget, set) in [self.inputs, self.timers, self.each_tick].into_iter().zip(setters) {
            if let Some((count, order)) = budget {
                options = set(options, count, order);
            }
        }
        options
    }
}

#[derive(Clone, Debug)]
pub enum Move {
    Order(Order),
    Seal(Id),
    OverwriteGold(i32),
    OverwriteCell(u32),
    Destroy,
    SetRelevance(Relevance),
    Reparent(Reparent),
    Reserve(Reserve),
    ReserveStall(ReserveKey<Stall>),
    Release,
    Begin(Errand),
    Command(Command),
    // The others are only made between ticks.
    Spawn { gold: i32, cell: u32 },
    SetBell(u32, Bell),
    Cancel(Retry),
}

/// The moves between two calls of `tick`, each with its entity.
pub type Frame = Vec<(Entity, Move)>;

pub fn random_frame(seed: u64, dice: &mut Rng, sim: &Simulation, ledger: &mut Ledger) -> Frame {
    let living = Vec::from_iter(sim.state().query::<(Entity, &Gold)>().iter().map(|(entity, _)| entity));
    let mut frame = Frame::new();
    if !ledger.has_tick_begun {
        for _ in 0..if living.len() < 4 { 2 } else { dice.usize(..6) / 5 } {
            frame.push((Entity::GLOBAL, Move::Spawn { gold: dice.i32(-1..12), cell: dice.u32(..CELLS) }));
        }
        frame.extend(ledger.retries.pop().filter(|_| dice.u8(..4) == 0).map(|it| (it.entity(), Move::Cancel(it))));
    }
    let most = [1, 2, 4, 12][dice.usize(..4)];
    for _ in 0..dice.usize(..=most) {
        let (Some(&entity), Some(&other)) = (dice.choice(&living), dice.choice(&living)) else { break };
        let id = ledger.new_id();
        let next = random_move(dice, id, other, sim.tick_number());
        // A later seal of the frame would replace it.
        let is_sealed = || frame.iter().any(|(_, earlier)| matches!(earlier, Move::Seal(_)));
        match next {
            Move::Seal(_) if is_sealed() => {}
            Move::SetRelevance(_) if is_relevance_derived(seed) => {}
            Move::SetBell(..) if ledger.has_tick_begun => {}
            _ => frame.push((entity, next)),
        }
    }
    frame
}

fn random_move(dice: &mut Rng, id: Id, other: Entity, tick: u64) -> Move {
    let (urgency, small) = (dice.u8(..3), dice.u32(..4));
    let order = |deed| Move::Order(Order { urgency, id, deed });
    match dice.u8(..44) {
        0..=9 => order(Deed::Pay(dice.i32(-8..9))),
        10..=13 => order(Deed::Go(dice.u32(..CELLS))),
        14 => order(Deed::Hire(dice.u32(..CELLS))),
        15..=16 => order(Deed::Haggle(dice.i32(-12..4))),
        17..=18 => order(Deed::Answer),
        19..=20 => order(Deed::Spin([0, 3, 12, u32::MAX][small as usize])),
        21 => order(Deed::Panic),
        22..=23 => Move::Seal(id),
        24 => Move::OverwriteGold(dice.i32(-2..20)),
        25 => Move::OverwriteCell(dice.u32(..CELLS)),
        26..=27 => Move::Destroy,
        28..=30 => Move::SetRelevance(
            [Relevance::Dormant, Relevance::Hidden(urgency.into()), Relevance::Visible(urgency.into())]
                [dice.usize(..3)],
        ),
        31 => Move::Reparent(Reparent((small > 0).then_some(other))),
        32..=33 => {
            let mode = [Mode::Exclusive, Mode::Shared, Mode::Units(1), Mode::Units(2)][small as usize];
            Move::Reserve(Reserve {
                priority: urgency.into(),
                ticks: Some(dice.u32(1..6)),
                ..Reserve::new(other, mode)
            })
        }
        34 => Move::Release,
        35..=36 => Move::Command(Command::Start(Job { kind: 0, target: other, work: 1 + small * 2 })),
        37 => Move::Command([Command::Wait(2), Command::Interrupt, Command::Resume, Command::Abort][small as usize]),
        38..=40 => Move::Begin(Errand::Buy { stall: Stall(small), customer: other }),
        41 => Move::ReserveStall(ReserveKey {
            priority: urgency.into(),
            ticks: Some(2),
            ..ReserveKey::new(Stall(small), Mode::Exclusive)
        }),
        _ => Move::SetBell(small, Bell { id, from: tick + dice.u64(..6) }),
    }
}

pub fn make(frame: &Frame, sim: &mut Simulation, ledger: &mut Ledger) {
    for (entity, next) in frame.iter().cloned() {
        match next {
            Move::Order(order) => {
                ledger.expect(order.id, entity);
                sim.emit(entity, order);
            }
            Move::Seal(id) => {
                ledger.expect(id, entity);
                sim.overwrite(entity, Seal(id));
            }
            Move::OverwriteGold(gold) => sim.overwrite(entity, Gold(gold)),
            Move::OverwriteCell(number) => sim.overwrite(entity, cell(number)),
            Move::Destroy => sim.destroy(entity),
            Move::SetRelevance(relevance) => sim.set_relevance(entity, relevance),
            Move::Reparent(reparent) => sim.emit(entity, reparent),
            Move::Reserve(reserve) => sim.emit(entity, reserve),
            Move::ReserveStall(reserve) => sim.emit(entity, reserve),
            Move::Begin(errand) => sim.emit(entity, Begin(errand)),
            Move::Release => sim.emit(entity, Release::All),
            Move::Command(command) => sim.emit(entity, command),
            Move::Spawn { gold, cell: number } => {
                _ = sim.try_spawn((Gold(gold), cell(number), Rent(gold % 3), Capacity(2), Stride(1 + number % 3)));
            }
            Move::SetBell(ticks, bell) => ledger.expect_bell(bell.id, entity, sim.after(ticks, entity, bell)),
            Move::Cancel(retry) => ledger.cancel(sim, retry),
        }
    }
}
