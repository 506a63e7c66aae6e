//! Narrows what each call sees: a policy's winner, the one `F` of a `&F`, and a join's cause.

use super::{
    Driver,
    picks::{self, Conflict, Picks, View},
};
use crate::{
    base::{NONE, Order, Stamp},
    facts::{Column, Group, Pass},
    schema::{LinkedRule, Policy, Port, RuleKind, Usage},
    world::World,
};

/// A fact that competes for a committer.
#[derive(Clone, Copy)]
struct Contender {
    fact: u32,
    row: u32,
    /// The rank in `affected_by`, then the `#[priority]` field.
    place: (i32, i128),
    order: Order,
}

impl Driver {
    #[inline]
    pub(super) fn resolve(&mut self, world: &World, rule: &LinkedRule, ports: &[Port]) {
        let (picks, columns) = (&mut self.picks, &*self.columns);
        let (mut seen, mut are_simple, mut publishes) = (0, true, false);
        for (port, &view) in ports.iter().zip(&picks.views) {
            publishes |= port.usage == Usage::Publish;
            if port.usage.is_fact_param() && view != View::Absent {
                seen += 1;
                are_simple &= columns[port.index as usize].is_simple();
            }
        }

        if matches!(rule.policy, Policy::Priority | Policy::Latest) && (seen > 1 || !are_simple) {
            picks.choose_winners(columns, ports, rule.policy);
        } else if !are_simple {
            for (position, port) in
                ports.iter().enumerate().filter(|(_, port)| matches!(port.usage, Usage::One | Usage::Maybe))
            {
                picks.choose_single(&columns[port.index as usize], port.index, position, self.passes.running);
            }
        }
        let is_batch = matches!(rule.kind, RuleKind::Batch { .. });
        if is_batch || !picks.conflicts.is_empty() {
            picks.drop_skipped(world, columns, ports, is_batch);
        }
        match rule.kind {
            RuleKind::Join { .. } | RuleKind::Batch { .. } => picks.find_causes(columns, ports, Usage::is_joined),
            // Only an event needs to know.
            RuleKind::Committer if publishes && picks.source.is_some() => {
                picks.find_causes(columns, ports, Usage::is_fact_param)
            }
            _ => {}
        }
    }
}

impl Picks {
    /// The rows that the call at `index` sees through a port.
    #[inline]
    pub(super) fn group(&self, column: &Column, position: usize, index: usize) -> Group {
        Group::of(self.views[position].lane(&self.lanes, self.base).get(index), self.links(position, column))
    }

    /// Leaves each call only its newest or highest fact.
    fn choose_winners(&mut self, columns: &[Column], ports: &[Port], policy: Policy) {
        let first_lane = self.views.len();
        let facts = || ports.iter().enumerate().filter(|(_, port)| port.usage.is_fact_param());
        facts().for_each(|(position, _)| self.lanes[first_lane + position].resize(self.order.candidates, NONE));
        let value = |contender: Contender| columns[contender.fact as usize].rows.value(contender.row as usize);

        for position in 0..self.order.as_slice().len() {
            let index = self.order.as_slice()[position] as usize;
            let (mut winner, mut rival) = (None::<Contender>, None);
            for (position, port) in facts() {
                let column = &columns[port.index as usize];
                let mut group = self.group(column, position, index);
                if policy == Policy::Latest {
                    group = Group::of(group.last, &[]);
                }
                for row in group.members(column.links()) {
                    let mut next = Contender { fact: port.index, row, place: (0, 0), order: column.stamp(row).order() };
                    if policy == Policy::Priority {
                        next.place = (port.rank, value(next).priority());
                        match winner {
                            Some(best) if next.place == best.place && !value(next).same(value(best)) => {
                                rival = rival.or(Some([best, next]));
                            }
                            Some(best) if next.place > best.place => rival = None,
                            _ => {}
                        }
                    }
                    winner = winner.filter(|best| (best.place, best.order) > (next.place, next.order)).or(Some(next));
                }
            }
            if let Some(pair) = rival {
                let facts = pair.map(|contender| (contender.fact, contender.row));
                self.conflicts.push(Conflict { index: index as u32, facts, is_tie: true });
            }
            for (position, port) in facts() {
                let won = winner.filter(|winner| winner.fact == port.index);
                self.lanes[first_lane + position][index] = won.map_or(NONE, |winner| winner.row);
            }
        }
        facts().for_each(|(position, _)| self.views[position] = View::Rows(first_lane + position));
    }

    /// Finds the row for a `&F`. In a later pass of a cycle, only the entity's newest pass counts.
    fn choose_single(&mut self, column: &Column, fact: u32, position: usize, pass: Pass) {
        if column.is_simple() {
            return;
        }
        let own = self.views.len() + position;
        let mut lane = std::mem::take(&mut self.lanes[own]);
        lane.resize(self.order.candidates, NONE);
        for index in self.order.iter() {
            let group = self.group(column, position, index);
            lane[index] = group.last;
            if group.len > 1 {
                let rows = group.members(column.links());
                let start =
                    if pass == Pass::FIRST { 0 } else { column.start_of_pass_of(rows.clone().max().unwrap_or(0)) };
                let mut rows = rows.filter(|&row| row >= start);
                let newest = rows.clone().last().unwrap_or(group.last);
                lane[index] = newest;
                let value = |row: u32| column.rows.value(row as usize);
                if let Some(other) = rows.find(|&row| row != newest && !value(row).same(value(newest))) {
                    self.conflicts.push(Conflict {
                        index: index as u32,
                        facts: [(fact, other), (fact, newest)],
                        is_tie: false,
                    });
                }
            }
        }
        (self.lanes[own], self.views[position]) = (lane, View::Rows(own));
    }

    /// Drops the conflicts of the calls that lack an argument anyway, and in a batch those calls too.
    fn drop_skipped(&mut self, world: &World, columns: &[Column], ports: &[Port], is_batch: bool) {
        let Self { order, source, base, causes, views, lanes, conflicts, .. } = self;
        let causes = picks::causes(*source, *base, causes, columns);
        let has_arguments = |index: usize| {
            ports.iter().zip(&*views).all(|(port, view)| match port.usage {
                Usage::One => view.lane(lanes, *base).get(index) != NONE,
                Usage::Holds => world.stores[port.index as usize].table.contains(causes.get(index).entity.slot()),
                _ => true,
            })
        };
        if is_batch {
            order.retain(has_arguments);
        }
        conflicts.retain(|conflict| has_arguments(conflict.index as usize));
        conflicts.sort_by_key(|conflict| conflict.index);
        conflicts.dedup_by_key(|conflict| conflict.index);
    }

    /// Makes each call's cause the newest of its facts.
    fn find_causes(&mut self, columns: &[Column], ports: &[Port], counts: impl Fn(Usage) -> bool) {
        let mut causes = std::mem::take(&mut self.causes);
        let candidates = picks::causes(self.source.take(), self.base, &[], columns);
        let counted = || ports.iter().enumerate().filter(|(_, port)| counts(port.usage));
        for (position, port) in counted().filter(|(_, port)| columns[port.index as usize].rows.is_large()) {
            let (lane, rows) = (self.lane(*port, position), &columns[port.index as usize].rows);
            self.order.iter().for_each(|index| rows.prefetch_value(lane.get(index) as usize));
        }
        let (order, mut newest) = (self.order.as_slice(), std::mem::take(&mut self.newest));
        newest.clear();
        newest.resize(order.len(), Order::default());
        for (position, port) in counted() {
            // A leader is its entity's newest row.
            let (lane, stamps) = (self.lane(*port, position), columns[port.index as usize].rows.heads());
            for (&index, newest) in order.iter().zip(&mut newest) {
                if let Some(stamp) = lane.row(index as usize).and_then(|row| stamps.try_get(row)) {
                    *newest = std::hint::select_unpredictable(stamp.order() > *newest, stamp.order(), *newest);
                }
            }
        }
        causes.resize(self.order.candidates, Stamp::NO_CAUSE);
        for (&index, newest) in order.iter().zip(&newest) {
            let (root, serial) = newest.parts();
            causes[index as usize] = Stamp { root, serial, ..candidates.get(index as usize) };
        }
        (self.causes, self.newest) = (causes, newest);
    }

    /// Adds the calls of `chunk` to this batch.
    pub(super) fn gather(&mut self, chunk: &Self, ports: &[Port]) {
        self.order.extend(chunk.order.as_slice().len());
        self.causes.extend(chunk.order.iter().map(|index| chunk.causes[index]));
        for (position, port) in ports.iter().enumerate().filter(|(_, port)| port.usage.is_closed_read()) {
            let lane = chunk.lane(*port, position);
            self.lanes[position].extend(chunk.order.iter().map(|index| lane.get(index)));
            let is_resolved = matches!(chunk.views[position], View::Rows(_));
            self.views[position] = if is_resolved { View::Rows(position) } else { View::Leaders(position) };
        }
    }

    /// Empties this batch.
    pub(super) fn reset(&mut self) {
        self.order.all(0);
        self.causes.clear();
        self.lanes.iter_mut().for_each(Vec::clear);
    }
}
