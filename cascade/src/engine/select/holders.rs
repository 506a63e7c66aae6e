//! Finds the entities for which a rule runs without a fact.

use crate::{
    Entity,
    base::{Bitset, NONE, ones},
    engine::schedule::Needs,
    facts::Calls,
    schema::RuleKind,
    world::{SlotSet, World},
};

/// The slots to consider. If the rule needs several outputs, these are the awake holders of the rarest.
pub(super) fn considered<'a>(world: &'a World, needs: &Needs) -> &'a SlotSet {
    let awake = |output: u32| world.stores[output as usize].holders.awake();
    match needs.missing {
        Some((_, output)) => awake(output),
        None => needs
            .holds
            .iter()
            .map(|&output| awake(output))
            .min_by_key(|slots| slots.len())
            .unwrap_or(world.living.awake()),
    }
}

/// The entities that a root call of the rule can be for.
pub(in crate::engine) fn subjects(world: &World, needs: &Needs) -> impl Iterator<Item = Entity> + use<> {
    let mut calls = Calls::default();
    add(&mut calls, considered(world, needs), world, (needs, &Bitset::default()), &mut 0, u32::MAX);
    Vec::from_iter(slots(&calls).map(|slot| world.entities.in_slot(slot))).into_iter()
}

/// The slots that [`add`] has made subjects of `calls`.
pub(super) fn slots(calls: &Calls) -> impl Iterator<Item = u32> {
    calls.blocks.iter().flat_map(|it| ones(it.slots).map(|bit| it.block * 64 + bit))
}

/// Considers at most `most` slots of `set` from `next` on, and returns how many. A slot becomes a subject of `calls` if
/// its entity has the rule's outputs, is due under `every`, and is not `left_out`.
pub(super) fn add(
    calls: &mut Calls,
    set: &SlotSet,
    world: &World,
    (needs, left_out): (&Needs, &Bitset),
    next: &mut u32,
    most: u32,
) -> u32 {
    let every = if let RuleKind::EachTick { every } = needs.kind { every } else { 1 };
    let required = if needs.missing.is_none() { &needs.holds[..] } else { &[] };
    let count = |slots: u64| if slots == u64::MAX { 64 } else { slots.count_ones() };
    let mut work = 0;
    while work < most
        && let block = set.first_block(*next / 64)
        && block != NONE
    {
        let mut slots = set.block(block) & if block == *next / 64 { u64::MAX << (*next % 64) } else { u64::MAX };
        *next = (block + 1) * 64;
        work += count(slots);
        while work > most {
            *next = block * 64 + slots.ilog2();
            (slots, work) = (slots ^ 1 << slots.ilog2(), work - 1);
        }
        slots &= !left_out.word(block);
        required.iter().for_each(|&output| slots &= world.stores[output as usize].holders.all().block(block));
        if every > 1 {
            let turn = (world.tick % u64::from(every)) as u32;
            slots = ones(slots).filter(|bit| (block * 64 + bit) % every == turn).fold(0, |due, bit| due | 1 << bit);
        }
        if slots != 0 {
            calls.add_subjects(block, slots);
        }
    }
    work
}
