//! An input as a message: a map of `fact`, `on`, `value` and `version`, in JSON or MessagePack.
//!
//! Unlike a server's messages it has field names, so that a client in any language can write one.

use bumpalo::Bump;
use serde::{Deserialize, Serialize};

use super::InputError;
use crate::{
    Entity, Fact, SaveFormat,
    base::{SHOWN, abridge},
    schema::{
        TypeInfo,
        codec::{Deserializer, Misfit, Node, ReadFn, Reader, Writer},
    },
    storage::{Owned, Rows},
    tools::save::{
        locate,
        single::{self, Unreadable},
    },
};

/// Encodes a request to emit `fact` on `entity`. Pass the bytes to [`Server::receive`](crate::remote::Server::receive)
/// or [`Simulation::emit_encoded`](crate::Simulation::emit_encoded).
///
/// # Errors
///
/// If serde cannot write the fact in this format.
pub fn encode_input<F: Fact + Serialize>(entity: Entity, fact: &F, format: SaveFormat) -> Result<Vec<u8>, InputError> {
    #[derive(Serialize)]
    struct Message<'a, F> {
        fact: &'a str,
        on: Entity,
        value: &'a F,
        #[serde(skip_serializing_if = "Option::is_none")]
        version: Option<u32>,
    }
    let (name, arena) = (F::INFO.stable_name().to_string(), Bump::new());
    let version = Some(F::INFO.name.version).filter(|&version| version != 1);
    let message = Message { fact: &name, on: entity, value: fact, version };
    let tree = message.serialize(Writer { arena: &arena, is_text: format == SaveFormat::Json });
    let bytes = tree.map_err(|misfit| misfit.to_string()).and_then(|tree| single::write(&tree, format));
    bytes.map_err(|reason| InputError::Mismatch { name, reason })
}

/// The memory that reading inputs reuses.
#[derive(Default)]
pub(crate) struct Inbox {
    arena: Bump,
    /// One buffer for each type of fact that has come. It holds a fact until the fact is queued.
    facts: Vec<Rows<Entity>>,
}

impl Inbox {
    /// The deepest nesting that any fact may have. The message around the fact takes one level.
    pub const MAX_DEPTH: usize = single::MAX_DEPTH - 1;

    /// Reads a message whose fact is nested at most `depth` deep. `find` gives the type of a name.
    pub fn read(
        &mut self,
        bytes: &[u8],
        depth: usize,
        find: impl FnOnce(&str) -> Result<(&'static TypeInfo, ReadFn), InputError>,
    ) -> Result<(&'static TypeInfo, Entity, Owned<'_>), InputError> {
        self.arena.reset();
        let depth = depth.min(Self::MAX_DEPTH);
        // No map in MessagePack starts with an ASCII character.
        let is_text = bytes.first().is_some_and(u8::is_ascii);
        let format = if is_text { SaveFormat::Json } else { SaveFormat::Binary };
        let tree = single::parse(bytes, format, depth + 1, &self.arena).map_err(|error| match error {
            Unreadable::TooDeep => InputError::TooDeep(depth),
            Unreadable::Malformed(reason) => InputError::Malformed(reason),
        })?;
        let Envelope { name, entity, version, value } =
            Envelope::open(&tree, is_text).map_err(|misfit| InputError::Malformed(describe(&tree, &misfit)))?;

        let (info, read) = find(name)?;
        if version != info.name.version {
            return Err(InputError::OtherVersion { name: name.to_owned(), sent: version, current: info.name.version });
        }
        let place = self.facts.iter().position(|rows| rows.shape().id() == info.shape.id()).unwrap_or_else(|| {
            self.facts.push(Rows::new(&info.shape));
            self.facts.len() - 1
        });
        read(Deserializer::Tree(Reader::new(value, is_text, None)), &mut self.facts[place])
            .map_err(|misfit| InputError::Mismatch { name: name.to_owned(), reason: describe(value, &misfit) })?;
        Ok((info, entity, self.facts[place].pop().expect("a value has been read").1))
    }
}

struct Envelope<'a> {
    name: &'a str,
    entity: Entity,
    version: u32,
    value: &'a Node<'a>,
}

impl<'a> Envelope<'a> {
    const KEYS: [&'static str; 4] = ["fact", "on", "value", "version"];

    fn open(tree: &'a Node<'a>, is_text: bool) -> Result<Self, Misfit> {
        let Node::Map(entries) = tree else { return Err(Misfit::new(format_args!("found {tree}, expected a map"))) };
        let mut parts = [None; 4];
        for (key, part) in *entries {
            let place = Self::KEYS.iter().position(|&known| *key == Node::Text(known));
            let place = place.ok_or_else(|| Misfit::new("unknown field").at(part))?;
            if parts[place].replace(part).is_some() {
                return Err(Misfit::new("the key is there twice").at(part));
            }
        }
        let [Some(name), Some(entity), value, version] = parts else {
            return Err(Misfit::new("it needs both `fact` and `on`"));
        };
        Ok(Self {
            name: read_part(name, is_text)?,
            entity: read_part(entity, is_text)?,
            version: version.map_or(Ok(1), |version| read_part(version, is_text))?,
            value: value.unwrap_or(&Node::Null(0)),
        })
    }
}

fn read_part<'a, T: Deserialize<'a>>(part: &'a Node<'a>, is_text: bool) -> Result<T, Misfit> {
    T::deserialize(Reader::new(part, is_text, None)).map_err(|misfit| misfit.at(part))
}

/// Describes a misfit. The text is kept short, since it quotes what the client sent.
fn describe(tree: &Node<'_>, misfit: &Misfit) -> String {
    abridge(locate(tree, misfit), 2 * SHOWN)
}
