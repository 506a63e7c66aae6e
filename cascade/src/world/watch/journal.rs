//! Undoes the world's latest edits.
//!
//! The journal is a list of *pages*, each with the edits from one point to the next. Snapshots open
//! pages, and so do speculations, and a recording while it is played back.
//!
//! A page clones the values that edits displace. A speculation's page instead *borrows* the values that a commit
//! displaces: they stay in the published mutations, and the page collects them when the mutations are cleared.

use std::collections::VecDeque;

use hashbrown::HashMap;

use super::{Digest, Edit, Loss};
use crate::{
    Entity, Relevance,
    base::{AtHand, Panics},
    storage::{Borrowed, Owned, Rows, Stacks},
    world::{OldReads, Pending, Published, TimerKey, World},
};

#[derive(Default)]
pub(crate) struct Journal {
    pages: VecDeque<Box<Page>>,
    /// Empty pages, kept for their capacity.
    #[expect(clippy::vec_box, reason = "each speculation moves a page here and back")]
    spare: Vec<Box<Page>>,
    /// Whether the edits are those of a commit from which the newest page borrows.
    is_borrowing: bool,
}

#[derive(Default)]
struct Page {
    undos: Vec<Undo>,
    /// The values that the undos put back.
    outputs: Outputs,
    facts: Stacks,
    reads: OldReads,
    borrows: bool,
    /// The outputs whose previous values the page has borrowed and not yet collected.
    owed: Vec<u32>,
    // The world's state when the page was opened.
    tick: u64,
    resource_changes: u64,
    has_late_timers: bool,
    births: Vec<Entity>,
    digest: Option<Digest>,
}

/// Borrowed values arrive after their undos were noted, so they cannot share stacks with the cloned values.
#[derive(Default)]
struct Outputs {
    cloned: Stacks,
    borrowed: Stacks,
}

impl Outputs {
    fn get(&mut self, is_borrowed: bool) -> &mut Stacks {
        if is_borrowed { &mut self.borrowed } else { &mut self.cloned }
    }
}

enum Undo {
    Unspawn(Entity),
    Revive(Entity),
    Take(u32, Entity),
    Give { output: u32, is_borrowed: bool },
    Exchange { output: u32, rows: usize, is_borrowed: bool },
    Seed(u64),
    Relevance(Entity, Relevance),
    UnsetTimer(TimerKey),
    EndTimer(TimerKey),
    ResetTimer(Pending),
    ReplaceTimer(Pending),
}

impl Journal {
    #[inline]
    pub fn is_open(&self) -> bool {
        !self.pages.is_empty()
    }

    pub fn len(&self) -> usize {
        self.pages.len()
    }

    pub fn shrink(&mut self) {
        self.spare = Vec::new();
        for page in &mut self.pages {
            page.undos.shrink_to_fit();
            page.births.shrink_to_fit();
            [&mut page.outputs.cloned, &mut page.outputs.borrowed, &mut page.facts]
                .into_iter()
                .for_each(Stacks::shrink);
        }
    }

    pub(super) fn note(&mut self, edit: Edit<'_>) {
        if let Some(page) = self.pages.back_mut() {
            page.note(edit, self.is_borrowing);
        }
    }

    /// Takes the reads that a commit's derived calls have replaced.
    pub fn note_reads(&mut self, reads: &mut OldReads) {
        self.pages.back_mut().into_iter().for_each(|page| page.reads.append(reads));
        reads.clear();
    }

    /// Notes updates of one output. `previous` has the old values, each of a different entity.
    pub(super) fn note_updates(&mut self, output: u32, previous: &Rows<Entity>, panics: &mut Panics) {
        let Some(page) = self.pages.back_mut().filter(|_| !previous.is_empty()) else { return };
        let (mut rows, is_borrowed) = (previous.len(), self.is_borrowing);
        if !is_borrowed {
            let stack = page.outputs.cloned.like(output, previous);
            let before = stack.len();
            for (entity, value) in previous.iter() {
                panics.catch(AtHand::Output(output, entity), || stack.push_clone(entity, value));
            }
            rows = stack.len() - before;
        }
        page.undos.push(Undo::Exchange { output, rows, is_borrowed });
    }

    /// Notes a loss, and keeps the value itself instead of a clone.
    pub(super) fn keep(&mut self, loss: Loss, value: Owned<'_>) {
        let Some(page) = self.pages.back_mut() else { return };
        let (stacks, number, entity, undo) = match loss {
            Loss::Output(output, entity) => {
                (&mut page.outputs.cloned, output, entity, Undo::Give { output, is_borrowed: false })
            }
            Loss::Timer(timer) => (&mut page.facts, timer.key.0, timer.entity, Undo::ResetTimer(timer)),
        };
        stacks.push_owned(number, entity, value);
        page.undos.push(undo);
    }

    #[inline]
    pub(super) fn mark(&self) -> usize {
        self.pages.back().map_or(0, |page| page.undos.len())
    }

    /// Forgets the edits since `mark`, and leaves the world alone.
    pub(super) fn rewind(&mut self, mark: usize) {
        let Some(Page { undos, outputs, facts, .. }) = self.pages.back_mut().map(Box::as_mut) else { return };
        for undo in undos.drain(mark..) {
            match undo {
                Undo::Give { output, is_borrowed: false } => drop(outputs.cloned.pop(output)),
                Undo::Exchange { output, rows, is_borrowed: false } => {
                    (0..rows).for_each(|_| drop(outputs.cloned.pop(output)))
                }
                Undo::ResetTimer(timer) => drop(facts.pop(timer.key.0)),
                _ => {}
            }
        }
    }

    /// Whether the newest page borrows.
    #[inline]
    pub fn borrows(&self) -> bool {
        self.pages.back().is_some_and(|page| page.borrows)
    }

    /// Says whether the coming edits are of an output that a commit will [`lend`](Self::lend).
    #[inline]
    pub fn set_borrowing(&mut self, is_borrowing: bool) {
        self.is_borrowing = is_borrowing;
    }

    /// Lends the newest page the previous values of `output`, which a commit puts in `published`.
    #[inline]
    pub fn lend(&mut self, output: u32, published: &mut Published) {
        let newest = self.pages.len() - 1;
        self.pages[newest].owed.push(output);
        published.borrower = Some(newest);
    }

    /// Moves the previous values that `page` has borrowed out of `published`, and into the page.
    #[inline(never)]
    pub fn collect(&mut self, page: usize, published: &mut Published) {
        let Page { owed, outputs, .. } = &mut *self.pages[page];
        while let Some(output) = owed.pop() {
            let changes = &mut published.changes[output as usize];
            outputs.borrowed.take_from(output, &mut changes.updated);
            outputs.borrowed.take_from(output, &mut changes.removed);
        }
    }

    #[inline]
    pub fn forget_all(&mut self) {
        while self.is_open() {
            self.forget_oldest();
        }
    }

    /// Gives up going back to the start of the oldest page.
    pub fn forget_oldest(&mut self) {
        if let Some(mut page) = self.pages.pop_front() {
            page.undos.clear();
            page.outputs.cloned.clear();
            page.outputs.borrowed.clear();
            page.facts.clear();
            page.reads.clear();
            self.spare.push(page);
        }
    }

    /// Gives up going back to the start of the newest page. Its edits join the page before.
    #[cfg(feature = "serde")]
    pub fn forget_newest(&mut self) {
        let Some(earlier) = self.pages.len().checked_sub(2) else { return self.forget_oldest() };
        let mut page = self.pages.pop_back().expect("there are two pages");
        let earlier = &mut self.pages[earlier];
        earlier.undos.append(&mut page.undos);
        earlier.outputs.cloned.append(&mut page.outputs.cloned);
        earlier.facts.append(&mut page.facts);
        earlier.reads.append(&mut page.reads);
        self.spare.push(page);
    }

    /// Visits each edit of an output in the pages from `first` on, oldest first, with its entity and the value that it
    /// displaced. None of those pages may be borrowing.
    pub fn for_each_touched<'a>(&'a self, first: usize, mut visit: impl FnMut(u32, Entity, Option<Borrowed<'a>>)) {
        for page in self.pages.range(first..) {
            let (values, mut visited) = (&page.outputs.cloned, HashMap::<u32, usize>::new());
            for undo in &page.undos {
                let (output, rows) = match *undo {
                    Undo::Give { output, .. } => (output, 1),
                    Undo::Exchange { output, rows, .. } => (output, rows),
                    Undo::Take(output, entity) => {
                        visit(output, entity, None);
                        continue;
                    }
                    _ => continue,
                };
                let start = visited.entry(output).or_default();
                (*start..*start + rows)
                    .for_each(|row| visit(output, values.head(output, row), Some(values.get(output, row))));
                *start += rows;
            }
        }
    }

    /// The entities that the pages from `first` on have spawned.
    #[cfg(feature = "bevy")]
    pub fn spawned(&self, first: usize) -> impl Iterator<Item = Entity> {
        let undos = self.pages.range(first..).flat_map(|page| &page.undos);
        undos.filter_map(|undo| if let Undo::Unspawn(entity) = *undo { Some(entity) } else { None })
    }

    /// The entities that were unpublished when a page was opened.
    pub fn births(&self, page: usize) -> &[Entity] {
        &self.pages[page].births
    }
}

impl Page {
    fn note(&mut self, edit: Edit<'_>, is_borrowed: bool) {
        let undo = match edit {
            Edit::Spawned(entity, _) => Undo::Unspawn(entity),
            Edit::Destroyed(entity, _) => Undo::Revive(entity),
            Edit::Output { output, entity, previous: None, .. } => Undo::Take(output, entity),
            Edit::Output { output, entity, previous: Some(value), .. } => {
                if !is_borrowed {
                    self.outputs.cloned.push(output, entity, value);
                }
                Undo::Give { output, is_borrowed }
            }
            Edit::Seed { previous, .. } => Undo::Seed(previous),
            Edit::Relevance { entity, previous, .. } => Undo::Relevance(entity, previous),
            Edit::TimerSet(timer, _) => Undo::UnsetTimer(timer.key),
            Edit::TimerResumed(timer, _) => Undo::EndTimer(timer.key),
            Edit::TimerPostponed { previous, .. } => Undo::ReplaceTimer(previous),
            Edit::TimerEnded(timer, value) => {
                self.facts.push(timer.key.0, timer.entity, value);
                Undo::ResetTimer(timer)
            }
        };
        self.undos.push(undo);
    }

    fn undo(&mut self, world: &mut World) {
        world.reads.undo(&mut self.reads, None);
        (world.reads.resource_changes, world.timers.has_late) = (self.resource_changes, self.has_late_timers);
        while let Some(undo) = self.undos.pop() {
            match undo {
                Undo::Unspawn(entity) => world.unspawn(entity),
                Undo::Revive(entity) => {
                    world.entities.reclaim_slot(entity);
                    world.restore_entity(entity);
                }
                Undo::Take(output, entity) => _ = world.take(output, entity),
                Undo::Give { output, is_borrowed } => {
                    let (entity, value) = self.outputs.get(is_borrowed).pop(output);
                    world.put(output, entity, value);
                }
                Undo::Exchange { output, rows, is_borrowed } => {
                    let stack = self.outputs.get(is_borrowed).rows(output);
                    let first = stack.len() - rows;
                    world.exchange(output, stack, first);
                    stack.truncate(first);
                }
                Undo::Seed(seed) => world.seed = seed,
                Undo::Relevance(entity, relevance) => world.store_relevance(entity, relevance),
                Undo::UnsetTimer(key) => world.timers.unset(key),
                Undo::EndTimer(key) => _ = world.timers.remove(key),
                Undo::ReplaceTimer(timer) => world.timers.replace(timer),
                Undo::ResetTimer(timer) => {
                    world.timers.insert(&world.schema, &world.entities, timer, self.facts.pop(timer.key.0).1)
                }
            }
        }
    }
}

impl Journal {
    /// Opens a page, so that the world can later go back to its present state.
    pub fn open_page(world: &mut World) {
        Self::open(world, false);
    }

    /// Opens a page that borrows, and returns its position. [`undo_page`](Self::undo_page) must follow.
    pub fn open_borrowing_page(world: &mut World) -> usize {
        Self::open(world, true);
        world.watch.journal.len() - 1
    }

    fn open(world: &mut World, borrows: bool) {
        let mut page = world.watch.journal.spare.pop().unwrap_or_default();
        page.births.clone_from(&world.births);
        (page.resource_changes, page.has_late_timers) = (world.reads.resource_changes, world.timers.has_late);
        (page.tick, page.digest, page.borrows) = (world.tick, world.watch.digest.clone(), borrows);
        world.watch.journal.pages.push_back(page);
    }

    /// Undoes and closes the pages from `position` on, which must have collected what they borrowed. Tells no watcher.
    pub fn undo_page(world: &mut World, position: usize) {
        while world.watch.journal.len() > position {
            let mut page = world.watch.journal.pages.pop_back().expect("there is a page");
            page.undo(world);
            if world.watch.journal.len() == position {
                world.set_births(&page.births);
                (world.tick, world.watch.digest) = (page.tick, page.digest.take());
            }
            world.watch.journal.spare.push(page);
        }
        world.forget_panics();
    }

    /// Undoes every edit since the page at `position` was opened, and leaves that page open. It must not be borrowing.
    pub fn go_back(world: &mut World, position: usize) {
        Self::undo_page(world, position);
        Self::open_page(world);
    }
}
