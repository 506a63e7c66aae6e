//! A task of two stages, which reserves a stall by its key and then another trader.

use cascade::{
    prelude::*,
    process::{Completed, Ended, Ending, Interruption, Need, Proceed, Task, Tasks},
    reservation::{Key, KeyLost, Mode},
};
use serde::{Deserialize, Serialize};

use crate::game::Pay;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Named, Value, Serialize, Deserialize)]
pub struct Stall(pub u32);

impl Key for Stall {}

#[output]
#[derive(Clone, Debug, PartialEq, Named, Value, Serialize, Deserialize)]
pub enum Errand {
    Buy { stall: Stall, customer: Entity },
    Deliver { customer: Entity },
}

impl Task for Errand {
    type Key = Stall;

    fn work(&self) -> u32 {
        2
    }

    fn needs(&self) -> impl IntoIterator<Item = Need<Stall>> {
        match *self {
            Self::Buy { stall, .. } => [Need::key(stall, Mode::Exclusive)],
            Self::Deliver { customer } => [Need::entity(customer, Mode::Shared)],
        }
    }

    fn interruption(&self) -> Interruption {
        Interruption::Yield
    }
}

#[event]
pub struct Delivered;

cascade::register!(Tasks<Errand>, set_out, settle_up, evict);

#[reducer(on = Completed)]
fn set_out(errand: &Errand) -> Option<Proceed<Errand>> {
    let Errand::Buy { customer, .. } = *errand else { return None };
    Some(Proceed(Errand::Deliver { customer }))
}

#[reducer(on = Ended<Errand>)]
fn settle_up(me: Entity, ended: &Ended<Errand>, delivered: Publish<Delivered>) -> Option<Pay> {
    if ended.ending == Ending::Completed {
        delivered.publish(me, Delivered);
        return None;
    }
    Some(Pay(-1))
}

#[reducer(on = KeyLost<Stall>)]
fn evict() -> Pay {
    Pay(-1)
}
