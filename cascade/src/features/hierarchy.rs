//! Parents and children: a feature that ships with cascade, written as any game's would be.
//!
//! An entity is born with a [`Parent`], or gets one by [`Reparent`]. Destroying an entity destroys its descendants in
//! the same step, as the hierarchy stands after that step's moves. A child that a veto spares loses its `Parent`, and
//! keeps its own descendants. A tick that would close a loop fails.
//!
//! ```
//! use cascade::{hierarchy::{self, Parent, Reparent}, prelude::*};
//!
//! #[cascade::schema(hierarchy)]
//! struct Game;
//!
//! let mut sim = Simulation::new(Game);
//! let ship = sim.spawn(());
//! let (engine, debris) = (sim.spawn(Parent(ship)), sim.spawn(Parent(ship)));
//! assert!(sim.state().index(Parent::CHILDREN).get(&ship).eq([engine, debris]));
//!
//! sim.emit(debris, Reparent(None));
//! sim.destroy(ship);
//! sim.tick()?;
//! assert!(!sim.is_alive(engine) && sim.is_alive(debris));
//! # Ok::<(), cascade::TickError>(())
//! ```
//!
//! Destruction waits for all of the step's moves, so a rule that emits `Reparent` because of a
//! `Destroy` makes a cycle, which does not compile even with `again`. To save the children of a dying
//! entity, emit their `Reparent` from the fact that leads to its `Destroy`, or let a modifier of
//! `Destroy` send the moves and then the `Destroy` through [`Then`].

use std::{error::Error, fmt, iter};

use smallvec::SmallVec;

use crate::{index::MultiIndex, prelude::*};

crate::register!(choose, adopt, set_parent, destroy_children, destroy_orphan, has_no_loop);

/// The entity's parent. An entity at the top of its tree has none.
#[output(name = "hierarchy::Parent")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Parent(#[index] pub Entity);

impl Parent {
    /// Finds the children of an entity, in slot order: `state.index(Parent::CHILDREN).get(&parent)`.
    pub const CHILDREN: MultiIndex<Self, Entity> = Self::BY_VALUE;
}

/// Gives the entity another parent, or none. Of several in one step the newest counts, and one that
/// names a dead entity is rejected.
#[fact(set, name = "hierarchy::Reparent")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Reparent(pub Option<Entity>);

/// Emitted on the new parent, so that the move is rejected if that parent is dead.
#[fact(set)]
struct Adopts(Entity);

/// Comes with the `Destroy` of a dead parent's child. If a veto drops the `Destroy`, this removes the child's `Parent`.
#[fact]
struct Orphaned;

/// The change of parent that takes effect in this step. Rules can read it to see the hierarchy as it will be.
#[fact(set, name = "hierarchy::Reparented")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Reparented(Option<Entity>);

impl Reparented {
    /// The new parent.
    pub fn parent(&self) -> Option<Entity> {
        self.0
    }
}

/// The error of a tick that would make an entity its own ancestor.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Loop {
    /// The entities of the loop. Each is the child of the next, and the last is the child of the first.
    pub entities: Vec<Entity>,
}

impl fmt::Display for Loop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const SHOWN: usize = 8;
        f.write_str("the parents would form a loop: ")?;
        self.entities.iter().take(SHOWN).try_for_each(|entity| write!(f, "{entity} -> "))?;
        if self.entities.len() > SHOWN {
            write!(f, "{} more -> ", self.entities.len() - SHOWN)?;
        }
        self.entities.first().into_iter().try_for_each(|first| first.fmt(f))
    }
}

impl Error for Loop {}

/// The entity's parent, grandparent and so on. It ends even in a loop, which a rule may see before the tick fails.
pub fn ancestors(state: State<'_>, entity: Entity) -> impl Iterator<Item = Entity> {
    let parents = iter::successors(state.get::<Parent>(entity), move |parent| state.get(parent.0));
    parents.map(|parent| parent.0).take(state.entity_count() + 1)
}

#[reduce_when(Reparent)]
fn choose(child: Entity, moves: Facts<Reparent>, adopts: Emit<Adopts>) -> Option<Reparented> {
    let Some(parent) = moves.latest()?.0 else { return Some(Reparented(None)) };
    adopts.emit(parent, Adopts(child));
    None
}

#[reducer(on = Adopts)]
fn adopt(parent: Entity, child: &Adopts, moved: Emit<Reparented>) {
    moved.emit(child.0, Reparented(Some(parent)));
}

#[committer]
fn set_parent(moves: Facts<Reparented>, orphaned: Option<&Orphaned>) -> Commit<Parent> {
    let parent = moves.latest().and_then(Reparented::parent).filter(|_| orphaned.is_none());
    parent.map_or(Commit::Remove, |parent| Commit::Set(Parent(parent)))
}

#[reducer(on = Destroy)]
fn destroy_children(
    parent: Entity,
    parents: StateOf<Parent>,
    adopted: Facts<Adopts>,
    moves: Facts<Reparented>,
    destroy: Emit<Destroy>,
    orphaned: Emit<Orphaned>,
) {
    for child in parents.index(Parent::CHILDREN).get(&parent).chain(adopted.iter().map(|child| child.0)) {
        if moves.of(child).latest().is_none_or(|moved| moved.0 == Some(parent)) {
            destroy.emit(child, Destroy);
            orphaned.emit(child, Orphaned);
        }
    }
}

/// A bundle can name a parent that is dead, or that dies in the tick of the child's birth. This destroys such a child a
/// tick later.
#[reducer(on = Mutation<Parent>, unless = Reparented)]
fn destroy_orphan(parent: &Parent, state: State) -> Option<(Destroy, Orphaned)> {
    (!state.is_alive(parent.0)).then_some((Destroy, Orphaned))
}

/// The entity's descendants, depth first. In a loop it never ends.
fn descendants(state: State<'_>, entity: Entity) -> impl Iterator<Item = Entity> {
    // The siblings that are still to come, at each level that has any.
    let (mut levels, mut last) = (SmallVec::<[_; 16]>::new(), entity);
    iter::from_fn(move || {
        let mut children = state.index(Parent::CHILDREN).get(&last).peekable();
        let mut siblings = if children.peek().is_some() { children } else { levels.pop()? };
        last = siblings.next()?;
        if siblings.peek().is_some() {
            levels.push(siblings);
        }
        Some(last)
    })
}

/// Each entity that has moved climbs until it meets a root, itself, or a mover that outranks it.
/// The top-ranked mover of a loop meets itself. Ranks are scattered, so that building a chain of n
/// takes n log n steps.
///
/// A loop is no longer than the number of descendants that each of its members has. So the climb also stops after as
/// many steps as the entity has descendants, which makes a small subtree cheap to attach at any depth.
#[invariant]
fn has_no_loop(entity: Entity, parent: &Parent, previous: Previous<Parent>, state: State) -> Result<(), Loop> {
    if previous.get() == Some(parent) {
        return Ok(());
    }
    let rank = |entity: Entity| entity.slot().wrapping_mul(0x9e37_79b9);
    let has_moved = |other: Entity| previous.of(other) != state.get(other);
    let mut climb = descendants(state, entity).zip(ancestors(state, entity)).map(|(_, ancestor)| ancestor);
    match climb.find(|&other| other == entity || (rank(other) < rank(entity) && has_moved(other))) {
        Some(other) if other == entity => {
            let others = ancestors(state, entity).take_while(|&other| other != entity);
            Err(Loop { entities: iter::once(entity).chain(others).collect() })
        }
        _ => Ok(()),
    }
}
