//! A game with steps, waits, timers, indexes and the shipped features, which fails in every way.

use cascade::{
    Builder, Guardrails, hierarchy,
    prelude::*,
    process::{self, Begin, Completed},
    reservation::{self, Granted, Keyed, Lost, ReserveKey},
};
use cascade_tests::schema;
use serde::{Deserialize, Serialize};

use crate::{
    errands::{self, Errand, Stall},
    standing::{Welcome, commit_relevance, derivations, derive_relevance, is_relevance_derived},
};

/// Tells one input, overwrite or timer from all others.
pub type Id = u32;

#[fact(bag)]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Order {
    #[priority]
    pub urgency: u8,
    pub id: Id,
    pub deed: Deed,
}

#[derive(Clone, Copy, Debug, PartialEq, Value, Serialize, Deserialize)]
pub enum Deed {
    Pay(i32),
    Go(u32),
    /// Spawns a trader in this cell.
    Hire(u32),
    /// Pays, waits for an answer, and pays this much.
    Haggle(i32),
    Answer,
    /// Takes this many steps.
    Spin(u32),
    Panic,
}

/// Fails before the tick `from`.
#[fact(bag)]
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bell {
    pub id: Id,
    pub from: u64,
}

#[fact(bag)]
#[derive(Serialize, Deserialize)]
pub struct Pay(pub i32);

#[fact(set)]
#[derive(Serialize, Deserialize)]
pub struct Go(u32);

#[fact(set)]
#[derive(Serialize, Deserialize)]
pub struct Answer;

#[fact(set)]
#[derive(Serialize, Deserialize)]
pub struct Spin(u32);

#[fact(set)]
pub struct Tock;

#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Gold(pub i32);

#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    #[index(unique)]
    pub number: u32,
    #[index]
    pub row: u32,
    #[index(spatial, cell = 4)]
    pub at: [i32; 2],
}

#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rent(pub i32);

/// Only the host writes it. One in eight is forged.
#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Seal(pub Id);

#[output]
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Clock(u32);

/// An order or a seal has taken effect.
#[event]
pub struct Applied(pub Id);

#[event]
pub struct Rung(pub Id);

pub const CELLS: u32 = 24;

pub fn cell(number: u32) -> Cell {
    Cell { number, row: number / 6, at: [number as i32 % 6, number as i32 / 6] }
}

/// Panics without the hook, which would print.
pub fn panic_if(condition: bool) {
    if condition {
        std::panic::resume_unwind(Box::new("unlucky"));
    }
}

#[cascade::feature]
mod market {
    use super::*;

    #[reducer(on = Order)]
    fn obey(me: Entity, order: &Order, applied: Publish<Applied>, spin: Then<Spin>, go: Emit<Go>) -> Option<Pay> {
        applied.publish(me, Applied(order.id));
        match order.deed {
            Deed::Pay(amount) => return Some(Pay(amount)),
            Deed::Go(number) => go.emit(me, Go(number)),
            Deed::Spin(steps) => spin.emit(me, Spin(steps)),
            deed => panic_if(deed == Deed::Panic),
        }
        None
    }

    #[reducer(on = Order)]
    fn hire(order: &Order, traders: Spawn<(Gold, Cell)>, wage: Later<Pay>, welcome: Emit<Welcome>) {
        if let Deed::Hire(number) = order.deed {
            let trader = traders.spawn((Gold(3), cell(number)));
            wage.after(2, trader, Pay(-4));
            welcome.emit(trader, Welcome);
        }
    }

    #[reducer(on = Order)]
    fn haggle(me: Entity, order: &Order, pay: Then<Pay>, answer: Wait<Answer>) -> Option<Answer> {
        if let Deed::Haggle(amount) = order.deed {
            pay.emit(me, Pay(1));
            answer.on(me);
            pay.emit(me, Pay(amount));
        }
        (order.deed == Deed::Answer).then_some(Answer)
    }

    #[reducer(on = Spin)]
    fn spin(me: Entity, spin: &Spin, then: Then<Spin>) {
        spin.0.checked_sub(1).into_iter().for_each(|left| then.emit(me, Spin(left)));
    }

    #[reducer(on = Bell)]
    fn ring(me: Entity, bell: &Bell, tick: Tick, rung: Publish<Rung>) -> Pay {
        panic_if(tick.0 < bell.from);
        rung.publish(me, Rung(bell.id));
        Pay(1)
    }

    #[reducer(on_change = Seal)]
    fn inspect(me: Entity, seal: &Seal, applied: Publish<Applied>) {
        panic_if(seal.0.is_multiple_of(8));
        applied.publish(me, Applied(seal.0));
    }

    #[reducer(each_tick, every = 2)]
    fn collect(rent: &Rent) -> Pay {
        Pay(-rent.0)
    }

    #[reducer(on = Mutation<Cell>)]
    fn tax(cell: &Cell, state: State, tick: Tick) -> Pay {
        panic_if((u64::from(cell.number) + tick.0).is_multiple_of(5));
        let in_row = state.index(Cell::BY_ROW).get(&cell.row).count();
        Pay(in_row as i32 - state.index(Cell::NEAR_AT).within_radius(&cell.at, 2).count() as i32)
    }

    #[reducer(on = Completed)]
    fn reward() -> Pay {
        Pay(3)
    }

    #[reducer(on = Granted)]
    fn charge() -> Pay {
        Pay(-1)
    }

    #[reducer(on = Lost)]
    fn fine() -> Pay {
        Pay(-2)
    }

    #[committer(on = Pay)]
    fn pay(gold: &mut Gold, pay: &Pay) -> Result<(), &'static str> {
        gold.0 += pay.0;
        if gold.0 == 13 { Err("an unlucky sum") } else { Ok(()) }
    }

    #[committer]
    fn go(go: &Go, mut rng: Rng) -> Cell {
        cell((go.0 + rng.below(2)) % CELLS)
    }

    #[reducer(on_change = Gold)]
    fn retire(gold: &Gold) -> Option<Destroy> {
        (gold.0 > 25).then_some(Destroy)
    }

    #[veto(Destroy)]
    fn spare(gold: &Gold) -> bool {
        gold.0 % 3 == 0
    }

    #[invariant]
    fn solvent(gold: &Gold) -> bool {
        gold.0 >= 0
    }

    // So no tick fits in a work budget of 1.
    #[reducer(each_tick)]
    fn tock(_: &Clock) -> Tock {
        Tock
    }

    #[committer]
    fn wind(clock: &Clock, _: &Tock) -> Clock {
        Clock(clock.0 + 1)
    }
}

mod town {
    use super::*;

    cascade::register!(market, derivations, errands, hierarchy, reservation, process);
}

pub fn builder(seed: u64) -> Builder {
    let schema = match seed % 3 {
        _ if is_relevance_derived(seed) => schema!(town, derive_relevance),
        0 => schema!(town, commit_relevance),
        _ => schema!(town),
    };
    let limits = Guardrails { steps: 24, ..Guardrails::default() };
    let limits = if seed.is_multiple_of(5) { Guardrails { facts: 90, ..limits } } else { limits };
    let builder = Simulation::builder(schema).seed(seed).guardrails(limits).global(Clock(0));
    builder.saveable::<Keyed<Stall>>().saveable::<ReserveKey<Stall>>().saveable::<Begin<Errand>>()
}
