//! The facts of one tick, of which rules see those of the running step.

use std::collections::{BTreeMap, BTreeSet};

use cascade::Entity;

use super::{Kind, Type, Value};

/// A fact's place among all that were emitted in its tick.
pub type FactId = usize;

/// Where a fact or a call comes from. The older is less.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub root: usize,
    /// The trigger, or a join's newest fact. A root has none.
    pub cause: Option<FactId>,
}

pub struct Fact {
    pub entity: Entity,
    pub value: Value,
    pub origin: Origin,
    pub pass: u32,
    /// How many of its type the entity had before it, vetoed or not, by step, then by round, then by age.
    pub place: usize,
    pub vetoed: bool,
    /// The facts that collapsed into this one.
    pub duplicates: Vec<FactId>,
}

#[derive(Default)]
pub struct Ledger {
    pub all: Vec<Fact>,
    /// Emitted, and not yet visible to any rule.
    pub waiting: BTreeMap<Type, Vec<FactId>>,
    /// What is left after deduplication, oldest first, vetoed or not.
    admitted: BTreeMap<Type, BTreeMap<Entity, Vec<FactId>>>,
    /// How many were admitted in earlier steps.
    earlier: BTreeMap<(Type, Entity), usize>,
}

impl Ledger {
    pub fn emit(&mut self, entity: Entity, value: Value, origin: Origin) {
        self.waiting.entry(value.ty).or_default().push(self.all.len());
        self.all.push(Fact { entity, value, origin, pass: 0, place: 0, vetoed: false, duplicates: Vec::new() });
    }

    /// What orders facts. Rules run by depth and path, so the order of emission breaks ties.
    pub fn age(&self, id: FactId) -> Origin {
        Origin { root: self.all[id].origin.root, cause: Some(id) }
    }

    /// Makes the waiting facts of a type visible. Of equal ones the newest stays, unless one is visible already.
    pub fn admit(&mut self, ty: Type, pass: u32) {
        let mut arrivals = self.waiting.remove(ty).unwrap_or_default();
        arrivals.sort_by_key(|&id| self.age(id));
        let mut kept = Vec::new();
        for &id in arrivals.iter().rev() {
            self.all[id].pass = pass;
            let Fact { entity, value, origin, .. } = &self.all[id];
            let peers = self.admitted.entry(ty).or_default().entry(*entity).or_default();
            let twin = match value.kind {
                Kind::Bag => None,
                _ => peers.iter().find(|&&peer| self.all[peer].value.equals(value)),
            };
            match twin {
                Some(&twin) => self.all[twin].duplicates.push(id),
                None => {
                    let older = peers.partition_point(|&peer| (self.all[peer].origin.root, peer) < (origin.root, id));
                    peers.insert(older, id);
                    kept.push(id);
                }
            }
        }
        let mut newer = BTreeMap::<Entity, usize>::new();
        for id in kept {
            let fact = &mut self.all[id];
            let newer = newer.entry(fact.entity).or_default();
            *newer += 1;
            let earlier = self.earlier.get(&(ty, fact.entity)).copied().unwrap_or(0);
            fact.place = earlier + self.admitted[ty][&fact.entity].len() - *newer;
        }
    }

    /// Hides the admitted facts. They stay in `all`, as the causes of later ones.
    pub fn end_step(&mut self) {
        for (ty, by_entity) in std::mem::take(&mut self.admitted) {
            for (entity, facts) in by_entity {
                *self.earlier.entry((ty, entity)).or_default() += facts.len();
            }
        }
    }

    /// All admitted facts of a type, vetoed or not.
    pub fn admitted(&self, ty: Type) -> impl Iterator<Item = FactId> {
        self.admitted.get(ty).into_iter().flat_map(BTreeMap::values).flatten().copied()
    }

    pub fn types(&self) -> impl Iterator<Item = Type> {
        self.admitted.keys().copied()
    }

    /// The entity's accepted facts of these types, oldest first.
    pub fn on(&self, entity: Entity, types: &[Type]) -> Vec<FactId> {
        let admitted = types.iter().filter_map(|ty| self.admitted.get(ty)?.get(&entity)).flatten();
        let mut facts: Vec<_> = admitted.copied().filter(|&id| !self.all[id].vetoed).collect();
        facts.sort_by_key(|&id| self.age(id));
        facts.dedup();
        facts
    }

    /// Who has an accepted fact of one of these types.
    pub fn holders(&self, types: &[Type]) -> BTreeSet<Entity> {
        let facts = types.iter().flat_map(|ty| self.admitted(ty)).map(|id| &self.all[id]);
        facts.filter(|fact| !fact.vetoed).map(|fact| fact.entity).collect()
    }

    /// The roots of these facts, and of the duplicates along their chains.
    pub fn roots_behind(&self, mut facts: Vec<FactId>) -> BTreeSet<usize> {
        let mut behind = BTreeSet::new();
        while let Some(id) = facts.pop() {
            if behind.insert(id) {
                facts.extend(self.all[id].origin.cause.iter().chain(&self.all[id].duplicates));
            }
        }
        behind.into_iter().map(|id| self.all[id].origin.root).collect()
    }
}
