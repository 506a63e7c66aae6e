//! Narrows what each call sees: a policy's winner, the one `F` of a `&F`, and the call's cause.

use std::hint::select_unpredictable;

use super::{candidates::has_outputs, singles::Singles};
use crate::{
    base::{NONE, Order, is_present},
    engine::{Rule, schedule::Needs},
    facts::{Calls, Conflict, FactStore, Group},
    schema::{Policy, RuleKind, Usage},
    world::World,
};

/// Resolves the calls from `first` on. On entry, their `reads` hold the leaders of their subjects' facts.
pub(super) fn resolve(
    calls: &mut Calls,
    first: usize,
    facts: &FactStore,
    world: &World,
    rule: &Rule,
    known: &mut Singles,
) {
    let needs = &*rule.needs;
    let (conflicts, is_committer) = (calls.conflicts.len(), needs.kind == RuleKind::Committer);
    // In a later pass, an entity may have been found by a fact that is not its newest.
    if !is_committer && !needs.terms.is_empty() && (needs.finds_cause || !facts.index.pass.is_first()) {
        find_causes(calls, first, facts, needs);
    }
    if matches!(needs.policy, Policy::Priority | Policy::Latest) {
        choose_winners(calls, facts, needs);
    } else {
        let singles =
            needs.reads.iter().enumerate().filter(|(_, read)| matches!(read.usage, Usage::One | Usage::Maybe));
        for (position, read) in singles.filter(|(_, read)| !facts.column(read.fact).is_distinct) {
            choose_single(calls, first, position, facts, read.fact, known);
        }
    }
    if is_committer && needs.finds_cause {
        find_causes(calls, first, facts, needs);
    }
    if calls.conflicts.len() > conflicts {
        keep_conflicts_of_made_calls(calls, facts, world, rule);
    }
}

/// Makes each call's cause the newest of its facts, if it has any.
fn find_causes(calls: &mut Calls, first: usize, facts: &FactStore, needs: &Needs) {
    let causes = &mut calls.causes[first..];
    if causes.first().is_some_and(|cause| cause.is_root_call()) {
        return;
    }
    causes.iter_mut().for_each(|cause| *cause = cause.with_order(Order::default()));
    for (read, rows) in needs.reads.iter().zip(&calls.reads).filter(|(read, _)| read.is_cause) {
        let stamps = facts.lists.get(read.fact).heads();
        for (cause, &row) in causes.iter_mut().zip(&rows[first..]) {
            if let Some(stamp) = stamps.try_get(row as usize) {
                *cause =
                    cause.with_order(select_unpredictable(stamp.order() > cause.order(), stamp.order(), cause.order()));
            }
        }
    }
}

/// A fact that competes for a committer.
#[derive(Clone, Copy)]
struct Contender {
    fact: u32,
    row: u32,
    /// The rank in `affected_by`, then the `#[priority]` field.
    rank: (i32, i128),
    order: Order,
}

/// Leaves each call only its newest or highest fact.
fn choose_winners(calls: &mut Calls, facts: &FactStore, needs: &Needs) {
    calls.are_chosen = true;
    if needs.policy == Policy::Latest && needs.sources.len() == 1 {
        return;
    }
    let value = |contender: Contender| facts.lists.get(contender.fact).value(contender.row as usize);
    for index in 0..calls.len as usize {
        let (mut winner, mut tie) = (None::<Contender>, None);
        for (read, rows) in needs.reads.iter().zip(&calls.reads).filter(|(_, rows)| is_present(rows[index])) {
            let links = if needs.policy == Policy::Latest { &[] } else { facts.column(read.fact).groups().links() };
            let list = facts.lists.get(read.fact);
            for row in Group::of(rows[index], links).members(links) {
                let mut next = Contender { fact: read.fact, row, rank: (0, 0), order: list.head(row as usize).order() };
                if needs.policy == Policy::Priority {
                    next.rank = (read.rank, list.value(row as usize).priority());
                    match winner {
                        Some(best) if next.rank == best.rank && !value(next).same(value(best)) => {
                            tie = tie.or(Some([best, next]))
                        }
                        Some(best) if next.rank > best.rank => tie = None,
                        _ => {}
                    }
                }
                winner = winner.filter(|best| (best.rank, best.order) > (next.rank, next.order)).or(Some(next));
            }
        }
        if let Some(pair) = tie {
            let facts = pair.map(|contender| (contender.fact, contender.row));
            calls.conflicts.push(Conflict { index: index as u32, facts, is_tie: true });
        }
        for (read, rows) in needs.reads.iter().zip(&mut calls.reads) {
            rows[index] = winner.filter(|winner| winner.fact == read.fact).map_or(NONE, |winner| winner.row);
        }
    }
}

/// Finds the row for a `&F`.
fn choose_single(calls: &mut Calls, first: usize, read: usize, facts: &FactStore, fact: u32, known: &mut Singles) {
    let links = facts.column(fact).groups().links();
    for (index, chosen) in (first as u32..).zip(&mut calls.reads[read][first..]) {
        let group = Group::of(*chosen, links);
        if group.len <= 1 {
            continue;
        }
        let (newest, other) = known.choose(facts, fact, group);
        *chosen = newest;
        if let Some(other) = other {
            calls.conflicts.push(Conflict { index, facts: [(fact, other), (fact, newest)], is_tie: false });
        }
    }
}

/// Drops the conflicts of the calls that are skipped anyway.
#[cold]
fn keep_conflicts_of_made_calls(calls: &mut Calls, facts: &FactStore, world: &World, rule: &Rule) {
    let (mut conflicts, needs) = (std::mem::take(&mut calls.conflicts), &*rule.needs);
    let causes = calls.causes(&facts.lists);
    conflicts.retain(|&Conflict { index, .. }| {
        let mut reads = needs.reads.iter().zip(&calls.reads);
        calls.excluded.binary_search(&index).is_err()
            && rule.takes(facts, calls.first_row + index)
            && reads.all(|(read, rows)| read.usage != Usage::One || is_present(rows[index as usize]))
            && has_outputs(world, needs, causes.get(index as usize).entity.slot())
    });
    conflicts.sort_by_key(|conflict| conflict.index);
    conflicts.dedup_by_key(|conflict| conflict.index);
    calls.conflicts = conflicts;
}
