//! The server's side: its clients, what has changed since the last update, and their messages.

use std::any::TypeId;

use super::{
    ClientId, Inbox, InputError, Protocol, ViewError,
    client::{Client, Sent},
    message::{Header, Start},
    sight::{Sight, Touched},
    view::ViewRule,
};
use crate::{
    Entity, State,
    base::{NumberSet, panics},
    schema::TypeInfo,
    storage::Owned,
    world::{Published, World},
};

pub(crate) struct Broadcast {
    protocol: Protocol,
    /// In the order of their ids.
    clients: Vec<Client>,
    next_id: u64,
    /// How many updates there have been.
    number: u64,
    /// The outputs that the views of outputs read.
    followed: NumberSet,
    touched: Touched,
    sight: Sight,
    inbox: Inbox,
    /// The error of an event's view, kept until the next update reports it.
    failure: Option<ViewError>,
}

impl Broadcast {
    pub fn new(protocol: &Protocol) -> Self {
        let (schema, mut followed) = (&protocol.0.schema, NumberSet::new(protocol.0.schema.output_count));
        let read = protocol.0.views.iter().filter(|view| !view.is_event()).flat_map(|view| view.reads.types());
        read.filter_map(|info| schema.number_of(info)).for_each(|output| _ = followed.insert(output as u32));
        Self {
            protocol: protocol.clone(),
            clients: Vec::new(),
            next_id: 0,
            number: 0,
            followed,
            touched: Touched::new(schema.output_count),
            sight: Sight::default(),
            inbox: Inbox::default(),
            failure: None,
        }
    }

    pub fn protocol(&self) -> &Protocol {
        &self.protocol
    }

    pub fn connect(&mut self, viewer: Entity) -> ClientId {
        let (id, sent) = (ClientId(self.next_id), self.protocol.0.views.iter().map(|_| Sent::default()).collect());
        self.next_id += 1;
        self.clients.push(Client { id, viewer, is_new: true, received: 0, events: Vec::new(), sent });
        id
    }

    fn place(&self, id: ClientId) -> Option<usize> {
        self.clients.binary_search_by_key(&id, |client| client.id).ok()
    }

    pub fn disconnect(&mut self, id: ClientId) {
        self.place(id).into_iter().for_each(|place| _ = self.clients.remove(place));
    }

    pub fn restart(&mut self, id: ClientId) {
        self.place(id).into_iter().for_each(|place| self.clients[place].is_new = true);
    }

    /// Reads a client's message, and checks that the client may send it.
    pub fn admit(
        &mut self,
        id: ClientId,
        bytes: &[u8],
        state: State<'_>,
    ) -> Result<(&'static TypeInfo, Entity, Owned<'_>), InputError> {
        let place = self.place(id).ok_or(InputError::Disconnected)?;
        let (client, protocol) = (&mut self.clients[place], &*self.protocol.0);
        if client.received == protocol.limits.inputs_per_update {
            return Err(InputError::TooMany(client.received));
        }
        client.received += 1;
        if bytes.len() > protocol.limits.input_bytes {
            return Err(InputError::TooLarge(protocol.limits.input_bytes));
        }
        let mut permit = None;
        let (info, entity, fact) = self.inbox.read(bytes, protocol.limits.input_depth, |name| {
            let permit = permit.insert(protocol.permit(name)?);
            Ok((permit.info, permit.read))
        })?;
        let permit = permit.expect("the fact was found by it");
        if !(permit.allows)(client.viewer, entity, fact.borrow(), state) {
            return Err(InputError::NotAllowed { name: permit.name.clone(), entity });
        }
        Ok((info, entity, fact))
    }

    pub fn note_commit(&mut self, world: &World, published: &Published) {
        for output in published.changed.iter() {
            self.note_changes(output, published.changes[output as usize].entities());
        }
        published.announced.iter().for_each(|event| self.note_events(event as usize, world, published));
    }

    pub fn note_changes(&mut self, output: u32, entities: impl IntoIterator<Item = Entity>) {
        if self.followed.contains(output) {
            self.touched.add(output, entities.into_iter());
        }
    }

    pub fn note_resource(&mut self, resource: TypeId) {
        self.touched.add_resource(resource);
    }

    /// Marks everything as changed, for when the world has been replaced.
    pub fn note_everything(&mut self) {
        self.touched.is_everything = true;
    }

    /// Views the events now, since the state that decides who sees them may have changed by the next update.
    fn note_events(&mut self, event: usize, world: &World, published: &Published) {
        let Self { protocol, clients, sight, failure, .. } = self;
        let is_of_event = |view: &ViewRule| view.is_event() && world.schema.number_of(view.source) == Some(event);
        for view in protocol.0.views.iter().enumerate().filter(|(_, view)| is_of_event(view)) {
            if let Err(error) = guarded(view.1, || sight.show_events(view, world, (published, event), clients)) {
                failure.get_or_insert(error);
            }
        }
    }

    /// Replaces `messages` with one for each client.
    pub fn update(&mut self, world: &World, messages: &mut Vec<(ClientId, Vec<u8>)>) -> Result<(), ViewError> {
        self.number += 1;
        let outcome = self.failure.take().map_or_else(|| self.write(world, messages), Err);
        self.touched.clear();
        for client in &mut self.clients {
            // After a failure, values are noted as sent that never were, so each client needs a first message.
            (client.is_new, client.received) = (outcome.is_err(), 0);
        }
        outcome
    }

    fn write(&mut self, world: &World, messages: &mut Vec<(ClientId, Vec<u8>)>) -> Result<(), ViewError> {
        let Self { protocol: Protocol(protocol), clients, touched, sight, .. } = self;
        messages.resize_with(clients.len(), || (ClientId(0), Vec::new()));
        for (client, (id, message)) in clients.iter_mut().zip(&mut *messages) {
            *id = client.id;
            message.clear();
            let start = client.is_new.then_some(Start { fingerprint: protocol.fingerprint, viewer: client.viewer });
            Header { start, number: self.number, tick: world.tick }.write(message);
            if client.is_new {
                client.sent.fill_with(Sent::default);
            }
        }
        for view in protocol.views.iter().enumerate().filter(|(_, view)| !view.is_event()) {
            guarded(view.1, || sight.show_outputs(view, world, touched, clients, messages))?;
        }
        clients.iter_mut().zip(messages).for_each(|(client, (_, message))| message.append(&mut client.events));
        Ok(())
    }
}

fn guarded(view: &ViewRule, work: impl FnOnce() -> Result<(), ViewError>) -> Result<(), ViewError> {
    panics::catch(work).unwrap_or_else(|payload| {
        Err(ViewError::Panic { view: view.name, message: panics::message_of(&payload).into() })
    })
}
