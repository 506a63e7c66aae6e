//! How a value that a view shows is sent.
//!
//! Most values are sent as postcard, which has no field names. Postcard cannot hold a type with `tag`, `untagged`,
//! `flatten` or `skip_serializing_if`. So each value is read back, and a value that does not survive is sent with its
//! names, as in a save.
//!
//! Without names, a client whose type has other fields would silently misread a value. So each side takes a
//! [`checksum`] of the value with its names, and a section ends with the sum of these checksums.

use std::{
    hash::{Hash, Hasher},
    ptr,
};

use bumpalo::Bump;
use postcard::de_flavors::Flavor;
use serde::{Serialize, de::DeserializeOwned};

use super::{
    MessageError,
    message::{Form, Unread, write_number},
};
use crate::{
    Entity, SaveFormat, ValueHasher,
    schema::{
        Codec, TypeInfo,
        codec::{self, Deserializer, Node, ReadFn, Reader, WriteFn, Writer},
    },
    storage::{Borrowed, Rows},
    tools::save::single::{self, Unreadable},
};

/// How many bytes of stack a replica allows for reading one value, and the server for reading it back. The server
/// allows far less, since a client in a debug build needs several times as much.
const READING_STACK: usize = 512 << 10;
const CHECKING_STACK: usize = 16 << 10;

/// The functions that send one type.
#[derive(Clone, Copy)]
pub struct Wire {
    pub(super) info: &'static TypeInfo,
    write_named: WriteFn,
    read_named: ReadFn,
    /// Gives the checksum, if the bytes read back as the value.
    write_compact: fn(Borrowed<'_>, &mut Vec<u8>, &Bump) -> Option<u16>,
    read_compact: fn(&mut &[u8], &mut Rows<Entity>) -> postcard::Result<()>,
}

impl Wire {
    pub(super) fn of<T: Serialize + DeserializeOwned + 'static>(info: &'static TypeInfo) -> Self {
        let (write_named, read_named) = serde_functions::<T>();
        Self {
            info,
            write_named,
            read_named,
            write_compact: |value, to, arena| {
                write_compact::<T>(value.downcast().expect("it is of its type"), to, arena)
            },
            read_compact: |from, rows| read_compact::<T>(from, READING_STACK).map(|value| codec::push(rows, value)),
        }
    }

    /// Appends the value to `to`, and gives its form and checksum.
    pub(super) fn write(&self, value: Borrowed<'_>, to: &mut Vec<u8>, arena: &mut Bump) -> Result<(Form, u16), String> {
        arena.reset();
        let start = to.len();
        if let Some(checksum) = (self.write_compact)(value, to, arena) {
            return Ok((Form::Compact, checksum));
        }
        to.truncate(start);
        let tree = (self.write_named)(value, Writer { arena, is_text: false }).map_err(|misfit| misfit.to_string())?;
        let bytes = single::write(&tree, SaveFormat::Binary)?;
        write_number(bytes.len() as u64, to);
        to.extend(bytes);
        Ok((Form::Named, 0))
    }

    /// Takes a value from the start of `from`, adds it to `rows`, and gives its checksum.
    pub(super) fn read(
        &self,
        (entity, form): (Entity, Form),
        from: &mut Unread<'_>,
        rows: &mut Rows<Entity>,
        arena: &mut Bump,
    ) -> Result<u16, MessageError> {
        arena.reset();
        let outcome = match form {
            Form::Compact => (self.read_compact)(&mut from.0, rows).map_err(|error| match error {
                postcard::Error::NotYetImplemented => TOO_DEEP.to_owned(),
                error => error.to_string(),
            }),
            Form::Named => match single::parse(from.counted_bytes()?, SaveFormat::Binary, usize::MAX, arena) {
                Ok(tree) => (self.read_named)(Deserializer::Tree(Reader::new(&tree, false, None)), rows)
                    .map_err(|misfit| misfit.to_string()),
                Err(Unreadable::TooDeep) => Err(TOO_DEEP.to_owned()),
                Err(Unreadable::Malformed(reason)) => Err(reason),
            },
        };
        outcome.map_err(|reason| MessageError::Malformed(format!("in `{}` of {entity}: {reason}", self.info.name)))?;
        rows.set_head(rows.len() - 1, entity);
        let tree = || (self.write_named)(rows.value(rows.len() - 1), Writer { arena, is_text: false });
        Ok(if form == Form::Compact { checksum(&tree().map_err(MessageError::malformed)?) as u16 } else { 0 })
    }
}

const TOO_DEEP: &str = "the value is nested too deeply";

pub(super) fn serde_functions<T: Serialize + DeserializeOwned + 'static>() -> (WriteFn, ReadFn) {
    let Codec::Serde { write, read, .. } = Codec::of::<T>() else { unreachable!("`of` uses the type's own impls") };
    (write, read)
}

/// Appends the value as postcard, and gives its checksum if it reads back the same. The check compares trees, since
/// events have no equality, and a field that serde skips is not meant to be sent.
fn write_compact<T: Serialize + DeserializeOwned>(value: &T, to: &mut Vec<u8>, arena: &Bump) -> Option<u16> {
    let start = to.len();
    postcard::to_io(value, &mut *to).ok()?;
    let (mut rest, tree) = (&to[start..], |value: &T| value.serialize(Writer { arena, is_text: false }).ok());
    let (copy, written) = (read_compact::<T>(&mut rest, CHECKING_STACK).ok()?, tree(value)?);
    (rest.is_empty() && tree(&copy)? == written).then(|| checksum(&written) as u16)
}

/// Hashes a tree, ignoring the order of its parts: a hash table in an event has another order each time it is read.
fn checksum(tree: &Node<'_>) -> u64 {
    fn hash(value: impl Hash) -> u64 {
        let mut hasher = ValueHasher::new();
        value.hash(&mut hasher);
        hasher.finish()
    }
    match tree {
        Node::List(items) => hash(items.iter().map(checksum).fold(0, u64::wrapping_add)),
        Node::Map(entries) => {
            entries.iter().map(|(key, value)| hash((checksum(key), checksum(value)))).fold(0, u64::wrapping_add)
        }
        leaf => hash(leaf),
    }
}

fn read_compact<T: DeserializeOwned>(from: &mut &[u8], stack: usize) -> postcard::Result<T> {
    let mut deserializer = postcard::Deserializer::from_flavor(Guarded { rest: from, start: stack_position(), stack });
    let value = T::deserialize(&mut deserializer)?;
    *from = deserializer.finalize()?;
    Ok(value)
}

/// Bytes that stop coming once the stack has grown too far. Postcard has no limit of nesting, but each level of a
/// recursive type starts by taking a byte: its variant, its length, or whether it is `Some`.
struct Guarded<'a> {
    rest: &'a [u8],
    start: usize,
    stack: usize,
}

#[inline(always)]
fn stack_position() -> usize {
    let local = 0_u8;
    ptr::from_ref(&local).addr()
}

impl<'a> Flavor<'a> for Guarded<'a> {
    type Remainder = &'a [u8];
    type Source = &'a [u8];

    #[inline]
    fn pop(&mut self) -> postcard::Result<u8> {
        if self.start.abs_diff(stack_position()) > self.stack {
            // Postcard's errors are a closed list, and it has no other use for this one.
            return Err(postcard::Error::NotYetImplemented);
        }
        self.try_take_n(1).map(|bytes| bytes[0])
    }

    #[inline]
    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }

    #[inline]
    fn try_take_n(&mut self, count: usize) -> postcard::Result<&'a [u8]> {
        self.rest.split_off(..count).ok_or(postcard::Error::DeserializeUnexpectedEnd)
    }

    fn finalize(self) -> postcard::Result<&'a [u8]> {
        Ok(self.rest)
    }
}
