//! Writes the flat form.

use serde::{Serialize, Serializer, ser};

use super::{Misfit, Outcome};
use crate::Entity;

/// Appends values to its bytes. For the [`Tracer`](super::Tracer), it also keeps the names that it meets.
#[derive(Default)]
pub struct Writer<const KEEPS_NAMES: bool = false> {
    pub(crate) bytes: Vec<u8>,
    /// The names of the variants and fields written so far, if `KEEPS_NAMES`.
    pub(super) names: Vec<&'static str>,
}

impl<const KEEPS_NAMES: bool> Writer<KEEPS_NAMES> {
    #[inline]
    pub(crate) fn put<const N: usize>(&mut self, bytes: [u8; N]) {
        self.bytes.extend_from_slice(&bytes);
    }

    /// A mutation is its entity, two `bool`s that say which of its values follow, and those values.
    #[inline]
    pub(crate) fn begin_mutation(&mut self, entity: Entity, has_previous: bool, has_next: bool) {
        let mut head = [0; 10];
        head[..8].copy_from_slice(&entity.to_bits().to_le_bytes());
        (head[8], head[9]) = (has_previous.into(), has_next.into());
        self.put(head);
    }

    /// Leaves room for a count that is known only later, and returns its offset.
    #[inline]
    pub(crate) fn leave_count(&mut self) -> usize {
        self.put([0; 4]);
        self.bytes.len() - 4
    }

    #[inline]
    pub(crate) fn set_count(&mut self, place: usize, count: usize) -> Outcome {
        let count = u32::try_from(count).map_err(|_| Misfit::new("a list or a string is too long"))?;
        self.bytes[place..][..4].copy_from_slice(&count.to_le_bytes());
        Ok(())
    }

    #[inline]
    fn note(&mut self, name: &'static str) {
        if KEEPS_NAMES {
            self.names.push(name);
        }
    }

    #[inline]
    fn variant(&mut self, index: u32, name: &'static str) -> &mut Self {
        self.note(name);
        self.put(index.to_le_bytes());
        self
    }
}

macro_rules! numbers {
    ($($method:ident: $type:ty),*) => {$(
        #[inline]
        fn $method(self, number: $type) -> Outcome {
            self.put(number.to_le_bytes());
            Ok(())
        }
    )*};
}

type Name = &'static str;

impl<'a, const KEEPS_NAMES: bool> Serializer for &'a mut Writer<KEEPS_NAMES> {
    type Ok = ();
    type Error = Misfit;
    type SerializeSeq = List<'a, KEEPS_NAMES>;
    type SerializeMap = List<'a, KEEPS_NAMES>;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    numbers!(serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64, serialize_u128: u128);
    numbers!(serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64, serialize_i128: i128);
    numbers!(serialize_f32: f32, serialize_f64: f64);

    fn is_human_readable(&self) -> bool {
        false
    }

    #[inline]
    fn serialize_bool(self, value: bool) -> Outcome {
        self.serialize_u8(value.into())
    }

    #[inline]
    fn serialize_char(self, letter: char) -> Outcome {
        self.serialize_u32(letter.into())
    }

    fn serialize_str(self, text: &str) -> Outcome {
        self.serialize_bytes(text.as_bytes())
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Outcome {
        let place = self.leave_count();
        self.bytes.extend_from_slice(bytes);
        self.set_count(place, bytes.len())
    }

    #[inline]
    fn serialize_none(self) -> Outcome {
        self.serialize_bool(false)
    }

    #[inline]
    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Outcome {
        (true, value).serialize(self)
    }

    #[inline]
    fn serialize_unit(self) -> Outcome {
        Ok(())
    }

    #[inline]
    fn serialize_unit_struct(self, _: Name) -> Outcome {
        Ok(())
    }

    #[inline]
    fn serialize_unit_variant(self, _: Name, index: u32, name: Name) -> Outcome {
        self.variant(index, name).serialize_unit()
    }

    #[inline]
    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Outcome {
        value.serialize(self)
    }

    #[inline]
    fn serialize_newtype_variant<T: Serialize + ?Sized>(self, _: Name, index: u32, name: Name, value: &T) -> Outcome {
        value.serialize(self.variant(index, name))
    }

    #[inline]
    fn serialize_seq(self, _: Option<usize>) -> Result<Self::SerializeSeq, Misfit> {
        Ok(List { place: self.leave_count(), count: 0, writer: self })
    }

    #[inline]
    fn serialize_map(self, len: Option<usize>) -> Result<Self::SerializeMap, Misfit> {
        self.serialize_seq(len)
    }

    #[inline]
    fn serialize_tuple(self, _: usize) -> Result<Self, Misfit> {
        Ok(self)
    }

    #[inline]
    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Self, Misfit> {
        Ok(self)
    }

    #[inline]
    fn serialize_tuple_variant(self, _: Name, index: u32, name: Name, _: usize) -> Result<Self, Misfit> {
        Ok(self.variant(index, name))
    }

    #[inline]
    fn serialize_struct(self, _: Name, _: usize) -> Result<Self, Misfit> {
        Ok(self)
    }

    #[inline]
    fn serialize_struct_variant(self, _: Name, index: u32, name: Name, _: usize) -> Result<Self, Misfit> {
        Ok(self.variant(index, name))
    }
}

macro_rules! fields {
    ($($trait:ident::$method:ident($($name:ident)?)),*) => {$(
        impl<const KEEPS_NAMES: bool> ser::$trait for &mut Writer<KEEPS_NAMES> {
            type Ok = ();
            type Error = Misfit;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($name: Name,)? value: &T) -> Outcome {
                $(self.note($name);)?
                value.serialize(&mut **self)
            }

            $(fn skip_field(&mut self, $name: Name) -> Outcome {
                Err(Misfit::new(format_args!("`skip_serializing_if` leaves out the field `{}`", $name)))
            })?

            #[inline]
            fn end(self) -> Outcome {
                Ok(())
            }
        }
    )*};
}

fields!(
    SerializeTuple::serialize_element(),
    SerializeTupleStruct::serialize_field(),
    SerializeTupleVariant::serialize_field(),
    SerializeStruct::serialize_field(name),
    SerializeStructVariant::serialize_field(name)
);

/// A list or a map that is being written. It counts its own items, since serde need not know the length.
pub struct List<'a, const KEEPS_NAMES: bool> {
    writer: &'a mut Writer<KEEPS_NAMES>,
    place: usize,
    count: usize,
}

impl<const KEEPS_NAMES: bool> ser::SerializeSeq for List<'_, KEEPS_NAMES> {
    type Ok = ();
    type Error = Misfit;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, item: &T) -> Outcome {
        self.count += 1;
        item.serialize(&mut *self.writer)
    }

    #[inline]
    fn end(self) -> Outcome {
        self.writer.set_count(self.place, self.count)
    }
}

impl<const KEEPS_NAMES: bool> ser::SerializeMap for List<'_, KEEPS_NAMES> {
    type Ok = ();
    type Error = Misfit;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Outcome {
        ser::SerializeSeq::serialize_element(self, key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Outcome {
        value.serialize(&mut *self.writer)
    }

    fn end(self) -> Outcome {
        ser::SerializeSeq::end(self)
    }
}
