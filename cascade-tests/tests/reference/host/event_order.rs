//! Puts the model's events in the engine's order, as far as the contract leaves that to the engine.

use std::collections::BTreeMap;

use cascade::Entity;

use super::view::View;
use crate::model::{Event, Roots, Type, Value};

/// Lists the events by type.
pub fn in_order_of(view: &View, mut events: Vec<Event>, roots: &Roots) -> BTreeMap<Type, Vec<(Entity, Value)>> {
    let mut lists = BTreeMap::<_, Vec<_>>::new();
    let are_tied = |a: &Event, b: &Event| a.tie.is_some() && (a.root, a.tie) == (b.root, b.tie);
    for group in events.chunk_by_mut(|a, b| a.step == b.step && (are_tied(a, b) || roots.are_unordered(a.root, b.root)))
    {
        // Tied calls go by entity alone, which keeps the order of one call's events.
        let any_order = roots.are_unordered(group[0].root, group[0].root);
        for next in 0..group.len() {
            let ty = group[next].value.ty;
            let list = lists.entry(ty).or_default();
            let shown = view.events.get(ty).and_then(|shown| shown.get(list.len()));
            let is_shown = |event: &Event| {
                let is_alike = |value: &Value| event.value.ty == ty && (!any_order || event.value == *value);
                shown.is_some_and(|(entity, value)| *entity == event.entity && is_alike(value))
            };
            let chosen = group[next..].iter().position(is_shown);
            group[next..=next + chosen.unwrap_or(0)].rotate_right(1);
            list.push((group[next].entity, group[next].value.clone()));
        }
    }
    lists
}
