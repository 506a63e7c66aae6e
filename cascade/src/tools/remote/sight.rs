//! Evaluates one view for every client, on the subjects that may look different.

use std::any::TypeId;

use super::{
    ClientId, ViewError,
    client::{Client, Sent},
    memo::Memo,
    message::{Entry, Packed, Section},
    view::{Departed, Scene, Subject, ViewRule},
};
use crate::{
    Entity,
    base::{Bitset, NumberSet},
    schema::TypeInfo,
    world::{Published, World},
};

/// A view with its number.
type Numbered<'a> = (usize, &'a ViewRule);

/// What has changed since the last update.
pub(super) struct Touched {
    /// The changed slots, indexed by output number.
    slots: Vec<Bitset>,
    outputs: NumberSet,
    resources: Vec<TypeId>,
    pub is_everything: bool,
}

impl Touched {
    pub fn new(output_count: usize) -> Self {
        let (slots, outputs) = (vec![Bitset::default(); output_count], NumberSet::new(output_count));
        Self { slots, outputs, resources: Vec::new(), is_everything: false }
    }

    pub fn add(&mut self, output: u32, entities: impl Iterator<Item = Entity>) {
        self.outputs.insert(output);
        entities.for_each(|entity| _ = self.slots[output as usize].insert(entity.slot()));
    }

    pub fn add_resource(&mut self, resource: TypeId) {
        if !self.resources.contains(&resource) {
            self.resources.push(resource);
        }
    }

    pub fn clear(&mut self) {
        self.outputs.drain(|output| self.slots[output as usize].clear());
        self.resources.clear();
        self.is_everything = false;
    }

    /// The changed slots of each of `types` that has changes.
    fn of(&self, types: &[&TypeInfo], world: &World) -> impl Iterator<Item = &Bitset> {
        let outputs = types.iter().filter_map(|info| world.schema.number_of(info));
        outputs.filter(|&output| self.outputs.contains(output as u32)).map(|output| &self.slots[output])
    }

    /// Whether `view` may now show something different for any viewer and any subject.
    fn affects_all(&self, view: &ViewRule, world: &World) -> bool {
        self.is_everything
            || self.of(&view.reads.of_any, world).next().is_some()
            || view.reads.resources.iter().any(|resource| self.resources.contains(&resource.id))
    }
}

/// The memory in which views are evaluated.
#[derive(Default)]
pub(super) struct Sight {
    /// `changed` has the subjects that have changed, and `own` the subjects that one client must look at again.
    changed: Suspects,
    own: Suspects,
    departed: Departed,
    looking: Looking,
}

/// Slots that may look different.
#[derive(Default)]
struct Suspects {
    set: Bitset,
    /// The slots of `set` in order. `subjects` has the living entities in these slots.
    slots: Vec<u32>,
    subjects: Vec<Subject>,
}

impl Suspects {
    /// Moves the set into the lists.
    fn list(&mut self, world: &World) {
        self.slots.clear();
        self.slots.extend(self.set.iter_from(0));
        self.set.clear();
        let living = self.slots.iter().filter_map(|&slot| world.entities.occupant(slot));
        self.subjects.clear();
        self.subjects.extend(living.map(|entity| Subject { entity, key: entity.slot() }));
    }

    fn add(&mut self, slots: impl Iterator<Item = u32>) {
        slots.for_each(|slot| _ = self.set.insert(slot));
    }
}

#[derive(Default)]
struct Looking {
    memo: Memo,
    nearby: Vec<Subject>,
}

impl Looking {
    /// Gives `send` the bytes of each subject that `viewer` sees.
    #[inline]
    fn look(
        &mut self,
        view: &ViewRule,
        (scene, viewer): (Scene<'_>, Entity),
        subjects: &[Subject],
        mut send: impl FnMut(Entity, Packed<'_>),
    ) -> Result<(), ViewError> {
        let mut outcome = Ok(());
        view.look(scene, viewer, subjects, &mut self.nearby, &mut |subject, value| match self
            .memo
            .encode(view, subject, value)
        {
            Ok(packed) => send(subject.entity, packed),
            Err(error) => outcome = Err(error),
        });
        outcome
    }
}

impl Sight {
    /// Adds to each client's message what has changed for it.
    pub fn show_outputs(
        &mut self,
        (number, view): Numbered<'_>,
        world: &World,
        touched: &Touched,
        clients: &mut [Client],
        messages: &mut [(ClientId, Vec<u8>)],
    ) -> Result<(), ViewError> {
        let (scene, affects_all) = (Scene { world, commit: None }, touched.affects_all(view, world));
        touched.of(&view.reads.of_subject, world).for_each(|slots| self.changed.add(slots.iter_from(0)));
        self.changed.list(world);
        self.looking.memo.clear();

        for (client, (_, message)) in clients.iter_mut().zip(messages) {
            let (viewer, sent) = (client.viewer, &mut client.sent[number]);
            let has_changed = |types| touched.of(types, world).any(|slots| slots.contains(viewer.slot()));
            let is_another = affects_all || client.is_new || has_changed(&view.reads.of_viewer);
            let suspects = if is_another || has_changed(&view.reads.of_place) {
                self.find_own(view, (scene, viewer), sent, is_another);
                &self.own
            } else if self.changed.slots.is_empty() {
                continue;
            } else {
                &self.changed
            };

            // Hide the suspects that the view skips. Suspects and subjects are in slot order, as a section needs.
            let (mut section, mut rest) = (Section::new(number, false, message), suspects.slots.iter().copied());
            self.looking.look(view, (scene, viewer), &suspects.subjects, |entity, value| {
                rest.by_ref().take_while(|&slot| slot != entity.slot()).for_each(|slot| sent.hide(slot, &mut section));
                sent.show(entity, value, &mut section);
            })?;
            rest.for_each(|slot| sent.hide(slot, &mut section));
        }
        Ok(())
    }

    /// Finds the suspects of a viewer that has moved, or for whom the view may give another answer (`is_another`).
    fn find_own(&mut self, view: &ViewRule, (scene, viewer): (Scene<'_>, Entity), sent: &Sent, is_another: bool) {
        let own = &mut self.own;
        // A panic may have left slots in the set.
        own.set.clear();
        own.add(sent.slots.iter_from(0));
        match &view.near {
            // A viewer that has only moved sees no change in the subjects that are still in range.
            Some(near) => near.around(scene, viewer, &mut |entity| {
                if !own.set.insert(entity.slot()) && !is_another {
                    own.set.remove(entity.slot());
                }
            }),
            None => {
                let output = scene.world.schema.number_of(view.source).expect("the protocol fits the schema");
                own.add(scene.world.stores[output].holders.all().from(0));
            }
        }
        own.add(self.changed.slots.iter().copied());
        own.list(scene.world);
    }

    /// Stores, for each client, what it sees of one commit's events of one type.
    pub fn show_events(
        &mut self,
        (number, view): Numbered<'_>,
        world: &World,
        (published, event): (&Published, usize),
        clients: &mut [Client],
    ) -> Result<(), ViewError> {
        self.departed.find(view.reads.types().filter_map(|info| world.schema.number_of(info)), published);
        let (scene, events) = (Scene { world, commit: Some((published, &self.departed)) }, &published.events[event]);
        let subjects = &mut self.changed.subjects;
        subjects.clear();
        subjects.extend(events.order.iter().map(|&key| Subject { entity: events.rows.head(key as usize).entity, key }));
        self.looking.memo.clear();
        clients.iter_mut().try_for_each(|client| {
            let mut section = Section::new(number, true, &mut client.events);
            self.looking.look(view, (scene, client.viewer), subjects, |entity, value| {
                section.add(Entry::Set(entity, value.form), Some(value));
            })
        })
    }
}
