//! Deserializes one of the game's values from a [`Node`].

use std::{cell::RefCell, slice};

use hashbrown::HashSet;
use serde::de::{
    DeserializeSeed, Deserializer, EnumAccess, Error, MapAccess, SeqAccess, Unexpected, VariantAccess, Visitor,
};

use super::{Entry, Misfit, Node, NodeId};

/// How many `Option`s and newtypes may wrap one node. A recursive type could wrap it without end.
const MAX_WRAPPERS: u16 = 128;

type Names = &'static [&'static str];

/// What a strict reading has learnt about the nodes.
#[derive(Default)]
pub(crate) struct Notes {
    /// The keys that a struct knows as its fields, by their name or an alias.
    pub fields: HashSet<NodeId>,
    /// The names that an enum knows as its variants.
    pub variants: HashSet<NodeId>,
    /// The nodes that were read without a type. Under `tag`, `untagged` and `flatten`, serde copies them and reads the
    /// copy, so the reader cannot see what becomes of them.
    pub untyped: HashSet<NodeId>,
}

/// The deserializer of a tree.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    node: &'a Node<'a>,
    notes: Option<&'a RefCell<Notes>>,
    is_text: bool,
    /// JSON spells a key as text, whatever its type.
    is_text_key: bool,
    wrappers: u16,
    /// How many of the wrappers are `Some`.
    somes: u16,
}

impl<'a> Reader<'a> {
    /// With `notes` the reader is strict: it also refuses a rounded number, a name that only a catch-all takes, and a
    /// struct without names.
    #[inline]
    pub(crate) fn new(node: &'a Node<'a>, is_text: bool, notes: Option<&'a RefCell<Notes>>) -> Self {
        Self { node, notes, is_text, is_text_key: false, wrappers: 0, somes: 0 }
    }

    #[inline]
    fn part(self, node: &'a Node<'a>) -> Self {
        Self::new(node, self.is_text, self.notes)
    }

    #[inline]
    fn read<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Misfit> {
        seed.deserialize(self).map_err(|misfit| misfit.at(self.node))
    }

    #[inline]
    fn unwrap(self) -> Result<Self, Misfit> {
        if self.wrappers == MAX_WRAPPERS {
            return Err(Misfit::new("it is nested too deeply"));
        }
        Ok(Self { wrappers: self.wrappers + 1, ..self })
    }

    fn visit<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.node {
            &Node::Null(somes) if somes > u32::from(self.somes) => self.deserialize_option(visitor),
            Node::Text(text) => visitor.visit_borrowed_str(text),
            Node::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            Node::List(items) => self.visit_list(items, visitor),
            Node::Map(entries) => self.visit_map(entries, visitor),
            scalar => visit_scalar(scalar, visitor),
        }
    }

    #[inline]
    fn visit_list<V: Visitor<'a>>(self, items: &'a [Node<'a>], visitor: V) -> Result<V::Value, Misfit> {
        let mut parts = Parts { reader: self, rest: items.iter() };
        let value = visitor.visit_seq(&mut parts)?;
        parts.rest.next().map_or(Ok(value), |item| Err(Misfit::new("the type has no place for it").at(item)))
    }

    #[inline]
    fn visit_map<V: Visitor<'a>>(self, entries: &'a [Entry<'a>], visitor: V) -> Result<V::Value, Misfit> {
        let mut parts = Parts { reader: self, rest: entries.iter() };
        let value = visitor.visit_map(&mut parts)?;
        parts.rest.next().map_or(Ok(value), |entry| Err(Misfit::new("the type has no place for it").at(&entry.1)))
    }

    #[inline]
    fn visit_bool_or_integer<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.node {
            &Node::Int(number) if u64::try_from(number).is_ok() => visitor.visit_u64(number as u64),
            Node::Text(text) if self.is_text_key => visit_scalar(&Node::scalar(text), visitor),
            _ => self.visit(visitor),
        }
    }

    /// The text of a number in JSON. Parsing the text rounds only once, to the width that is asked for.
    #[inline]
    fn digits(self) -> Option<&'a str> {
        match self.node {
            Node::Decimal(text) => Some(text),
            Node::Text(text) if self.is_text_key => Some(text),
            _ => None,
        }
    }

    #[inline]
    fn refuse_rounding(self, loaded: &Node<'_>) -> Result<(), Misfit> {
        let is_kept = || self.node.is_same(loaded) || self.node.is_exactly(loaded);
        let is_rounded = self.notes.is_some() && !self.is_text_key && !is_kept();
        if is_rounded { Err(Misfit::changed(self.node, loaded)) } else { Ok(()) }
    }

    fn note_fields(self, notes: &mut Notes, fields: Names) -> Result<(), Misfit> {
        let Node::Map(entries) = self.node else {
            return Err(Misfit::new(format_args!("found {}, expected named fields", self.node)));
        };
        for (key, value) in *entries {
            if !matches!(key, Node::Text(name) if fields.contains(name)) {
                return Err(Misfit::new("unknown field").at(value));
            }
            notes.fields.insert(key.id());
        }
        Ok(())
    }
}

fn visit_scalar<'a, V: Visitor<'a>>(node: &Node<'_>, visitor: V) -> Result<V::Value, Misfit> {
    match *node {
        Node::Bool(value) => visitor.visit_bool(value),
        Node::Int(number) => match (u64::try_from(number), i64::try_from(number)) {
            (Ok(number), _) => visitor.visit_u64(number),
            (_, Ok(number)) => visitor.visit_i64(number),
            _ => visitor.visit_i128(number),
        },
        Node::Huge(number) => visitor.visit_u128(number),
        Node::F32(bits) => visitor.visit_f32(f32::from_bits(bits)),
        Node::F64(bits) => visitor.visit_f64(f64::from_bits(bits)),
        Node::Decimal(text) => visitor.visit_f64(parse(text)?),
        _ => visitor.visit_unit(),
    }
}

fn parse<T: std::str::FromStr>(digits: &str) -> Result<T, Misfit> {
    digits.parse().map_err(|_| Misfit::invalid_type(Unexpected::Str(digits), &"a number"))
}

macro_rules! forward {
    ($target:ident: $($method:ident)*) => {$(
        #[inline]
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
            self.$target(visitor)
        }
    )*};
}

macro_rules! floats {
    ($($method:ident $visit:ident $type:ident $node:path;)*) => {$(
        #[inline]
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
            let float: $type = match (self.node, self.digits()) {
                (_, Some(digits)) => parse(digits)?,
                (&Node::F32(bits), _) => f32::from_bits(bits) as $type,
                (&Node::F64(bits), _) => f64::from_bits(bits) as $type,
                (&Node::Int(number), _) => number as $type,
                _ => return self.visit(visitor),
            };
            self.refuse_rounding(&$node(float.to_bits()))?;
            visitor.$visit(float)
        }
    )*};
}

impl<'a> Deserializer<'a> for Reader<'a> {
    type Error = Misfit;

    forward!(visit_bool_or_integer: deserialize_bool);
    forward!(visit_bool_or_integer: deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128);
    forward!(visit_bool_or_integer: deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128);
    forward!(visit: deserialize_char deserialize_str deserialize_string deserialize_bytes deserialize_byte_buf);
    forward!(visit: deserialize_unit deserialize_seq deserialize_map);
    forward!(deserialize_any: deserialize_identifier);

    floats! {
        deserialize_f32 visit_f32 f32 Node::F32;
        deserialize_f64 visit_f64 f64 Node::F64;
    }

    #[inline]
    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        if let Some(notes) = self.notes {
            notes.borrow_mut().untyped.insert(self.node.id());
        }
        self.visit(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, _: V) -> Result<V::Value, Misfit> {
        Err(Misfit::new("unknown field"))
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Misfit> {
        match self.node {
            &Node::Null(somes) if somes == u32::from(self.somes) => visitor.visit_none(),
            _ => visitor.visit_some(Self { somes: self.somes + 1, ..self.unwrap()? }),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'a>>(self, _: &'static str, visitor: V) -> Result<V::Value, Misfit> {
        self.visit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &'static str, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_newtype_struct(self.unwrap()?)
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, Misfit> {
        self.visit(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'a>>(self, _: &str, _: usize, visitor: V) -> Result<V::Value, Misfit> {
        self.visit(visitor)
    }

    fn deserialize_struct<V: Visitor<'a>>(self, _: &str, fields: Names, visitor: V) -> Result<V::Value, Misfit> {
        if let Some(notes) = self.notes {
            self.note_fields(&mut notes.borrow_mut(), fields)?;
        }
        self.visit(visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, variants: Names, visitor: V) -> Result<V::Value, Misfit> {
        let (key, contents) = match self.node {
            Node::Map(entries) if entries.len() == 1 => (&entries[0].0, Some(self.part(&entries[0].1))),
            key => (key, None),
        };
        let Node::Text(name) = key else {
            return Err(Misfit::new(format_args!("found {}, expected the name of a variant", self.node)));
        };
        if let Some(notes) = self.notes {
            if !variants.contains(name) {
                return Err(Misfit::unknown_variant(name, variants));
            }
            notes.borrow_mut().variants.insert(key.id());
        }
        visitor.visit_enum(Variant { name: self.part(key), contents })
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        self.is_text
    }
}

/// What is left of a list or a map.
struct Parts<'a, T> {
    reader: Reader<'a>,
    rest: slice::Iter<'a, T>,
}

impl<'a> SeqAccess<'a> for Parts<'a, Node<'a>> {
    type Error = Misfit;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>, Misfit> {
        self.rest.next().map(|item| self.reader.part(item).read(seed)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.rest.len())
    }
}

impl<'a> MapAccess<'a> for Parts<'a, Entry<'a>> {
    type Error = Misfit;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<Option<S::Value>, Misfit> {
        let key = self.rest.as_slice().first().map(|(key, _)| self.reader.part(key));
        key.map(|key| Reader { is_text_key: key.is_text, ..key }.read(seed)).transpose()
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Misfit> {
        self.reader.part(&self.rest.next().expect("serde takes the key first").1).read(seed)
    }
}

struct Variant<'a> {
    name: Reader<'a>,
    contents: Option<Reader<'a>>,
}

impl<'a> Variant<'a> {
    fn with_contents<T>(self, read: impl FnOnce(Reader<'a>) -> Result<T, Misfit>) -> Result<T, Misfit> {
        let contents = self.contents.ok_or_else(|| Misfit::new(format_args!("{} lacks its fields", self.name.node)))?;
        read(contents).map_err(|misfit| misfit.at(contents.node))
    }
}

impl<'a> EnumAccess<'a> for Variant<'a> {
    type Error = Misfit;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<(S::Value, Self), Misfit> {
        Ok((self.name.read(seed)?, self))
    }
}

impl<'a> VariantAccess<'a> for Variant<'a> {
    type Error = Misfit;

    fn unit_variant(self) -> Result<(), Misfit> {
        self.contents.map_or(Ok(()), |contents| Err(Misfit::new("the variant has no fields").at(contents.node)))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Misfit> {
        self.with_contents(|contents| seed.deserialize(contents))
    }

    fn tuple_variant<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value, Misfit> {
        self.with_contents(|contents| contents.visit(visitor))
    }

    fn struct_variant<V: Visitor<'a>>(self, fields: Names, visitor: V) -> Result<V::Value, Misfit> {
        self.with_contents(|contents| contents.deserialize_struct("", fields, visitor))
    }
}
