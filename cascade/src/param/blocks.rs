//! The calls of an `each_tick` rule, 64 slots at a time.

use std::mem;

use super::{Call, Context};
use crate::{
    Entity,
    base::{Origin, Stamp, ones},
    facts::Subjects,
    world::Entities,
};

/// Gives the blocks that have a call to make.
pub struct Blocks<'a> {
    blocks: &'a [Subjects],
    /// The calls of the current block that have not been handed out yet.
    left: Subjects,
    /// One past the index of the last call to make. `len` is one past the last call of all the blocks.
    end: u32,
    len: u32,
    /// Whether each call needs a block to itself, because the rule reads a hash table.
    are_single: bool,
    first_root: u32,
    entities: &'a Entities,
    /// The generations of the world's last block, padded to 64.
    last_generations: Option<[u32; 64]>,
}

/// The calls of one block.
pub struct BlockCalls<'a> {
    pub(super) block: u32,
    pub(super) slots: u64,
    /// The index of the block's first call.
    first: u32,
    first_root: u32,
    generations: &'a [u32; 64],
}

/// Where a loop is among the calls of a block.
#[derive(Clone, Copy)]
pub struct BlockCall {
    pub(super) position: u32,
    index: u32,
}

impl<'a> Blocks<'a> {
    #[inline(never)]
    pub(super) fn new(cx: &Context<'a>, are_single: bool) -> Self {
        let blocks =
            &cx.calls.blocks[cx.calls.blocks.partition_point(|block| block.first <= cx.start).saturating_sub(1)..];
        let (mut left, blocks) =
            blocks.split_first().map_or((Subjects::default(), blocks), |(&first, rest)| (first, rest));
        (left.first..cx.start).for_each(|_| _ = left.take_first());
        Self {
            blocks,
            left,
            end: cx.end,
            len: cx.calls.len,
            are_single,
            first_root: cx.calls.first_root,
            entities: &cx.world.entities,
            last_generations: None,
        }
    }

    /// The next block.
    #[inline(never)]
    pub fn next_block(&mut self) -> Option<BlockCalls<'_>> {
        if self.left.slots == 0 {
            self.left = *self.blocks.split_off_first()?;
        }
        let Subjects { block, first, .. } = self.left;
        // Only a traced call, or one thread's share, may end within a block.
        let is_whole = !self.are_single && self.blocks.first().map_or(self.len, |next| next.first) <= self.end;
        let slots = match is_whole {
            true => mem::take(&mut self.left.slots),
            false => (first < self.end).then(|| self.left.take_first())?,
        };
        let generations = self.entities.generations_from(block * 64);
        let generations = generations.first_chunk().unwrap_or_else(|| {
            self.last_generations.get_or_insert_with(|| {
                let mut filled = [0; 64];
                filled[..generations.len()].copy_from_slice(generations);
                filled
            })
        });
        Some(BlockCalls { block, slots, first, first_root: self.first_root, generations })
    }
}

impl BlockCalls<'_> {
    /// Each call, in order.
    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = BlockCall> + use<> {
        let mut index = self.first.wrapping_sub(1);
        ones(self.slots).map(move |position| {
            index = index.wrapping_add(1);
            BlockCall { position, index }
        })
    }

    /// A loop builds the `Call` anew at each use. This cannot panic, so the compiler drops what a rule does not use.
    #[inline]
    pub fn call(&self, BlockCall { position, index }: BlockCall) -> Call {
        let entity = Entity::new(self.block << 6 | position, self.generations[position as usize % 64]);
        Call::new(index as usize, &Stamp::root(entity, Origin::Call, self.first_root.wrapping_add(index)))
    }
}
