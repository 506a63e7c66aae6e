//! The timers that the running tick sets and cancels.

use std::cell::{Cell, RefCell};

use hashbrown::HashMap;

use crate::{
    Schema,
    base::{Order, Stamp},
    schema::Usage,
    storage::{Rows, Sink},
    world::{Pending, TimerKey, World},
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
    /// How many rows the sinks have in all.
    pub settings: Cell<usize>,
    pub cancelled: RefCell<Vec<TimerKey>>,
    /// The order of each setting, and of each fact's oldest setting. Both are sorted, and kept for their capacity.
    ages: Vec<Order>,
    facts: Vec<(Order, u32)>,
}

impl TimerPlan {
    pub fn new(schema: &Schema) -> Self {
        let facts = schema.ports.iter().filter(|port| port.usage == Usage::Later).map(|port| port.index);
        let sinks = facts.map(|fact| (fact, Sink::new(&schema.facts()[fact as usize].info.shape))).collect();
        Self { sinks, settings: Cell::new(0), cancelled: RefCell::default(), ages: Vec::new(), facts: Vec::new() }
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

    /// Tells the watchers of the timers that [`commit`](Self::commit) will set.
    pub fn prepare(&mut self, world: &mut World) {
        if self.settings.get() > 0 && world.watch.is_on() {
            self.for_each_fact(world, |world, rows, timer_of| {
                rows.iter().for_each(|(setting, value)| world.prepare_timer(timer_of(setting), setting.stamp, value));
            });
        }
    }

    fn set(&mut self, world: &mut World) {
        self.settings.set(0);
        self.for_each_fact(world, |world, rows, timer_of| {
            rows.drain(|setting, value| world.commit_timer(timer_of(setting), value));
        });
    }

    /// Visits each fact's settings, with a function that turns one setting after another into a timer. The timers' keys
    /// follow the order of the rows, and their sequence numbers follow the order of their roots.
    fn for_each_fact(
        &mut self,
        world: &mut World,
        visit: impl Fn(&mut World, &mut Rows<Setting>, &mut dyn FnMut(Setting) -> Pending),
    ) {
        self.ages.clear();
        self.facts.clear();
        for (&fact, sink) in &mut self.sinks {
            let orders = sink.rows().heads().iter().map(|setting| setting.stamp.order());
            self.ages.extend(orders.clone());
            self.facts.extend(orders.min().map(|oldest| (oldest, fact)));
        }
        self.ages.sort_unstable();
        self.facts.sort_unstable();
        let first = world.timers.sequence();
        for &(_, fact) in &self.facts {
            let mut next = world.timers.count(fact);
            visit(
                world,
                self.sinks.get_mut(&fact).expect("the fact has a sink").rows(),
                &mut |Setting { stamp, due }| {
                    let age = self.ages.partition_point(|&order| order < stamp.order());
                    next += 1;
                    Pending::new((fact, next - 1), stamp.entity, due, first + age as u64)
                },
            );
        }
    }

    pub fn clear(&mut self) {
        self.sinks.values_mut().for_each(|sink| sink.rows().clear());
        self.settings.set(0);
        self.cancelled.get_mut().clear();
    }
}
