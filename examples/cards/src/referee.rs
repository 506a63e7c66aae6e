//! A feature that refuses illegal actions. The rules trust their host, as the baseline does, so a search need not pay
//! for this.

use cascade::prelude::*;

use crate::{
    data::Content,
    rules::actions::{Action, legal},
};

cascade::register!(refuse);

/// The action was illegal, and has done nothing.
#[event]
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Refused;

/// A vetoed action answers no prompt either.
#[veto(Action)]
fn refuse(me: Entity, action: &Action, state: State, content: Res<Content>, refused: Publish<Refused>) -> bool {
    let is_illegal = !legal(state, &content, me).contains(action);
    if is_illegal {
        refused.publish(me, Refused);
    }
    is_illegal
}
