//! Serializes one of the game's values to a [`Node`].

use bumpalo::{Bump, collections::Vec};
use serde::{Serialize, Serializer, ser};

use super::{Entry, Misfit, Node};

/// The serializer that makes a tree.
#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub(crate) arena: &'a Bump,
    /// Whether the tree is for JSON.
    pub(crate) is_text: bool,
}

impl<'a> Writer<'a> {
    #[inline]
    fn in_variant(self, variant: Option<&'static str>, contents: Node<'a>) -> Node<'a> {
        variant.map_or(contents, |variant| Node::Map(self.arena.alloc([(Node::Text(variant), contents)])))
    }
}

macro_rules! leaves {
    ($($method:ident($($argument:tt: $type:ty),*) $node:expr;)*) => {$(
        #[inline]
        fn $method(self, $($argument: $type),*) -> Result<Node<'a>, Misfit> {
            Ok($node)
        }
    )*};
}

macro_rules! branches {
    ($($method:ident($($argument:tt: $type:ty),*) -> $parts:ty = ($variant:expr, $len:expr);)*) => {$(
        #[inline]
        fn $method(self, $($argument: $type),*) -> Result<$parts, Misfit> {
            Ok(Parts { writer: self, variant: $variant, parts: Vec::with_capacity_in($len, self.arena) })
        }
    )*};
}

impl<'a> Serializer for Writer<'a> {
    type Ok = Node<'a>;
    type Error = Misfit;
    type SerializeSeq = Items<'a>;
    type SerializeTuple = Items<'a>;
    type SerializeTupleStruct = Items<'a>;
    type SerializeTupleVariant = Items<'a>;
    type SerializeMap = Entries<'a>;
    type SerializeStruct = Entries<'a>;
    type SerializeStructVariant = Entries<'a>;

    leaves! {
        serialize_bool(value: bool) Node::Bool(value);
        serialize_i8(value: i8) Node::Int(value.into());
        serialize_i16(value: i16) Node::Int(value.into());
        serialize_i32(value: i32) Node::Int(value.into());
        serialize_i64(value: i64) Node::Int(value.into());
        serialize_i128(value: i128) Node::Int(value);
        serialize_u8(value: u8) Node::Int(value.into());
        serialize_u16(value: u16) Node::Int(value.into());
        serialize_u32(value: u32) Node::Int(value.into());
        serialize_u64(value: u64) Node::Int(value.into());
        serialize_u128(value: u128) Node::unsigned(value);
        serialize_f32(value: f32) Node::F32(value.to_bits());
        serialize_f64(value: f64) Node::F64(value.to_bits());
        serialize_none() Node::Null(0);
        serialize_unit() Node::Null(0);
        serialize_unit_struct(_: &'static str) Node::Null(0);
        serialize_unit_variant(_: &'static str, _: u32, variant: &'static str) Node::Text(variant);
    }

    branches! {
        serialize_seq(len: Option<usize>) -> Items<'a> = (None, len.unwrap_or(0));
        serialize_tuple(len: usize) -> Items<'a> = (None, len);
        serialize_tuple_struct(_: &'static str, len: usize) -> Items<'a> = (None, len);
        serialize_tuple_variant(_: &'static str, _: u32, variant: &'static str, len: usize) -> Items<'a> = (Some(variant), len);
        serialize_map(len: Option<usize>) -> Entries<'a> = (None, len.unwrap_or(0));
        serialize_struct(_: &'static str, len: usize) -> Entries<'a> = (None, len);
        serialize_struct_variant(_: &'static str, _: u32, variant: &'static str, len: usize) -> Entries<'a> = (Some(variant), len);
    }

    fn serialize_char(self, value: char) -> Result<Node<'a>, Misfit> {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    fn serialize_str(self, value: &str) -> Result<Node<'a>, Misfit> {
        Ok(Node::Text(self.arena.alloc_str(value)))
    }

    fn serialize_bytes(self, value: &[u8]) -> Result<Node<'a>, Misfit> {
        if self.is_text { self.collect_seq(value) } else { Ok(Node::Bytes(self.arena.alloc_slice_copy(value))) }
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<Node<'a>, Misfit> {
        Ok(match value.serialize(self)? {
            Node::Null(somes) => Node::Null(somes + 1),
            node => node,
        })
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &'static str, value: &T) -> Result<Node<'a>, Misfit> {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result<Node<'a>, Misfit> {
        Ok(self.in_variant(Some(variant), value.serialize(self)?))
    }

    #[inline]
    fn is_human_readable(&self) -> bool {
        self.is_text
    }
}

/// A list or a map that is being written.
pub struct Parts<'a, T> {
    writer: Writer<'a>,
    variant: Option<&'static str>,
    parts: Vec<'a, T>,
}

type Items<'a> = Parts<'a, Node<'a>>;
type Entries<'a> = Parts<'a, Entry<'a>>;

macro_rules! parts {
    ($($trait:ident for $parts:ty, $node:path: $method:ident($($key:ident)?);)*) => {$(
        impl<'a> ser::$trait for $parts {
            type Ok = Node<'a>;
            type Error = Misfit;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result<(), Misfit> {
                self.parts.push(($(Node::Text($key),)? value.serialize(self.writer)?));
                Ok(())
            }

            #[inline]
            fn end(self) -> Result<Node<'a>, Misfit> {
                Ok(self.writer.in_variant(self.variant, $node(self.parts.into_bump_slice())))
            }
        }
    )*};
}

parts! {
    SerializeSeq for Items<'a>, Node::List: serialize_element();
    SerializeTuple for Items<'a>, Node::List: serialize_element();
    SerializeTupleStruct for Items<'a>, Node::List: serialize_field();
    SerializeTupleVariant for Items<'a>, Node::List: serialize_field();
    SerializeStruct for Entries<'a>, Node::Map: serialize_field(key);
    SerializeStructVariant for Entries<'a>, Node::Map: serialize_field(key);
}

impl<'a> ser::SerializeMap for Entries<'a> {
    type Ok = Node<'a>;
    type Error = Misfit;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Misfit> {
        let key = match key.serialize(self.writer)? {
            key @ (Node::Bool(_) | Node::Int(_) | Node::Huge(_) | Node::F32(_) | Node::F64(_))
                if self.writer.is_text =>
            {
                Node::Text(bumpalo::format!(in self.writer.arena, "{}", key).into_bump_str())
            }
            key => key,
        };
        self.parts.push((key, Node::Null(0)));
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Misfit> {
        self.parts.last_mut().expect("serde gives the key first").1 = value.serialize(self.writer)?;
        Ok(())
    }

    fn end(self) -> Result<Node<'a>, Misfit> {
        Ok(Node::Map(self.parts.into_bump_slice()))
    }
}
