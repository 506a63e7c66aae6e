//! Copies of some outputs, which only subscriptions keep up to date.

use std::{collections::BTreeMap, fmt::Debug};

use cascade::{
    Output,
    hierarchy::Parent,
    prelude::*,
    process::Process,
    reservation::{Holders, Keyed},
};

use crate::{
    errands::{Errand, Stall},
    game::{Cell, Gold, Seal},
    standing::{Credit, Crowd},
};

/// Reads its subscription, and compares its copy with the state that a commit has left.
pub type Mirror = Box<dyn FnMut(&Simulation)>;

pub fn subscribe(sim: &mut Simulation) -> Vec<Mirror> {
    let own = [mirror::<Gold>, mirror::<Cell>, mirror::<Seal>, mirror::<Credit>, mirror::<Crowd>];
    let shipped = [mirror::<Parent>, mirror::<Process>, mirror::<Holders>, mirror::<Errand>, mirror::<Keyed<Stall>>];
    own.into_iter().chain(shipped).map(|mirror| mirror(sim)).collect()
}

fn mirror<S: Output + Send + Clone + Debug + PartialEq>(sim: &mut Simulation) -> Mirror {
    let (subscription, mut copy) = (sim.subscribe_from_state::<S>(), BTreeMap::new());
    Box::new(move |sim| {
        for change in subscription.read() {
            let previous = match change.next() {
                Some(next) => copy.insert(change.entity(), next.clone()),
                None => copy.remove(&change.entity()),
            };
            assert_eq!(previous.as_ref(), change.previous());
        }
        let state = sim.state().query::<(Entity, &S)>();
        assert_eq!(copy, state.iter().map(|(entity, value)| (entity, value.clone())).collect());
    })
}
