//! Finds the next calls of a rule.
//!
//! The candidates come from the rule's *sources*, one after another: its trigger, the first term of
//! its join, a committer's facts, or the holders of an output. Then each fact that the rule reads is
//! looked up for all the candidates at once, which lets the cache misses overlap.

use super::{
    Driver,
    picks::{self, Picks, View},
};
use crate::{
    base::{NONE, Origin, Stamp, ones},
    facts::{Column, Pass},
    schema::{DESTROY, LinkedRule, Port, RuleKind, Usage, Window},
    world::{SlotSet, World},
};

impl Driver {
    /// Does about `quota` of the grouping that the rule's look-ups need. Returns 0 once it is done.
    pub(super) fn group_reads(&mut self, world: &World, rule: &LinkedRule, ports: &[Port], quota: u32) -> u32 {
        let slots = self.outbox.slots(world);
        let only_source = self.only_source(rule, ports);
        for port in ports.iter().filter(|port| port.usage.is_closed_read()) {
            let column = &mut self.columns[port.index as usize];
            if only_source != Some(port.index) || port.usage == Usage::All || !column.is_simple() {
                match column.group(quota, slots) {
                    0 => {}
                    work => return work,
                }
            }
        }
        if rule.kind == RuleKind::Committer { self.columns[DESTROY].group(quota, slots) } else { 0 }
    }

    /// The fact whose leaders are all the candidates, so that it needs no looking up.
    fn only_source(&self, rule: &LinkedRule, ports: &[Port]) -> Option<u32> {
        if rule.kind.has_trigger() || self.passes.running != Pass::FIRST || ports[0].usage == Usage::Missing {
            return None;
        }
        let sources = (0..ports.len()).filter(|&position| self.is_source(rule, ports, position));
        let mut facts =
            sources.map(|position| ports[position].index).filter(|&fact| self.columns[fact as usize].accepted() > 0);
        facts.next().filter(|_| facts.next().is_none())
    }

    #[inline]
    fn is_source(&self, rule: &LinkedRule, ports: &[Port], position: usize) -> bool {
        let usage = ports[position].usage;
        match rule.kind {
            RuleKind::Reducer | RuleKind::Veto => position == 0,
            RuleKind::EachTick { .. } => false,
            RuleKind::Committer => usage.is_fact_param(),
            // In a later pass, any entity whose facts grew.
            _ if self.passes.running != Pass::FIRST => usage.is_joined() || usage.is_fact_param(),
            _ => ports[1..=position].iter().all(|port| port.usage == Usage::OrJoined),
        }
    }

    /// The first row of `column` for which the rule has not run yet.
    #[inline]
    pub(super) fn first_new(&self, rule: &LinkedRule, column: &Column) -> u32 {
        match rule.window {
            Window::Round => column.round_start,
            Window::Pass => column.fresh_from(self.passes.running),
            Window::Tick => 0,
        }
    }

    /// Moves the cursor to the next source that has candidates left, and tells whether there is one.
    #[inline]
    pub(super) fn seek(&mut self, world: &World, rule: &LinkedRule, ports: &[Port]) -> bool {
        while let Some(port) = ports.get(self.cursor.source) {
            if self.is_source(rule, ports, self.cursor.source) {
                let column = &self.columns[port.index as usize];
                self.cursor.next = self.cursor.next.max(self.first_new(rule, column));
                if self.cursor.next < column.len() {
                    return true;
                }
                if rule.kind.has_trigger() {
                    return false;
                }
            }
            (self.cursor.source, self.cursor.next) = (self.cursor.source + 1, 0);
        }
        holders(world, rule, ports).is_some_and(|set| set.from(self.cursor.next).next().is_some())
    }

    /// Fills `self.picks` from at most `quota` candidates, and returns how many it considered.
    #[inline]
    pub(super) fn select(&mut self, world: &World, number: u32, rule: &LinkedRule, ports: &[Port], quota: u32) -> u32 {
        let work = match ports.get(self.cursor.source) {
            Some(port) => self.take_rows(world, rule, port.index, quota),
            None => self.take_holders(world, number, rule, ports, quota),
        };
        if rule.reads {
            self.look_up(rule, ports);
            self.resolve(world, rule, ports);
        }
        if self.cursor.source == ports.len() {
            // The calls are numbered in advance, which is right unless some were dropped.
            let (Picks { order, causes, .. }, first) = (&mut self.picks, self.callers.len() as u32);
            if order.as_slice().len() < causes.len() {
                (first..)
                    .zip(order.iter())
                    .for_each(|(count, index)| causes[index] = Stamp::root(causes[index].entity, Origin::Call, count));
                self.callers.extend(order.iter().map(|index| causes[index].entity));
            } else {
                self.callers.extend(causes.iter().map(|cause| cause.entity));
            }
        }
        work
    }

    #[inline]
    fn take_rows(&mut self, world: &World, rule: &LinkedRule, fact: u32, quota: u32) -> u32 {
        let (column, base) = (&mut self.columns[fact as usize], self.cursor.next);
        let count = quota.min(column.len() - base);
        self.cursor.next += count;
        if rule.draws && rule.kind.has_trigger() {
            column.count_places(base + count, self.outbox.slots(world));
        }
        self.picks.span(fact, base, count);
        let (order, row) = (&mut self.picks.order, |index: usize| base + index as u32);
        match rule.kind {
            RuleKind::Reducer | RuleKind::Veto if !column.has_dropped() => {}
            RuleKind::Reducer => order.keep_accepted(column.fates(base)),
            // Every veto sees every fact, so that their order does not matter.
            RuleKind::Veto => order.retain(|index| column.was_accepted(row(index))),
            _ if self.passes.running != Pass::FIRST => {
                self.seen.reserve(count as usize, self.outbox.slots(world));
                order.retain(|index| {
                    let visit = self.seen.len() as u32;
                    column.is_accepted(row(index))
                        && self.seen.insert(column.stamp(row(index)).entity.slot(), visit) == visit
                });
            }
            _ if !column.is_simple() => {
                order.keep(&column.links()[base as usize..], |link| link.is_leader());
                column.prefetch_groups(order.iter().map(row));
            }
            _ if column.has_dropped() => order.keep_accepted(column.fates(base)),
            _ => {}
        }
        count
    }

    fn take_holders(&mut self, world: &World, number: u32, rule: &LinkedRule, ports: &[Port], quota: u32) -> u32 {
        let every = if let RuleKind::EachTick { every } = rule.kind { every } else { 1 };
        let turn = (world.tick % u64::from(every)) as u32;
        let set = holders(world, rule, ports).expect("the cursor has found a holder");
        let required = || ports.iter().filter(|port| port.usage == Usage::Holds && rule.kind != RuleKind::Committer);
        let (Picks { order, source, causes, conflicts, .. }, first) = (&mut self.picks, self.callers.len() as u32);
        let (mut next, mut work, mut found, in_slot) = (self.cursor.next, 0, 0, world.entities.in_slots());
        causes.resize(set.len().min(quota as usize), Stamp::NO_CAUSE);
        while work < quota
            && let leaf = set.first_leaf(next / 32)
            && leaf != NONE
        {
            let mut slots = set.leaf(leaf) & if leaf == next / 32 { u32::MAX << (next % 32) } else { u32::MAX };
            next = (leaf + 1) * 32;
            while work + slots.count_ones() > quota {
                next = leaf * 32 + slots.ilog2();
                slots ^= 1 << slots.ilog2();
            }
            work += slots.count_ones();
            slots = required()
                .fold(slots, |slots, port| slots & world.stores[port.index as usize].holders.all().leaf(leaf));
            if every > 1 {
                slots &= ones(slots.into())
                    .filter(|bit| (leaf * 32 + bit) % every == turn)
                    .fold(0, |due, bit| due | 1 << bit);
            }
            for (cause, bit) in causes[found..].iter_mut().zip(ones(slots.into())) {
                *cause = Stamp::root(in_slot(leaf * 32 + bit), Origin::Call, first + found as u32);
                found += 1;
            }
        }
        causes.truncate(found);
        (self.cursor.next, *source) = (next, None);
        conflicts.clear();
        order.all(causes.len());
        if !self.blamed_calls.is_empty() {
            order.retain(|index| !self.blamed_calls.contains(&(number, causes[index].entity)));
        }
        work
    }

    /// Gives each closed read its view, and drops the candidates that the facts rule out.
    fn look_up(&mut self, rule: &LinkedRule, ports: &[Port]) {
        let is_first_pass = self.passes.running == Pass::FIRST;
        let leaders = self.picks.source.filter(|_| !rule.kind.has_trigger() && is_first_pass);
        for (position, port) in ports.iter().enumerate().filter(|(_, port)| port.usage.is_closed_read()) {
            // An earlier source has already given the entities that it has.
            let is_spent_source =
                is_first_pass && position < self.cursor.source && self.is_source(rule, ports, position);
            let Picks { order, source, base, causes, views, lanes, .. } = &mut self.picks;
            let column = &self.columns[port.index as usize];
            let is_needed = port.usage == Usage::Joined && !is_in_term(ports, position + 1);
            let same_fact = |earlier: &Port| earlier.usage.is_closed_read() && earlier.index == port.index;
            views[position] = if column.accepted() == 0 {
                View::Absent
            } else if leaders == Some(port.index) {
                View::Source
            } else if let Some(earlier) = ports[..position].iter().position(same_fact) {
                views[earlier]
            } else {
                let (lane, causes) = (&mut lanes[position], picks::causes(*source, *base, causes, &self.columns));
                lane.resize(order.candidates, NONE);
                let (leaders, lane, mut all) = (column.leaders(), &mut lane[..], NONE);
                for index in order.iter() {
                    lane[index] = leaders(causes.get(index).entity.slot());
                    all &= lane[index];
                }
                if all == NONE { View::Absent } else { View::Leaders(position) }
            };

            let lane = views[position].lane(lanes, *base);
            if is_spent_source || port.usage == Usage::Unless || (port.usage == Usage::Missing && source.is_none()) {
                if views[position] != View::Absent {
                    order.retain(|index| lane.get(index) == NONE);
                }
            } else if is_needed && views[position] != View::Source {
                order.retain(|index| lane.get(index) != NONE);
            }
            if port.usage == Usage::OrJoined && !is_in_term(ports, position + 1) {
                let first = ports[..position].iter().rposition(|port| port.usage == Usage::Joined).unwrap_or(0);
                order.retain(|index| {
                    views[first..=position].iter().any(|view| view.lane(lanes, *base).get(index) != NONE)
                });
            }
        }

        if rule.kind == RuleKind::Committer {
            self.picks.pass_over_destroyed(&self.columns);
        }
    }
}

/// Whether the port continues an `any(..)`.
#[inline]
fn is_in_term(ports: &[Port], position: usize) -> bool {
    ports.get(position).is_some_and(|port| port.usage == Usage::OrJoined)
}

/// The slots for which the rule runs without a fact, if it does. Of several outputs, the rarest gives them.
#[inline]
fn holders<'a>(world: &'a World, rule: &LinkedRule, ports: &[Port]) -> Option<&'a SlotSet> {
    let awake = |port: &Port| world.stores[port.index as usize].holders.awake();
    match (rule.kind, ports) {
        (RuleKind::EachTick { .. }, _) => {
            let required = ports.iter().filter(|port| port.usage == Usage::Holds).map(awake);
            Some(required.min_by_key(|slots| slots.len()).unwrap_or(world.living.awake()))
        }
        (RuleKind::Committer, [Port { usage: Usage::Missing, .. }, .., output]) => Some(awake(output)),
        _ => None,
    }
}
