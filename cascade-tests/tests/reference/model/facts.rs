//! The facts of one tick, of which rules see those of the running step.

use std::collections::{BTreeMap, BTreeSet};

use cascade::Entity;

use super::{Kind, Type, Value, rule::Sight};

/// A fact's place among all that were emitted in its tick.
pub type FactId = usize;

/// Where a fact or a call comes from. The older is less.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Origin {
    pub root: usize,
    /// The trigger, or a join's newest fact. A root has none.
    pub cause: Option<FactId>,
}

/// How a fact has come to its step.
#[derive(Clone, PartialEq)]
pub enum Way {
    Plain,
    /// It is no duplicate, and has none in its round.
    Stack,
    /// From this modifier of its type. Only those below see it, and it collapses with nothing.
    Modifier(Sight),
}

pub struct Fact {
    pub entity: Entity,
    /// As the modifiers so far have left it, and as it was emitted.
    pub value: Value,
    emitted: Value,
    pub way: Way,
    pub origin: Origin,
    pub pass: u32,
    /// How many of its type the entity had before it, vetoed or not, by step, then by round, then by age.
    pub place: usize,
    /// The modifier that dropped it, or the vetoes.
    pub dropped_by: Option<Sight>,
    /// How many facts have collapsed into this one.
    pub duplicates: u64,
}

impl Fact {
    pub fn is_dropped(&self) -> bool {
        self.dropped_by.is_some()
    }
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
    pub fn emit(&mut self, entity: Entity, value: Value, origin: Origin, way: Way) {
        self.waiting.entry(value.ty).or_default().push(self.all.len());
        let (emitted, duplicates) = (value.clone(), 0);
        self.all.push(Fact { entity, value, emitted, way, origin, pass: 0, place: 0, dropped_by: None, duplicates });
    }

    /// What orders facts. Rules run by depth and path, so the order of emission breaks ties.
    pub fn age(&self, id: FactId) -> Origin {
        Origin { root: self.all[id].origin.root, cause: Some(id) }
    }

    /// Makes the waiting facts of a type visible. Of equal ones the newest stays, unless one is visible already.
    pub fn admit(&mut self, ty: Type, pass: u32) {
        self.admit_where(ty, pass, |_| true);
    }

    pub fn admit_where(&mut self, ty: Type, pass: u32, is_due: impl Fn(&Fact) -> bool) {
        let waiting = self.waiting.remove(ty).unwrap_or_default();
        let (mut arrivals, rest): (Vec<_>, Vec<_>) = waiting.into_iter().partition(|&id| is_due(&self.all[id]));
        self.waiting.extend((!rest.is_empty()).then_some((ty, rest)));
        arrivals.sort_by_key(|&id| self.age(id));
        let mut kept = Vec::new();
        for &id in arrivals.iter().rev() {
            self.all[id].pass = pass;
            let Fact { entity, value, origin, way, .. } = &self.all[id];
            let peers = self.admitted.entry(ty).or_default().entry(*entity).or_default();
            let absorbs = |peer: FactId| match self.all[peer].way {
                Way::Plain => true,
                Way::Stack => !kept.contains(&peer),
                Way::Modifier(_) => false,
            };
            let twin = match (value.kind, way) {
                (Kind::Bag, _) | (_, Way::Stack | Way::Modifier(_)) => None,
                _ => peers.iter().find(|&&peer| self.all[peer].emitted.equals(value) && absorbs(peer)),
            };
            match twin {
                Some(&twin) => self.all[twin].duplicates += 1,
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
        let mut facts: Vec<_> = admitted.copied().filter(|&id| !self.all[id].is_dropped()).collect();
        facts.sort_by_key(|&id| self.age(id));
        facts.dedup();
        facts
    }

    /// Who has an accepted fact of one of these types.
    pub fn holders(&self, types: &[Type]) -> BTreeSet<Entity> {
        let facts = types.iter().flat_map(|ty| self.admitted(ty)).map(|id| &self.all[id]);
        facts.filter(|fact| !fact.is_dropped()).map(|fact| fact.entity).collect()
    }
}
