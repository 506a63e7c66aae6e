//! Bevy and the floor. Both run a workload's rules fused by hand, and differ in where an entity's
//! data is kept.
//!
//! Bevy takes every shortcut: no schedule and no messages, one cached query of one component, no
//! change detection, and each change recorded where it is made.

use bevy_ecs::prelude::*;
use handles::Handles;
use workloads::{Checksum, Engine, Entrant, Workload};

/// All the rules of `W` as a few loops.
pub trait FusedRules<W: Workload>: Sized + 'static {
    /// What is kept for each entity.
    type Row: Send + Sync + 'static;

    fn new(setup: &W::Setup) -> (Self, Vec<Self::Row>);

    fn tick(&mut self, rows: &mut impl Rows<Self::Row>, inputs: &[W::Input]) -> Checksum;
}

pub trait Rows<T> {
    fn update<R>(&mut self, entity: u32, change: impl FnOnce(&mut T) -> R) -> R;
}

pub fn entrants<W: Workload, F: FusedRules<W>>() -> Vec<Entrant<W>> {
    vec![Entrant::of::<Floor<W, F>>("floor"), Entrant::of::<Bevy<W, F>>("bevy")]
}

struct Floor<W: Workload, F: FusedRules<W>> {
    rules: F,
    rows: Vec<F::Row>,
}

impl<W: Workload, F: FusedRules<W>> Engine<W> for Floor<W, F> {
    fn new(setup: &W::Setup) -> Self {
        let (rules, rows) = F::new(setup);
        Self { rules, rows }
    }

    fn tick(&mut self, inputs: &[W::Input]) -> Checksum {
        self.rules.tick(&mut self.rows, inputs)
    }
}

impl<T> Rows<T> for Vec<T> {
    #[inline]
    fn update<R>(&mut self, entity: u32, change: impl FnOnce(&mut T) -> R) -> R {
        change(&mut self[entity as usize])
    }
}

#[derive(Component)]
struct Stored<T: Send + Sync + 'static>(T);

struct Bevy<W: Workload, F: FusedRules<W>> {
    rules: F,
    world: World,
    handles: Handles<Entity>,
    query: QueryState<&'static mut Stored<F::Row>>,
}

impl<W: Workload, F: FusedRules<W>> Engine<W> for Bevy<W, F> {
    fn new(setup: &W::Setup) -> Self {
        let ((rules, rows), mut world) = (F::new(setup), World::new());
        let handles = world.spawn_batch(rows.into_iter().map(Stored)).collect();
        Self { query: world.query(), rules, world, handles }
    }

    fn tick(&mut self, inputs: &[W::Input]) -> Checksum {
        let mut rows = BevyRows { query: self.query.query_mut(&mut self.world), handles: self.handles };
        self.rules.tick(&mut rows, inputs)
    }
}

struct BevyRows<'w, 's, T: Send + Sync + 'static> {
    query: Query<'w, 's, &'static mut Stored<T>>,
    handles: Handles<Entity>,
}

impl<T: Send + Sync + 'static> Rows<T> for BevyRows<'_, '_, T> {
    #[inline]
    fn update<R>(&mut self, entity: u32, change: impl FnOnce(&mut T) -> R) -> R {
        let Ok(mut row) = self.query.get_mut(self.handles.handle(entity)) else { panic!("every entity has a row") };
        change(&mut row.bypass_change_detection().0)
    }
}
