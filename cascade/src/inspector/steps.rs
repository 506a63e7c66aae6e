//! A tick's calls in order, as the page wants them.

use hashbrown::HashSet;
use serde::Serialize;

use super::{
    Recorder,
    tree::{Item, Node},
};
use crate::{
    Entity,
    schema::TypeInfo,
    tools::explain::{self, Details, Explainer, Held},
};

/// The most facts, and the most outputs, that a call lists as taken.
const TAKEN: usize = 12;

/// A fact that no call of the tick has made, with its step.
pub(super) type Arrival = (usize, Node);

/// A call: its number, step, rule and subject; the facts and the outputs that it took, and how many more are left out;
/// what it changed; and what it made, with the step of each fact.
#[derive(Serialize)]
pub(super) struct Call(
    usize,
    usize,
    u32,
    Option<u32>,
    Vec<Item>,
    Vec<Item>,
    usize,
    Option<Item>,
    Vec<(Item, Option<usize>)>,
);

impl Recorder<'_> {
    pub fn arrivals(&mut self, explainer: Explainer<'_>, followed: &HashSet<Entity>) -> Vec<Arrival> {
        let arrivals = explainer.arrivals().filter(|(_, why)| followed.contains(&why.entity));
        arrivals.map(|(step, why)| (step, self.root(&why))).collect()
    }

    /// The calls that are for the `followed` entities or that a tree refers to, and each step's count of omitted calls.
    pub fn calls(
        &mut self,
        explainer: Explainer<'_>,
        calls: Vec<explain::Call>,
        followed: &HashSet<Entity>,
    ) -> (Vec<Call>, Vec<usize>) {
        let (mut made, mut kept) = (explainer.made(self.sim.all_events()), Vec::new());
        let mut omitted = vec![0; explainer.report.steps as usize];
        for call in calls {
            let made = made.remove(&call.number).unwrap_or_default();
            let is_wanted = match call.entity {
                Some(entity) => followed.contains(&entity),
                None => made.iter().any(|(_, stamp, _)| followed.contains(&stamp.entity)),
            };
            if !is_wanted && !self.cited.contains(&call.number) {
                omitted[call.step] += usize::from(call.entity.is_some());
                continue;
            }
            let Details { facts, outputs, change } = explainer.details(call);
            let more = facts.len().saturating_sub(TAKEN) + outputs.len().saturating_sub(TAKEN);
            let facts = facts.into_iter().take(TAKEN).map(|(entity, what)| self.item(entity, what)).collect();
            let outputs = outputs.into_iter().take(TAKEN);
            let outputs = outputs.map(|(entity, info, held)| self.held(entity, info, [Held::Absent, held])).collect();
            let change = change.zip(call.entity).map(|((info, sides), entity)| self.held(entity, info, sides));
            let made = made.into_iter().map(|(what, stamp, step)| (self.item(stamp.entity, what), step)).collect();
            let (rule, entity) = (self.graph.number(call.rule), call.entity.map(|entity| self.names.entity(entity)));
            kept.push(Call(call.number, call.step, rule, entity, facts, outputs, more, change, made));
        }
        (kept, omitted)
    }

    fn held(&mut self, entity: Entity, info: &TypeInfo, sides: [Held<'_>; 2]) -> Item {
        let mut texts =
            self.names.change(sides.map(|side| if let Held::Value(value) = side { Some(value) } else { None }));
        for (text, _) in texts.iter_mut().zip(sides).filter(|(_, side)| matches!(side, Held::NotKept)) {
            *text = Some(self.names.text(format!("{} (not kept)", info.name)));
        }
        Item(Some(self.names.entity(entity)), Some(self.graph.number(info.site())), texts[0], texts[1], None)
    }
}
