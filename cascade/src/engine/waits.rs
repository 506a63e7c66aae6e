//! Keeps the stacks that have come to a stop, and resumes those that get an answer.
//!
//! A stopped stack is kept in the output [`Waiting`] of the entity that it waits on, and so is written like any state.

use std::{collections::BTreeMap, mem::MaybeUninit};

use super::{TickState, trace::Trace};
use crate::{
    Entity, Schema, WaitingStack,
    base::{AtHand, NONE, Panics, Stamp, panics},
    facts::Sent,
    schema::{AnyFact, DESTROY, Data, Remaining, Usage, Waiting},
    storage::{Bin, Owned},
    world::{Transaction, World},
};

pub(super) struct Waits {
    /// The number of [`Waiting`], if a rule takes a `Wait`.
    output: Option<u32>,
    /// By fact, whether a rule waits for it.
    is_awaited: Vec<bool>,
    /// By entity, the next `Waiting` value that the running step has given it.
    edited: BTreeMap<Entity, Waiting>,
    /// Facts that may resume a stack, each with its type. Kept for its capacity.
    answers: Vec<(Stamp, u32)>,
}

impl Waits {
    pub fn new(schema: &Schema) -> Self {
        let mut is_awaited = Vec::new();
        for port in schema.ports.iter().filter(|port| port.usage == Usage::Wait) {
            is_awaited.resize(schema.fact_count, false);
            (is_awaited[DESTROY as usize], is_awaited[port.index as usize]) = (true, true);
        }
        Self { output: schema.waiting_output(), is_awaited, edited: BTreeMap::new(), answers: Vec::new() }
    }

    fn edit(&mut self, world: &World, entity: Entity) -> &mut Waiting {
        let committed = || world.store::<Waiting>()?.table.of::<Waiting>().get(entity.slot()).cloned();
        self.edited.entry(entity).or_insert_with(|| committed().unwrap_or_default())
    }

    /// Keeps the part of a stack that is `below` a stop, as a waiting stack.
    #[inline(never)]
    pub fn stop(&mut self, stop: Sent, below: impl Iterator<Item = Sent>, bins: &mut [Bin], world: &World) {
        let info = |sent: Sent| world.schema.facts()[sent.fact as usize].info;
        let remaining = below.map(|sent| match sent.is_stop() {
            true => Remaining::Wait(info(sent), sent.stamp.entity),
            false => {
                Remaining::Fact(AnyFact::new(info(sent), sent.stamp.entity, bins[sent.fact as usize].take(sent.row)))
            }
        });
        let stack = WaitingStack { entity: stop.stamp.entity, awaited: info(stop), remaining: remaining.collect() };
        self.edit(world, stop.stamp.entity).0.0.push_back(stack);
    }

    /// Resumes the stacks that the step's facts answer, and the stacks that wait on entities that the step destroys.
    #[inline]
    pub fn resume(&mut self, state: &mut TickState, world: &World, trace: Option<&mut Trace>) {
        if let Some(output) = self.output.filter(|&output| !world.stores[output as usize].table.is_empty()) {
            self.resume_answered(output, state, world, trace);
        }
    }

    #[inline(never)]
    fn resume_answered(&mut self, output: u32, state: &mut TickState, world: &World, mut trace: Option<&mut Trace>) {
        let (mut answers, table) = (std::mem::take(&mut self.answers), &world.stores[output as usize].table);
        for &fact in state.facts.present().iter().filter(|&&fact| self.is_awaited[fact as usize]) {
            let stamps = state.facts.lists.get(fact).heads().iter().filter(|stamp| table.contains(stamp.entity.slot()));
            answers.extend(stamps.map(|stamp| (stamp, fact)));
        }
        // Deaths come last, so that they resume only the stacks that no answer has resumed.
        answers.sort_unstable_by_key(|&(stamp, fact)| (fact == DESTROY, stamp.order()));
        for (answer, fact) in answers.drain(..) {
            let (stacks, info) = (&mut self.edit(world, answer.entity).0.0, world.schema.facts()[fact as usize].info);
            let resumed = match stacks.iter().position(|stack| stack.awaited.shape.id() == info.shape.id()) {
                _ if fact == DESTROY => 0..stacks.len(),
                Some(oldest) => oldest..oldest + 1,
                None => continue,
            };
            stacks.drain(resumed).for_each(|stack| send(stack, answer, state, &world.schema, trace.as_deref_mut()));
        }
        self.answers = answers;
    }

    /// Writes what the step has stopped and resumed.
    #[inline]
    pub fn write(&mut self, transaction: &mut Transaction, world: &mut World) {
        if !self.edited.is_empty() {
            self.write_edited(transaction, world);
        }
    }

    #[inline(never)]
    fn write_edited(&mut self, transaction: &mut Transaction, world: &mut World) {
        let output = self.output.expect("a rule takes a `Wait`");
        transaction.allow_repeats();
        while let Some((entity, waiting)) = self.edited.pop_first() {
            let place = &mut MaybeUninit::uninit();
            let value = (!waiting.0.0.is_empty()).then(|| Owned::new(place, waiting, &Waiting::INFO.shape));
            if world.entities.is_alive(entity) {
                transaction.set(world, output, entity, value);
            }
        }
    }

    pub fn clear(&mut self) {
        self.edited.clear();
    }
}

/// Puts `stack` on the stack of the answer's root, below all else that the root sends meanwhile.
fn send(stack: WaitingStack, answer: Stamp, state: &mut TickState, schema: &Schema, trace: Option<&mut Trace>) {
    let first_serial = state.outbox.serial.get() + 1;
    let number = |info| schema.number_of(info).expect("a waiting stack holds the schema's facts") as u32;
    for remaining in stack.remaining.iter() {
        let (entity, fact, row) = match remaining {
            &Remaining::Wait(awaited, entity) => (entity, number(awaited), NONE),
            Remaining::Fact(fact) => {
                let bin = &mut state.outbox.sent.bins[number(fact.info) as usize];
                let row = Panics::handle(AtHand::Stamped(answer), || bin.push_clone(fact.value()));
                (fact.entity(), number(fact.info), row)
            }
        };
        let sent = Sent { stamp: state.outbox.stamp(entity, answer), fact, row, rule: NONE, call: 0 };
        state.outbox.sent.list.get_mut().push(sent);
    }
    if let Some(trace) = trace {
        trace.note_resumed(stack, answer, first_serial..state.outbox.serial.get() + 1);
    }
}

/// Takes a stack out of the world between two tries. Tells whether it was there.
pub(super) fn take_back(world: &mut World, stack: &WaitingStack) -> bool {
    let output = world.schema.waiting_output().expect("a rule takes a `Wait`");
    let held = world.stores[output as usize].table.of::<Waiting>().get(stack.entity.slot());
    let mut waiting = held.cloned().unwrap_or_default();
    let Some(position) = waiting.0.0.iter().position(|other| other.is(stack)) else { return false };
    waiting.0.0.remove(position);
    let write = |world: &mut World| match waiting.0.0.is_empty() {
        true => world.revoke(output, stack.entity),
        false => {
            let place = &mut MaybeUninit::uninit();
            world.give(output, stack.entity, Owned::new(place, waiting.clone(), &Waiting::INFO.shape));
        }
    };
    // Copies of a stack share its facts, so only the digest can panic. The next hash makes a new digest.
    if panics::catch(|| write(world)).is_err() {
        world.watch.digest = None;
        write(world);
    }
    true
}
