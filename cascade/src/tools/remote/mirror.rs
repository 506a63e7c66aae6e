//! The client's side: reads a server's message whole, and only then changes the world.

use bumpalo::Bump;
use hashbrown::HashMap;

use super::{
    MessageError, Protocol,
    message::{Entry, Form, Header, Slots, Start, Unread},
    view::ViewRule,
};
use crate::{
    Entity,
    base::NumberSet,
    storage::Rows,
    world::{Patch, Published, World},
};

pub(crate) struct Mirror {
    protocol: Protocol,
    viewer: Option<Entity>,
    /// The number of the last message. `None` if only a first message may come next.
    last: Option<u64>,
    /// The number and checksum of the latest first message, to detect a repeat. The number alone would not do, since a
    /// restarted server counts from the start again.
    first: Option<(u64, u32)>,
    read: Read,
}

/// The message that is being read.
struct Read {
    /// `patches` and `events` are indexed by the replica's output and event numbers. `outputs` and `announced` hold the
    /// numbers that occur in the message.
    patches: Vec<Patch>,
    outputs: NumberSet,
    events: Vec<Rows<Entity>>,
    announced: NumberSet,
    /// For each slot, the entity that the message has given a value.
    holders: HashMap<u32, Entity>,
    arena: Bump,
}

impl Mirror {
    pub fn new(protocol: &Protocol) -> Self {
        let schema = protocol.replica_schema();
        let patches =
            schema.outputs().iter().map(|it| Patch { values: Rows::new(&it.info.shape), removed: Vec::new() });
        let read = Read {
            patches: patches.collect(),
            outputs: NumberSet::new(schema.output_count),
            events: schema.events().iter().map(|event| Rows::new(&event.info.shape)).collect(),
            announced: NumberSet::new(schema.events().len()),
            holders: HashMap::new(),
            arena: Bump::new(),
        };
        Self { protocol: protocol.clone(), viewer: None, last: None, first: None, read }
    }

    pub fn viewer(&self) -> Option<Entity> {
        self.viewer
    }

    pub fn apply(&mut self, bytes: &[u8], world: &mut World, published: &mut Published) -> Result<(), MessageError> {
        let mut unread = Unread(bytes);
        let Header { start, number, tick } = unread.take()?;
        let first = start.map(|start| (start, (number, crc32fast::hash(bytes))));
        match &first {
            Some((start, identity)) => self.check_first(start, *identity)?,
            None => self.check_follows(number)?,
        }
        let is_first = first.is_some();
        let (protocol, read) = (&*self.protocol.0, &mut self.read);
        read.clear();
        while !unread.0.is_empty() {
            let view = protocol.views.get(unread.take::<usize>()?);
            let view = view.ok_or_else(|| MessageError::malformed("it has a section of an unknown view"))?;
            read.section(view, &mut unread, (world, is_first), protocol.limits.slots)?;
        }
        if is_first {
            read.remove_the_rest(world);
        }

        published.clear(&mut world.watch.journal);
        world.mirror(&mut read.patches, &read.outputs, published);
        read.announced.iter().for_each(|event| published.announce(event, &mut read.events[event as usize]));
        world.tick = tick;
        self.last = Some(number);
        if let Some((start, identity)) = first {
            (self.viewer, self.first) = (Some(start.viewer), Some(identity));
        }
        Ok(())
    }

    fn check_first(&mut self, start: &Start, identity: (u64, u32)) -> Result<(), MessageError> {
        // Later messages build on this first message, so if it is refused, they must be refused too.
        self.last = None;
        let (server, replica) = (start.fingerprint, self.protocol.fingerprint());
        if server != replica {
            return Err(MessageError::OtherFingerprint { server, replica });
        }
        if self.first == Some(identity) { Err(MessageError::Repeated(identity.0)) } else { Ok(()) }
    }

    fn check_follows(&self, number: u64) -> Result<(), MessageError> {
        match self.last.ok_or(MessageError::NeedsFirst)? {
            last if number <= last => Err(MessageError::Repeated(number)),
            last if number == last + 1 => Ok(()),
            last => Err(MessageError::Missed { expected: last + 1, found: number }),
        }
    }
}

impl Read {
    fn clear(&mut self) {
        self.outputs.drain(|output| {
            let Patch { values, removed } = &mut self.patches[output as usize];
            values.clear();
            removed.clear();
        });
        self.announced.drain(|event| self.events[event as usize].clear());
        self.holders.clear();
    }

    fn section(
        &mut self,
        view: &ViewRule,
        unread: &mut Unread<'_>,
        (world, is_first): (&World, bool),
        limit: u32,
    ) -> Result<(), MessageError> {
        let (wire, mut slots, mut sum) = (&view.wire, Slots::new(view.is_event()), 0_u16);
        let number = world.schema.number_of(wire.info).expect("a replica has each type that is shown");
        let fault = |what: &str| MessageError::Malformed(format!("its section of `{}` {what}", wire.info.name));
        if view.is_event() {
            self.announced.insert(number as u32);
        } else if !self.outputs.insert(number as u32) {
            return Err(fault("is there twice"));
        }
        let holder = |slot| {
            let is_held = !is_first && !view.is_event() && world.stores[number].table.contains(slot);
            is_held.then(|| world.entities.in_slot(slot)).ok_or_else(|| fault("changes a value that was never sent"))
        };
        while let Some(entry) = unread.entry(&mut slots)? {
            let (entity, form) = match entry {
                Entry::Set(entity, form) => (entity, form),
                Entry::Change(slot) => (holder(slot)?, Form::Compact),
                Entry::Remove(slot) => {
                    let entity = holder(slot)?;
                    self.patches[number].removed.push(entity);
                    continue;
                }
            };
            let is_false_global = entity.slot() == 0 && entity != Entity::GLOBAL;
            let rows = if view.is_event() {
                // A rule may publish on any handle, even one that a client has made up.
                &mut self.events[number]
            } else if entity.slot() >= limit {
                return Err(fault(&format!("has {entity}, which is past the limit `slots` of {limit}")));
            } else if is_false_global || *self.holders.entry(entity.slot()).or_insert(entity) != entity {
                return Err(fault("gives a slot a second entity"));
            } else {
                &mut self.patches[number].values
            };
            sum = sum.wrapping_add(wire.read((entity, form), unread, rows, &mut self.arena)?);
        }
        if unread.sum()? == sum { Ok(()) } else { Err(MessageError::Misread(wire.info.name.to_string())) }
    }

    /// A first message has all that the viewer sees, so whatever else the replica holds is removed.
    fn remove_the_rest(&mut self, world: &World) {
        for (output, (store, Patch { values, removed })) in (0..).zip(world.stores.iter().zip(&mut self.patches)) {
            let mut sent = values.heads().iter().map(Entity::slot).peekable();
            let is_unsent = |&slot: &u32| {
                while sent.next_if(|&other| other < slot).is_some() {}
                sent.peek() != Some(&slot)
            };
            removed.extend(store.holders.all().from(0).filter(is_unsent).map(world.entities.in_slots()));
            self.outputs.insert(output);
        }
    }
}
