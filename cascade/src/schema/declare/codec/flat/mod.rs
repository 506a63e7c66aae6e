//! The flat form of a value, in which it crosses to C and C#.
//!
//! It has no names and no padding, so that generated code reads it with a few loads. Numbers are little-endian.
//!
//! | Value | Bytes |
//! |---|---|
//! | A number | Its full width. A `usize` has 8 bytes, and a `char` has 4. |
//! | `bool` | One byte, 0 or 1 |
//! | `Option` | A `bool`, then the value if there is one |
//! | A string, list or map | A `u32` count, then the UTF-8 bytes, the items or the pairs |
//! | A struct, tuple or array | Its fields in order |
//! | An enum | The variant's `u32` index, then its fields |
//!
//! The [`Tracer`] finds out which of these a type is made of.

mod graph;
mod reader;
mod tracer;
mod writer;

use std::mem::MaybeUninit;

use serde::{Serialize, de::DeserializeOwned};

pub(crate) use self::{
    graph::{Form, Graph, Node, Part, Scalar},
    reader::{Reader, read, split_entity},
    tracer::{TraceFn, Tracer},
    writer::Writer,
};
use super::{Misfit, Outcome, erased::typed};
use crate::{
    Entity,
    base::Stamp,
    storage::{Borrowed, Owned, Rows, Shape, Table},
};

type Take<'a> = dyn FnMut(Owned<'_>) + 'a;

/// Where the host's facts of one type go.
pub(crate) trait Inbox {
    /// The rows and the root for one more fact, or `None` if queueing that fact takes more than writing a row.
    /// A whole stamp would come back through memory, and stall the copy into the row.
    fn admit(&mut self, entity: Entity) -> Option<(&mut Rows<Stamp>, u32)>;
}

/// Reads and writes the flat form of one type.
pub struct Flat {
    /// Reads one value from all of the bytes, and passes it to the callback.
    pub(crate) read: fn(&[u8], &'static Shape, &mut Take<'_>) -> Outcome,
    /// Queues the next records while they have the given type number, are valid and are admitted. Returns how many it
    /// queued. This is a short cut, which leaves every other record to `read`.
    pub(crate) queue_facts: fn(&mut Reader<'_>, u32, &mut dyn Inbox) -> u64,
    pub(crate) write: fn(Borrowed<'_>, &mut Writer) -> Outcome,
    /// Writes a mutation for each previous value, taking the next value from the table. Most of a tick's bytes come
    /// from this loop, which is why it is typed.
    pub(crate) write_updates: fn(&Rows<Entity>, &Table, &mut Writer) -> Outcome,
    pub(crate) trace: TraceFn,
    pub(crate) path: fn() -> &'static str,
}

impl Flat {
    pub(crate) const fn of<T: Serialize + DeserializeOwned + 'static>() -> Self {
        Self {
            read: |bytes, shape, take| {
                read(bytes).map(|value: T| take(Owned::new(&mut MaybeUninit::uninit(), value, shape)))
            },
            queue_facts: queue_facts::<T>,
            write: |value, writer| typed::<T>(value).serialize(writer),
            write_updates: write_updates::<T>,
            trace: Tracer::pass::<T>,
            path: std::any::type_name::<T>,
        }
    }
}

fn queue_facts<T: DeserializeOwned + 'static>(records: &mut Reader<'_>, number: u32, inbox: &mut dyn Inbox) -> u64 {
    let (mut count, mut ahead) = (0, records.clone());
    while !ahead.is_empty()
        && let Ok((next, bytes)) = ahead.record()
        && next == number
        && let Some((entity, value)) = split_entity(bytes)
        && let Ok(fact) = read::<T>(value)
        && let Some((rows, root)) = inbox.admit(entity)
    {
        rows.of_mut().push(Stamp { entity, root, serial: 0 }, fact);
        (count, *records) = (count + 1, ahead.clone());
    }
    count
}

fn write_updates<T: Serialize + 'static>(previous: &Rows<Entity>, table: &Table, writer: &mut Writer) -> Outcome {
    let (previous, table) = (previous.of::<T>(), table.of::<T>());
    for row in 0..previous.len() {
        let (&entity, previous) = previous.row(row);
        let next = table.get(entity.slot()).ok_or_else(|| Misfit::new("an updated output has no value"))?;
        writer.begin_mutation(entity, true, true);
        (previous, next).serialize(&mut *writer)?;
    }
    Ok(())
}
