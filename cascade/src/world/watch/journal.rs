//! Takes the world back over its latest edits.
//!
//! The journal is a list of *pages*, each with the edits from one point to the next. Snapshots open
//! pages, and so does a recording while it is played back.

use std::{collections::VecDeque, mem};

use super::{Digest, Edit};
use crate::{
    Entity, Relevance,
    storage::Stacks,
    world::{Pending, TimerKey, World},
};

#[derive(Default)]
pub(crate) struct Journal {
    pages: VecDeque<Page>,
    /// Empty pages, kept for their capacity.
    spare: Vec<Page>,
}

#[derive(Default)]
struct Page {
    undos: Vec<Undo>,
    /// The values that the undos put back.
    outputs: Stacks,
    facts: Stacks,
    // As they were when the page was opened.
    tick: u64,
    births: Vec<Entity>,
    digest: Option<Digest>,
}

enum Undo {
    Unspawn(Entity),
    Revive(Entity),
    Take(u32, Entity),
    Give(u32),
    /// With the first of the rows on the output's stack.
    Exchange(u32, usize),
    Relevance(Entity, Relevance),
    UnsetTimer(TimerKey),
    ResetTimer(Pending),
}

impl Journal {
    #[inline]
    pub fn is_open(&self) -> bool {
        !self.pages.is_empty()
    }

    #[cfg(feature = "serde")]
    pub fn len(&self) -> usize {
        self.pages.len()
    }

    pub(super) fn note(&mut self, edit: Edit<'_>) {
        if let Some(page) = self.pages.back_mut() {
            page.note(edit);
        }
    }

    /// Gives up going back to the start of the oldest page.
    pub fn forget_oldest(&mut self) {
        if let Some(mut page) = self.pages.pop_front() {
            page.undos.clear();
            page.outputs.clear();
            page.facts.clear();
            self.spare.push(page);
        }
    }

    /// Gives up going back to the start of the newest page. Its edits join the page before.
    #[cfg(feature = "serde")]
    pub fn forget_newest(&mut self) {
        let Some(earlier) = self.pages.len().checked_sub(2) else { return self.forget_oldest() };
        let mut page = self.pages.pop_back().expect("there are two pages");
        let earlier = &mut self.pages[earlier];
        earlier.undos.extend(page.undos.drain(..).map(|undo| match undo {
            Undo::Exchange(output, first) => Undo::Exchange(output, earlier.outputs.len(output) + first),
            undo => undo,
        }));
        earlier.outputs.append(&mut page.outputs);
        earlier.facts.append(&mut page.facts);
        self.spare.push(page);
    }

    /// Visits each output and entity that the pages from `first` on have touched, perhaps repeatedly.
    pub fn for_each_touched(&self, first: usize, mut visit: impl FnMut(u32, Entity)) {
        for page in self.pages.range(first..) {
            page.outputs.heads().for_each(|(output, entity)| visit(output, entity));
            for undo in &page.undos {
                if let Undo::Take(output, entity) = *undo {
                    visit(output, entity);
                }
            }
        }
    }

    /// The entities that were unpublished when a page was opened.
    pub fn births(&self, page: usize) -> &[Entity] {
        &self.pages[page].births
    }
}

impl Page {
    fn note(&mut self, edit: Edit<'_>) {
        let undo = match edit {
            Edit::Spawned(entity, _) => Undo::Unspawn(entity),
            Edit::Destroyed(entity, _) => Undo::Revive(entity),
            Edit::Output { output, entity, previous: None, .. } => Undo::Take(output, entity),
            Edit::Output { output, entity, previous: Some(value), .. } => {
                self.outputs.push(output, entity, value);
                Undo::Give(output)
            }
            Edit::Exchanged { output, previous, .. } => Undo::Exchange(output, self.outputs.extend(output, previous)),
            Edit::Relevance { entity, previous, .. } => Undo::Relevance(entity, previous),
            Edit::TimerSet(timer, _) => Undo::UnsetTimer(timer.key),
            Edit::TimerEnded(timer, value) => {
                self.facts.push(timer.key.0, timer.entity, value);
                Undo::ResetTimer(timer)
            }
        };
        self.undos.push(undo);
    }

    fn undo(&mut self, world: &mut World) {
        while let Some(undo) = self.undos.pop() {
            match undo {
                Undo::Unspawn(entity) => world.unspawn(entity),
                Undo::Revive(entity) => {
                    world.entities.reclaim_slot(entity);
                    world.restore_entity(entity);
                }
                Undo::Take(output, entity) => _ = world.take(output, entity),
                Undo::Give(output) => {
                    let (entity, value) = self.outputs.pop(output);
                    world.put(output, entity, value);
                }
                Undo::Exchange(output, first) => {
                    let rows = self.outputs.rows(output);
                    world.exchange(output, rows, first);
                    rows.truncate(first);
                }
                Undo::Relevance(entity, relevance) => world.store_relevance(entity, relevance),
                Undo::UnsetTimer(key) => world.timers.unset(key),
                Undo::ResetTimer(timer) => world.timers.insert(&world.schema, timer, self.facts.pop(timer.key.0).1),
            }
        }
    }
}

impl Journal {
    /// Makes now a point to go back to.
    pub fn open_page(world: &mut World) {
        let mut page = world.watch.journal.spare.pop().unwrap_or_default();
        page.births.clone_from(&world.births);
        (page.tick, page.digest) = (world.tick, world.watch.digest);
        world.watch.journal.pages.push_back(page);
    }

    /// Goes back to the start of the page at `position`, which stays open. No watcher is told.
    pub fn go_back(world: &mut World, position: usize) {
        let mut journal = mem::take(&mut world.watch.journal);
        journal.pages.range_mut(position..).rev().for_each(|page| page.undo(world));
        journal.spare.extend(journal.pages.drain(position + 1..));
        let page = &journal.pages[position];
        world.set_births(&page.births);
        (world.tick, world.watch.digest) = (page.tick, page.digest);
        world.watch.journal = journal;
    }
}
