//! Runs the invariants.
//!
//! They see the next state through the parameters and indexes that every rule uses, since the plan
//! is written first. If one fails, the journal takes the write back before anyone else can look.

use std::mem;

use hashbrown::HashSet;

use super::{Driver, Progress, Published, picks::CHUNK, run::Running};
use crate::{
    Entity, Schema,
    base::{ChurnMap, Origin, Stamp},
    engine::failure::Fault,
    schema::{LinkedRule, RuleKind, Usage},
    storage::Borrowed,
    world::World,
};

/// The changes that are being judged.
pub(crate) struct Draft {
    published: Published,
    /// By output, the invariants that name it.
    invariants: Vec<Vec<u32>>,
    /// Where each change of such an output is among that output's.
    positions: ChurnMap<(u32, Entity), usize>,
    /// Each invariant with an entity that it must judge.
    cases: Vec<(u32, Entity)>,
}

fn named_outputs<'a>(schema: &'a Schema, rule: &LinkedRule) -> impl Iterator<Item = u32> + use<'a> {
    let reads = schema.ports_of(rule).iter().filter(|port| matches!(port.usage, Usage::Holds | Usage::MayHold));
    reads.map(|port| port.index)
}

impl Draft {
    /// `None` if the schema has no invariant.
    pub fn new(schema: &Schema) -> Option<Box<Self>> {
        let mut invariants = Vec::new();
        for (number, rule) in (0..).zip(schema.rules.iter()).filter(|(_, rule)| rule.kind == RuleKind::Invariant) {
            invariants.resize(schema.output_count, Vec::new());
            named_outputs(schema, rule).for_each(|output| invariants[output as usize].push(number));
        }
        let (positions, cases) = Default::default();
        (!invariants.is_empty())
            .then(|| Box::new(Self { published: Published::new(schema), invariants, positions, cases }))
    }

    /// The previous value, if the entity's output changes.
    pub fn previous(&self, output: u32, entity: Entity) -> Option<Option<Borrowed<'_>>> {
        Some(self.published.changes[output as usize].get(*self.positions.get(&(output, entity))?).1)
    }

    /// Finds the cases, or with `false` forgets them without going over the map's whole capacity.
    fn index(&mut self, world: &World, is_wanted: bool) {
        self.cases.clear();
        for output in self.published.changed.iter().filter(|&output| !self.invariants[output as usize].is_empty()) {
            let changes = &self.published.changes[output as usize];
            for (position, entity) in (0..changes.len()).map(|position| (position, changes.get(position).0)) {
                if !is_wanted {
                    self.positions.remove(&(output, entity));
                    continue;
                }
                self.positions.insert((output, entity), position);
                if world.entities.is_alive(entity) {
                    self.cases.extend(self.invariants[output as usize].iter().map(|&rule| (rule, entity)));
                }
            }
        }
        self.cases.sort_unstable();
        self.cases.dedup();
    }
}

impl Driver {
    /// Writes the plan into `world` and `published` if every invariant holds, and tells whether it did.
    pub(super) fn write_if_sound(&mut self, world: &mut World, published: &mut Published) -> bool {
        let mut draft = self.outbox.draft.take().expect("the schema has an invariant");
        world.open_page();
        self.write(world, &mut draft.published);
        draft.index(world, true);
        let cases = mem::take(&mut draft.cases);
        self.outbox.draft = Some(draft);
        let mut chunks = cases.chunk_by(|a, b| a.0 == b.0).flat_map(|cases| cases.chunks(CHUNK as usize));
        _ = chunks.all(|cases| self.watch(world, cases[0].0, |driver| driver.judge(world, cases)) == Progress::Done);

        let draft = self.outbox.draft.as_mut().expect("it was put back");
        draft.cases = cases;
        let is_sound = self.faults.is_empty();
        let changed: HashSet<(u32, Entity)> = draft.positions.keys().copied().filter(|_| !is_sound).collect();
        draft.index(world, false);
        if is_sound {
            mem::swap(published, &mut draft.published);
        } else {
            world.go_back(world.watch.journal.len() - 1);
            self.find_culprits(world, &changed);
        }
        world.watch.journal.forget_newest();
        is_sound
    }

    /// Runs one invariant. It has failed if there is no need to look further.
    fn judge(&mut self, world: &World, cases: &[(u32, Entity)]) -> Progress {
        let number = cases[0].0;
        self.picks.list(cases.iter().map(|&(_, entity)| Stamp::root(entity, Origin::Call, 0)));
        let mut from = 0;
        while let Some(stop) = self.call_positions(Running::new(world, number), from..cases.len()) {
            let (position, cause) = (stop.index as usize, stop.cause);
            self.faults.push(Fault {
                cause,
                rule: Some(number),
                entity: Some(cases[position].1),
                culprits: Vec::new(),
            });
            if !self.isolates {
                return Progress::Failed;
            }
            from = position + 1;
        }
        Progress::Done
    }

    /// Blames what changed the outputs that each failed invariant names. A host's spawn leaves no stamp.
    #[cold]
    fn find_culprits(&mut self, world: &World, changed: &HashSet<(u32, Entity)>) {
        let mut faults = mem::take(&mut self.faults);
        for faults in faults.chunk_by_mut(|a, b| a.rule == b.rule) {
            let rule = &world.schema.rules[faults[0].rule.expect("an invariant failed") as usize];
            for output in named_outputs(&world.schema, rule) {
                let entities = faults.iter().filter_map(|fault| fault.entity);
                let mut behind =
                    self.behind(world, output, entities.filter(|&entity| changed.contains(&(output, entity))));
                for fault in &mut *faults {
                    fault.culprits.extend(fault.entity.and_then(|entity| behind.remove(&entity)).into_iter().flatten());
                }
            }
        }
        self.faults = faults;
    }
}
