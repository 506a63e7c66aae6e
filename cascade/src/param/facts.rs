//! `Facts<F>`.

use std::fmt;

use super::{Call, Param, Ports, Source, reference::rows_of_calls, role::HasSubject};
use crate::{
    Entity, Fact,
    base::{NONE, Order, Stamp},
    facts::{EntityIds, Group, Groups, Link, Members},
    schema::{Access, Usage},
    storage::RowsOf,
};

/// A rule's parameter that gives all the `F` of its subject in this step, oldest first. The list is complete, because
/// the rule runs after every rule that can add to it.
///
/// ```
/// # use cascade::prelude::*;
/// # #[output] struct Health(u32);
/// #[fact(bag)]
/// struct Damage(u32);
///
/// #[committer]
/// fn wound(health: &Health, hits: Facts<Damage>) -> Health {
///     Health(health.0.saturating_sub(hits.iter().map(|hit| hit.0).sum()))
/// }
/// ```
pub struct Facts<'a, F> {
    rows: RowsOf<'a, Stamp, F>,
    groups: &'a Groups,
    ids: &'a EntityIds,
    links: &'a [Link],
    group: Group,
    /// The first row of the running pass.
    fresh_from: u32,
}

impl<'a, F> Facts<'a, F> {
    /// How many there are.
    #[inline]
    pub fn len(&self) -> usize {
        self.group.len as usize
    }

    /// Whether there are none.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.group.len == 0
    }

    /// The facts, oldest first.
    #[inline]
    pub fn iter(&self) -> FactsIter<'a, F> {
        FactsIter { rows: self.rows, members: self.group.members(self.links) }
    }

    /// The oldest fact, if there is one.
    #[inline]
    pub fn oldest(&self) -> Option<&'a F> {
        self.rows.get(self.group.first as usize)
    }

    /// The newest fact, if there is one. That is the one with the newest [root](crate#terms), such as the host's last
    /// input.
    #[inline]
    pub fn latest(&self) -> Option<&'a F> {
        self.rows.get(self.group.last as usize)
    }

    /// The facts, oldest first, each with a key for sorting it among facts of other types or entities.
    ///
    /// The key sorts by the fact's [root](crate#terms) first, so its order need not be the order in which rules emitted
    /// them.
    pub fn ordered(&self) -> impl Iterator<Item = (Order, &'a F)> + use<'a, F> {
        let rows = self.rows;
        self.group.members(self.links).map(move |row| rows.row(row as usize)).map(|(stamp, fact)| (stamp.order(), fact))
    }

    /// The facts that are new in the running pass of an `again` cycle. In the first pass, or outside a cycle, all are.
    pub fn fresh(&self) -> impl Iterator<Item = &'a F> + use<'a, F> {
        self.by_age(true)
    }

    /// The facts of earlier passes: those that are not [`fresh`](Self::fresh).
    pub fn earlier(&self) -> impl Iterator<Item = &'a F> + use<'a, F> {
        self.by_age(false)
    }

    fn by_age(&self, fresh: bool) -> impl Iterator<Item = &'a F> + use<'a, F> {
        let Self { rows, fresh_from, .. } = *self;
        let members = self.group.members(self.links).filter(move |&row| (row >= fresh_from) == fresh);
        members.filter_map(move |row| rows.get(row as usize))
    }

    /// All the `F` of another entity, or of [`Entity::GLOBAL`].
    #[inline]
    #[must_use]
    pub fn of(&self, entity: Entity) -> Self {
        let (leader, links) = (self.groups.leader_of(entity, self.rows.heads(), self.ids), self.groups.links());
        Self { links, group: Group::of(leader, links), ..*self }
    }

    /// Every entity that has an `F` in this step, each once. The order is unspecified.
    pub fn entities(&self) -> impl Iterator<Item = Entity> + use<'a, F> {
        let (stamps, links) = (self.rows.heads(), self.groups.links());
        let is_leader = |row: usize| links.get(row).is_none_or(|link| link.len > 0);
        (0..stamps.len()).filter(move |&row| is_leader(row)).map(move |row| stamps.get(row).entity)
    }
}

crate::base::copy!([F] Facts<'_, F>);

impl<F: fmt::Debug> fmt::Debug for Facts<'_, F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self).finish()
    }
}

impl<'a, F> IntoIterator for Facts<'a, F> {
    type Item = &'a F;
    type IntoIter = FactsIter<'a, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, F> IntoIterator for &Facts<'a, F> {
    type Item = &'a F;
    type IntoIter = FactsIter<'a, F>;

    #[inline]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

/// Iterates over [`Facts`].
pub struct FactsIter<'a, F> {
    rows: RowsOf<'a, Stamp, F>,
    members: Members<'a>,
}

impl<'a, F: 'a> Iterator for FactsIter<'a, F> {
    type Item = &'a F;

    #[inline]
    fn next(&mut self) -> Option<&'a F> {
        self.rows.get(self.members.next()? as usize)
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        self.members.size_hint()
    }
}

impl<'a, F: 'a> ExactSizeIterator for FactsIter<'a, F> {}

impl<F> Clone for FactsIter<'_, F> {
    fn clone(&self) -> Self {
        Self { rows: self.rows, members: self.members.clone() }
    }
}

impl<'a, F: Fact, R: HasSubject> Param<'a, R> for Facts<'a, F> {
    const ACCESS: Access = Access::Type(Usage::All, F::INFO);
    type Source = FactsSource<'a, F>;
}

pub struct FactsSource<'a, F> {
    /// A template, whose `group` is replaced for each call.
    facts: Facts<'a, F>,
    /// For each call, the leader of its group. If `None`, the leader is the call's index plus `first_row`.
    leaders: Option<&'a [u32]>,
    first_row: u32,
}

impl<'a, F: 'static> Source<'a> for FactsSource<'a, F> {
    type Item = Facts<'a, F>;

    #[inline]
    fn bind(ports: &mut Ports<'a>) -> Self {
        let (cx, port) = (ports.cx, ports.take());
        let column = &cx.index.columns[port.number as usize];
        let facts = Facts {
            rows: cx.closed.all(port.number).of(),
            groups: column.groups(),
            ids: &cx.index.ids,
            links: if cx.calls.are_chosen { &[] } else { column.groups().links() },
            group: Group::default(),
            fresh_from: column.first_row_of(cx.index.pass),
        };
        Self { facts, leaders: rows_of_calls(cx, port), first_row: cx.calls.first_row }
    }

    #[inline]
    fn fetch(&self, call: Call) -> Option<Facts<'a, F>> {
        let leader = self
            .leaders
            .map_or(self.first_row + call.index as u32, |leaders| leaders.get(call.index).copied().unwrap_or(NONE));
        Some(Facts { group: Group::of(leader, self.facts.links), ..self.facts })
    }
}

crate::base::copy!([F] FactsSource<'_, F>);
