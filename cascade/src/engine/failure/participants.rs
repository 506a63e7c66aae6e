//! Takes roots out of a tick, puts them back, and hands them to the host.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::{Blamed, error::Details};
use crate::{
    Entity, Prefab, WaitingStack,
    engine::{Queue, Root, Schedule, queue::Standing, select, waits},
    schema::AnyFact,
    world::World,
};

/// All that the search can take out of a tick. The tick's roots are held, and no try is under way unless that try is
/// about to commit.
pub(in crate::engine) struct Participants<'a> {
    pub world: &'a mut World,
    pub queue: &'a mut Queue,
    pub schedule: &'a Schedule,
    /// The root calls that are left out, by rule and subject.
    pub skipped_calls: &'a mut HashSet<(u32, Entity)>,
    pub undone_spawns: &'a mut u64,
}

impl Participants<'_> {
    pub fn leave_out(&mut self, root: Root) {
        match root {
            Root::Call(rule, entity) => _ = self.skipped_calls.insert((rule, entity)),
            root => self.queue.roots.set_standing(root, Standing::LeftOut),
        }
    }

    pub fn include(&mut self, root: Root) {
        match root {
            Root::Call(rule, entity) => _ = self.skipped_calls.remove(&(rule, entity)),
            root => self.queue.roots.set_standing(root, Standing::Included),
        }
    }

    /// The included roots that have the type of one of `roots`, or are calls of the same rule.
    pub fn alike(&self, roots: &[Root]) -> Vec<Root> {
        let queued = || self.queue.roots.included();
        let types: HashSet<u32> =
            queued().filter(|(root, _)| roots.binary_search(root).is_ok()).map(|it| it.1).collect();
        let mut alike = Vec::from_iter(queued().filter(|(_, number)| types.contains(number)).map(|(root, _)| root));
        let mut rules = Vec::from_iter(roots.iter().filter_map(|root| root.rule()));
        rules.dedup();
        for rule in rules {
            let subjects = select::subjects(self.world, &self.schedule.rule(rule).needs);
            let called = subjects.filter(|&entity| !self.skipped_calls.contains(&(rule, entity)));
            alike.extend(called.map(|entity| Root::Call(rule, entity)));
        }
        alike
    }

    /// The host's spawns for this tick that have the same types of output as one of `entities`.
    pub fn spawns_alike(&self, entities: &[Entity]) -> Vec<Entity> {
        let types_of = |entity: Entity| BTreeSet::from_iter(self.world.outputs_of(entity));
        let wanted = HashSet::<_>::from_iter(entities.iter().copied().map(types_of));
        let living = self.world.births.iter().copied().filter(|&entity| self.world.entities.is_alive(entity));
        living.filter(|&entity| wanted.contains(&types_of(entity))).collect()
    }

    /// Undoes the host's spawn of `entity`.
    pub fn take_back_spawn(&mut self, entity: Entity) -> Blamed {
        let outputs = self.world.take_back(entity);
        if entity != Entity::GLOBAL {
            self.world.end_timers_of(entity);
        }
        self.queue.relevance_changed(entity);
        *self.undone_spawns += 1;
        Blamed::Spawn { entity, outputs }
    }

    /// Takes a waiting stack out of the world. `None` if the stack began to wait in this tick.
    pub fn take_back_stack(&mut self, stack: &WaitingStack) -> Option<Blamed> {
        waits::take_back(self.world, stack).then(|| Blamed::Stack(stack.clone()))
    }

    /// Removes a left-out root from the tick for good, and lists it in `error`.
    pub(super) fn hand_back(&mut self, root: Root, error: &mut Details) {
        let (schema, roots) = (&self.world.schema, &mut self.queue.roots);
        let info = |number: u32| schema.types[number as usize].info;
        error.blamed.push(match root {
            Root::Overwrite(_) => {
                let ((number, entity, value), mut output) = (roots.hand_back(root), Prefab::new());
                output.put(info(number), value);
                Blamed::Overwrite { entity, output }
            }
            Root::Input(_) => {
                let (fact, entity, value) = roots.hand_back(root);
                Blamed::Input(AnyFact::new(info(fact), entity, value))
            }
            Root::Timer(number) => {
                let (retry, value) = roots.retry(number, self.world.tick).expect("the root is held");
                error.retries.push(retry);
                Blamed::Timer(AnyFact::cloned(info(retry.0.key.0), retry.entity(), value))
            }
            Root::Call(rule, entity) => Blamed::Call { rule: schema.site(rule), entity },
        });
    }
}
