//! Takes the world back over its latest edits.
//!
//! The journal is a list of *pages*, each with the edits from one point to the next. Snapshots open
//! pages, and so does a commit that invariants have yet to judge.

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
    steps: Vec<Undo>,
    /// The values that the steps put back.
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
            page.steps.clear();
            page.outputs.clear();
            page.facts.clear();
            self.spare.push(page);
        }
    }

    /// Gives up going back to the start of the newest page. Its edits join the page before.
    pub fn forget_newest(&mut self) {
        let Some(earlier) = self.pages.len().checked_sub(2) else { return self.forget_oldest() };
        let mut page = self.pages.pop_back().expect("there are two pages");
        let earlier = &mut self.pages[earlier];
        earlier.steps.extend(page.steps.drain(..).map(|step| match step {
            Undo::Exchange(output, first) => Undo::Exchange(output, earlier.outputs.len(output) + first),
            step => step,
        }));
        earlier.outputs.append(&mut page.outputs);
        earlier.facts.append(&mut page.facts);
        self.spare.push(page);
    }

    /// Visits each output and entity that the pages from `first` on have touched, perhaps repeatedly.
    pub fn for_each_touched(&self, first: usize, mut visit: impl FnMut(u32, Entity)) {
        for page in self.pages.range(first..) {
            page.outputs.heads().for_each(|(output, entity)| visit(output, entity));
            for step in &page.steps {
                if let Undo::Take(output, entity) = *step {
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
        let step = match edit {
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
        self.steps.push(step);
    }

    fn undo(&mut self, world: &mut World) {
        while let Some(step) = self.steps.pop() {
            match step {
                Undo::Unspawn(entity) => world.unspawn(entity),
                Undo::Revive(entity) => world.revive(entity),
                Undo::Take(output, entity) => _ = world.take(output, entity),
                Undo::Give(output) => {
                    let (entity, value) = self.outputs.pop(output);
                    world.give(output, entity, value);
                }
                Undo::Exchange(output, first) => {
                    let rows = self.outputs.rows(output);
                    world.exchange_from(output, rows, first);
                    rows.truncate(first);
                }
                Undo::Relevance(entity, relevance) => world.set_relevance(entity, relevance),
                Undo::UnsetTimer(key) => world.timers.unset(key),
                Undo::ResetTimer(timer) => world.timers.insert(&world.schema, timer, self.facts.pop(timer.key.0).1),
            }
        }
    }
}

impl World {
    /// Makes now a point to go back to.
    pub fn open_page(&mut self) {
        let mut page = self.watch.journal.spare.pop().unwrap_or_default();
        page.births.clone_from(&self.births);
        (page.tick, page.digest) = (self.tick, self.watch.digest);
        self.watch.journal.pages.push_back(page);
    }

    /// Goes back to the start of the page at `position`, which stays open.
    pub fn go_back(&mut self, position: usize) {
        // Nobody watches meanwhile: the page knows what each watcher had.
        let mut watch = mem::take(&mut self.watch);
        let Journal { pages, spare } = &mut watch.journal;
        pages.range_mut(position..).rev().for_each(|page| page.undo(self));
        spare.extend(pages.drain(position + 1..));
        let page = &pages[position];
        self.set_births(&page.births);
        (self.tick, watch.digest) = (page.tick, page.digest);
        self.watch = watch;
    }
}
