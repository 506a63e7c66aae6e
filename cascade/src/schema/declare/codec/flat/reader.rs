//! Reads the flat form from bytes that are not trusted.

use serde::{
    Deserializer,
    de::{
        DeserializeOwned, DeserializeSeed, EnumAccess, IntoDeserializer, MapAccess, SeqAccess, VariantAccess, Visitor,
    },
};

use super::{Misfit, Outcome};
use crate::Entity;

/// How deeply lists may nest. A type can hold itself only through a list, so this bounds the stack.
const MOST_LISTS: u32 = 64;

/// Reads one value, which must use all of the bytes.
#[inline]
pub(crate) fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Misfit> {
    let mut reader = Reader::new(bytes);
    let value = T::deserialize(&mut reader)?;
    if reader.is_empty() { Ok(value) } else { Err(Misfit::new("bytes are left over after the value")) }
}

/// The entity with which the bytes begin, and the rest of them.
#[inline]
pub(crate) fn split_entity(bytes: &[u8]) -> Option<(Entity, &[u8])> {
    let (&bits, rest) = bytes.split_first_chunk()?;
    Some((Entity::from_bits(u64::from_le_bytes(bits))?, rest))
}

#[derive(Clone)]
pub(crate) struct Reader<'de> {
    rest: &'de [u8],
    open_lists: u32,
}

impl<'de> Reader<'de> {
    #[inline]
    pub fn new(bytes: &'de [u8]) -> Self {
        Self { rest: bytes, open_lists: 0 }
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// Reads a record: a type's number and its bytes. After an error the reader is empty.
    #[inline]
    pub fn record(&mut self) -> Result<(u32, &'de [u8]), Misfit> {
        let record = self.take().and_then(|number| Ok((u32::from_le_bytes(number), self.bytes()?)));
        record.inspect_err(|_| self.rest = &[])
    }

    #[inline]
    fn take<const N: usize>(&mut self) -> Result<[u8; N], Misfit> {
        let (bytes, rest) = self.rest.split_first_chunk().ok_or_else(cut_off)?;
        self.rest = rest;
        Ok(*bytes)
    }

    /// Reads a count, and then that many bytes.
    #[inline]
    fn bytes(&mut self) -> Result<&'de [u8], Misfit> {
        let count = self.count()?;
        self.rest.split_off(..count).ok_or_else(cut_off)
    }

    /// Reads a count of items. Every item takes at least one byte, so a false count is found before anything is
    /// allocated for it.
    #[inline]
    fn count(&mut self) -> Result<usize, Misfit> {
        let count = u32::from_le_bytes(self.take()?) as usize;
        if count <= self.rest.len() { Ok(count) } else { Err(cut_off()) }
    }

    #[inline]
    fn flag(&mut self) -> Result<bool, Misfit> {
        match self.take()? {
            [0] => Ok(false),
            [1] => Ok(true),
            [other] => Err(Misfit::new(format_args!("{other} is not a `bool`"))),
        }
    }

    fn list<T>(&mut self, visit: impl FnOnce(&mut Items<'_, 'de>) -> Result<T, Misfit>) -> Result<T, Misfit> {
        if self.open_lists == MOST_LISTS {
            return Err(Misfit::new(format_args!("lists are nested more than {MOST_LISTS} deep")));
        }
        self.open_lists += 1;
        let mut items = Items { left: self.count()?, reader: self };
        let value = visit(&mut items)?;
        if items.left > 0 {
            return Err(Misfit::new("a list has more items than its type holds"));
        }
        self.open_lists -= 1;
        Ok(value)
    }
}

#[cold]
fn cut_off() -> Misfit {
    Misfit::new("the bytes end in the middle of a value")
}

macro_rules! numbers {
    ($($method:ident => $visit:ident($type:ty)),*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
            visitor.$visit(<$type>::from_le_bytes(self.take()?))
        }
    )*};
}

type Names = &'static [&'static str];

impl<'de> Deserializer<'de> for &mut Reader<'de> {
    type Error = Misfit;

    numbers!(deserialize_u8 => visit_u8(u8), deserialize_u16 => visit_u16(u16), deserialize_u32 => visit_u32(u32));
    numbers!(deserialize_i8 => visit_i8(i8), deserialize_i16 => visit_i16(i16), deserialize_i32 => visit_i32(i32));
    numbers!(deserialize_u64 => visit_u64(u64), deserialize_u128 => visit_u128(u128));
    numbers!(deserialize_i64 => visit_i64(i64), deserialize_i128 => visit_i128(i128));
    numbers!(deserialize_f32 => visit_f32(f32), deserialize_f64 => visit_f64(f64));

    serde::forward_to_deserialize_any!(identifier ignored_any);

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Misfit> {
        Err(Misfit::new("the bytes do not say what they are"))
    }

    #[inline]
    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_bool(self.flag()?)
    }

    fn deserialize_char<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        let code = u32::from_le_bytes(self.take()?);
        visitor.visit_char(char::from_u32(code).ok_or_else(|| Misfit::new(format_args!("{code:#x} is not a `char`")))?)
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_borrowed_str(str::from_utf8(self.bytes()?).map_err(Misfit::new)?)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.deserialize_str(visitor)
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_borrowed_bytes(self.bytes()?)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.deserialize_bytes(visitor)
    }

    #[inline]
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        if self.flag()? { visitor.visit_some(self) } else { visitor.visit_none() }
    }

    #[inline]
    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_unit()
    }

    #[inline]
    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.list(|items| visitor.visit_seq(items))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.list(|pairs| visitor.visit_map(pairs))
    }

    #[inline]
    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_seq(Items { reader: self, left: len })
    }

    #[inline]
    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, len: usize, visitor: V) -> Result<V::Value, Misfit> {
        self.deserialize_tuple(len, visitor)
    }

    #[inline]
    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, fields: Names, visitor: V) -> Result<V::Value, Misfit> {
        self.deserialize_tuple(fields.len(), visitor)
    }

    #[inline]
    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: Names, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_enum(self)
    }
}

/// The items of a list, the pairs of a map, or fields.
struct Items<'a, 'de> {
    reader: &'a mut Reader<'de>,
    left: usize,
}

impl<'de> SeqAccess<'de> for Items<'_, 'de> {
    type Error = Misfit;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Misfit> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        seed.deserialize(&mut *self.reader).map(Some)
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left)
    }
}

impl<'de> MapAccess<'de> for Items<'_, 'de> {
    type Error = Misfit;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Misfit> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Misfit> {
        seed.deserialize(&mut *self.reader)
    }
}

impl<'de> EnumAccess<'de> for &mut Reader<'de> {
    type Error = Misfit;
    type Variant = Self;

    #[inline]
    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Misfit> {
        let index = u32::from_le_bytes(self.take()?);
        seed.deserialize(index.into_deserializer()).map(|variant| (variant, self))
    }
}

impl<'de> VariantAccess<'de> for &mut Reader<'de> {
    type Error = Misfit;

    #[inline]
    fn unit_variant(self) -> Outcome {
        Ok(())
    }

    #[inline]
    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Misfit> {
        seed.deserialize(self)
    }

    #[inline]
    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Misfit> {
        self.deserialize_tuple(len, visitor)
    }

    #[inline]
    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value, Misfit> {
        self.deserialize_tuple(fields.len(), visitor)
    }
}
