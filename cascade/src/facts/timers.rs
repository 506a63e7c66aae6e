//! The timers that the running tick sets and cancels.

use std::cell::{Cell, RefCell};

use hashbrown::HashMap;

use crate::{
    Schema,
    base::{Order, Stamp},
    schema::Usage,
    storage::Sink,
    world::{TimerKey, World},
};

/// A timer that a rule wants, without its fact.
#[derive(Clone, Copy)]
pub(crate) struct Setting {
    pub stamp: Stamp,
    pub due: u64,
}

#[derive(Default)]
pub(crate) struct TimerPlan {
    /// For each fact that a rule takes as `Later<F>`.
    pub sinks: HashMap<u32, Sink<Setting>>,
    /// How many rows they have in all.
    pub settings: Cell<usize>,
    pub cancelled: RefCell<Vec<TimerKey>>,
    /// The settings by age, each with its fact. Kept for its capacity.
    ages: Vec<(Order, u32)>,
}

impl TimerPlan {
    pub fn new(schema: &Schema) -> Self {
        let facts = schema.ports.iter().filter(|port| port.usage == Usage::Later).map(|port| port.index);
        let sinks = facts.map(|fact| (fact, Sink::new(&schema.facts()[fact as usize].info.shape))).collect();
        Self { sinks, settings: Cell::new(0), cancelled: RefCell::default(), ages: Vec::new() }
    }

    /// The stamps of the settings, in no order.
    pub fn stamps(&mut self) -> impl Iterator<Item = Stamp> {
        self.sinks.values_mut().flat_map(|sink| sink.rows().iter().map(|(setting, _)| setting.stamp))
    }

    #[inline]
    pub fn commit(&mut self, world: &mut World) {
        if self.settings.get() > 0 || !self.cancelled.get_mut().is_empty() {
            self.set(world);
            self.cancelled.get_mut().drain(..).for_each(|key| _ = world.end_timer(key));
        }
    }

    /// Sets the timers in the order of their numbers, with sequences in the order of their roots.
    fn set(&mut self, world: &mut World) {
        self.settings.set(0);
        self.ages.clear();
        for (&fact, sink) in &mut self.sinks {
            self.ages.extend(sink.rows().iter().map(|(setting, _)| (setting.stamp.order(), fact)));
        }
        self.ages.sort_unstable();
        let first = world.timers.sequence();
        for &(_, fact) in &self.ages {
            let rows = self.sinks.get_mut(&fact).expect("the fact has a sink").rows();
            rows.drain(|Setting { stamp, due }, value| {
                let age = self.ages.partition_point(|&(order, _)| order < stamp.order());
                world.set_timer(fact, stamp.entity, (due, first + age as u64), value);
            });
        }
    }

    pub fn clear(&mut self) {
        self.sinks.values_mut().for_each(|sink| sink.rows().clear());
        self.settings.set(0);
        self.cancelled.get_mut().clear();
    }
}
