//! Reads the values in a binary file of format 1.
//!
//! The values are in postcard, which stores neither names nor types. In their place the file has a hash of what each
//! type asked for when its values were read back: its fields' names, its variant's name, each primitive, at any depth.
//! [`Followed`] sits between the type and postcard, and computes that hash again. Old files depend on every step of the
//! computation, so none can change.
//!
//! The file also lists the names of a type's own fields, so those are read by name.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Serialize,
    de::{
        self, DeserializeSeed, Deserializer, EnumAccess, IntoDeserializer, MapAccess, SeqAccess, VariantAccess, Visitor,
    },
};

use super::encoded::{MAX_DEPTH, TOO_DEEP, refuse_rest};
use crate::schema::codec::{self, Node, Outcome};

/// How many parts a value may have beyond what its length accounts for, such as the items of a
/// `Vec<()>`. It keeps a wrong length from looping for ever.
const EMPTY_PARTS: usize = 1 << 16;

type Names = &'static [&'static str];

/// How all the values of one type in one file were read.
#[derive(Serialize, Deserialize)]
pub(crate) struct Layout {
    /// If the type is a struct, the names of its own fields, with their aliases.
    fields: Vec<String>,
    /// The sum of the values' hashes.
    sum: u64,
}

impl Layout {
    /// Has `read` read one value from all of `bytes`, and adds its hash to `sum`. Returns how many
    /// items its sequences and tuples have.
    pub(super) fn follow(
        &self,
        bytes: &[u8],
        sum: &mut u64,
        read: &mut dyn FnMut(codec::Deserializer<'_, '_>) -> Outcome,
    ) -> Result<usize, String> {
        let (mut inner, mut trail) = (postcard::Deserializer::from_bytes(bytes), Trail::new(bytes));
        let followed =
            Followed { inner: &mut inner, trail: &mut trail, depth: 0, has_items: false, fields: &self.fields };
        let outcome = read(codec::Deserializer::Postcard(&mut <dyn erased_serde::Deserializer>::erase(followed)));
        *sum = sum.wrapping_add(fold(trail.hash));
        outcome.map_err(|error| match trail.refusal {
            Some(reason) => reason.to_owned(),
            None if trail.new_fields.is_empty() => error.to_string(),
            None => format!("its fields were `{}`, and are `{}`", self.fields.join(", "), trail.new_fields.join(", ")),
        })?;
        refuse_rest(inner.finalize().map_err(|error| error.to_string())?).map(|()| trail.items)
    }

    /// Checks the `sum` of all the values.
    pub(super) fn check(&self, sum: u64) -> Result<(), String> {
        let reason = "a name, an alias or a type inside it has changed, and a binary file of format 1 cannot tell how";
        if sum == self.sum { Ok(()) } else { Err(reason.to_owned()) }
    }
}

/// Checks that `loaded` has all the `items` that were read. A set is read like a list, and may merge some.
pub(super) fn check_items(items: usize, loaded: &Node<'_>) -> Result<(), String> {
    match count_items(loaded) {
        kept if kept < items => Err(format!("{items} items would load as {kept}")),
        _ => Ok(()),
    }
}

fn count_items(node: &Node<'_>) -> usize {
    match node {
        Node::List(items) => items.iter().map(|item| 1 + count_items(item)).sum(),
        Node::Map(entries) => entries.iter().map(|(key, value)| count_items(key) + count_items(value)).sum(),
        // Postcard writes these as it does a list of bytes.
        Node::Bytes(bytes) => bytes.len(),
        _ => 0,
    }
}

struct Trail {
    /// The hash of what the type has asked for. Not a `ValueHasher`, whose algorithm is free to change.
    hash: u64,
    /// The type's own fields, if they differ from the fields in the file.
    new_fields: Names,
    /// How many more parts may be read.
    parts: usize,
    /// How many of the parts read were items of a sequence or a tuple.
    items: usize,
    /// Why reading was refused. Kept here, since postcard's errors carry no text.
    refusal: Option<&'static str>,
}

fn fold(word: u64) -> u64 {
    let product = u128::from(word) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

impl Trail {
    fn new(bytes: &[u8]) -> Self {
        let parts = bytes.len().saturating_mul(MAX_DEPTH).saturating_add(EMPTY_PARTS);
        Self { hash: 0x243f_6a88_85a3_08d3, new_fields: &[], parts, items: 0, refusal: None }
    }

    fn note(&mut self, words: &[impl AsRef<str>]) {
        self.mix(words.len() as u64);
        for word in words {
            let (chunks, rest) = word.as_ref().as_bytes().as_chunks();
            chunks.iter().for_each(|&chunk| self.mix(u64::from_le_bytes(chunk)));
            self.mix(rest.iter().fold(1, |chunk, &byte| chunk << 8 | u64::from(byte)));
        }
    }

    fn mix(&mut self, number: u64) {
        self.hash = fold(self.hash ^ number).wrapping_add(self.hash.rotate_left(29));
    }

    fn refuse<T, E: de::Error>(&mut self, reason: &'static str) -> Result<T, E> {
        self.refusal = Some(reason);
        Err(E::custom(reason))
    }
}

/// Wraps a serde deserializer, visitor, seed or access, and in turn wraps each one that it hands out.
struct Followed<'a, T> {
    inner: T,
    trail: &'a mut Trail,
    depth: usize,
    /// Whether the parts at this depth are items, and not fields.
    has_items: bool,
    /// The type's own fields, as the file lists them.
    fields: &'a [String],
}

impl<'a, T> Followed<'a, T> {
    /// Unwraps the inner value, and wraps `next` in its place.
    fn pass<U>(self, next: U) -> (T, Followed<'a, U>) {
        let Self { inner, trail, depth, has_items, fields } = self;
        (inner, Followed { inner: next, trail, depth, has_items, fields })
    }

    fn lend<U>(&mut self, next: U) -> (&mut T, Followed<'_, U>) {
        let Self { ref mut inner, ref mut trail, depth, has_items, fields } = *self;
        (inner, Followed { inner: next, trail, depth, has_items, fields })
    }

    /// Goes one level down.
    fn enter<E: de::Error>(self, has_items: bool) -> Result<Self, E> {
        if self.depth == MAX_DEPTH {
            return self.trail.refuse(TOO_DEEP);
        }
        Ok(Self { depth: self.depth + 1, has_items, ..self })
    }
}

macro_rules! leaves {
    ($($method:ident $word:literal)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, D::Error> {
            self.trail.note(&[$word]);
            self.inner.$method(visitor)
        }
    )*};
}

macro_rules! branches {
    ($($method:ident($($argument:ident: $type:ty),*) $words:expr, $has_items:literal;)*) => {$(
        fn $method<V: Visitor<'de>>(self, $($argument: $type,)* visitor: V) -> Result<V::Value, Self::Error> {
            self.trail.note($words);
            let (inner, visitor) = self.enter($has_items)?.pass(visitor);
            inner.$method($($argument,)* visitor)
        }
    )*};
}

/// The names of types are not noted, so a type can be renamed.
impl<'de, D: Deserializer<'de>> Deserializer<'de> for Followed<'_, D> {
    type Error = D::Error;

    leaves! {
        deserialize_bool "bool" deserialize_char "char" deserialize_f32 "f32" deserialize_f64 "f64"
        deserialize_u8 "u8" deserialize_u16 "u16" deserialize_u32 "u32" deserialize_u64 "u64" deserialize_u128 "u128"
        deserialize_i8 "i8" deserialize_i16 "i16" deserialize_i32 "i32" deserialize_i64 "i64" deserialize_i128 "i128"
        deserialize_str "str" deserialize_string "str" deserialize_bytes "bytes" deserialize_byte_buf "bytes"
        deserialize_unit "unit"
    }

    branches! {
        deserialize_option() &["option"], false;
        deserialize_seq() &["seq"], true;
        deserialize_map() &["map"], false;
        deserialize_tuple(len: usize) &["tuple"], true;
        deserialize_tuple_struct(name: &'static str, len: usize) &["tuple"], true;
        deserialize_newtype_struct(name: &'static str) &["newtype"], false;
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: &'static str, visitor: V) -> Result<V::Value, D::Error> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        let saved = self.fields;
        if self.depth == 0 && !saved.is_empty() && saved != fields {
            self.trail.new_fields = fields;
            self.trail.note(saved);
            let (inner, visitor) = self.enter(false)?.pass(ByName { inner: visitor, saved, known: fields });
            return inner.deserialize_tuple(saved.len(), visitor);
        }
        self.trail.note(fields);
        let (inner, visitor) = self.enter(false)?.pass(visitor);
        inner.deserialize_struct(name, fields, visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: &'static str,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value, D::Error> {
        let (inner, visitor) = self.enter(false)?.pass(visitor);
        inner.deserialize_enum(name, variants, Choice(visitor, variants))
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, D::Error> {
        self.trail.refuse("it needs a format that describes itself, as `untagged`, `tag` and `flatten` do")
    }

    serde::forward_to_deserialize_any!(identifier ignored_any);

    fn is_human_readable(&self) -> bool {
        false
    }
}

impl<'de, V: Visitor<'de>> Visitor<'de> for Followed<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    fn visit_none<E: de::Error>(self) -> Result<V::Value, E> {
        self.inner.visit_none()
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        let (inner, deserializer) = self.pass(deserializer);
        inner.visit_some(deserializer)
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, deserializer: D) -> Result<V::Value, D::Error> {
        let (inner, deserializer) = self.pass(deserializer);
        inner.visit_newtype_struct(deserializer)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<V::Value, A::Error> {
        let (inner, items) = self.pass(items);
        inner.visit_seq(items)
    }

    fn visit_map<A: MapAccess<'de>>(self, entries: A) -> Result<V::Value, A::Error> {
        let (inner, entries) = self.pass(entries);
        inner.visit_map(entries)
    }
}

impl<'de, S: DeserializeSeed<'de>> DeserializeSeed<'de> for Followed<'_, S> {
    type Value = S::Value;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<S::Value, D::Error> {
        let Some(parts) = self.trail.parts.checked_sub(1) else {
            return self.trail.refuse("it has too many empty items");
        };
        self.trail.parts = parts;
        let (inner, deserializer) = self.pass(deserializer);
        inner.deserialize(deserializer)
    }
}

/// Neither a sequence nor a map passes on its size hint, so a file cannot make a type reserve memory.
impl<'de, A: SeqAccess<'de>> SeqAccess<'de> for Followed<'_, A> {
    type Error = A::Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        let (inner, seed) = self.lend(seed);
        let item = inner.next_element_seed(seed)?;
        self.trail.items += usize::from(self.has_items && item.is_some());
        Ok(item)
    }
}

impl<'de, A: MapAccess<'de>> MapAccess<'de> for Followed<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        let (inner, seed) = self.lend(seed);
        inner.next_key_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        let (inner, seed) = self.lend(seed);
        inner.next_value_seed(seed)
    }
}

/// A struct's visitor or its values, wrapped so that each value comes under its saved name.
///
/// If an alias is among the saved names, there are more names than values, and reading fails.
struct ByName<'a, T> {
    inner: T,
    saved: &'a [String],
    known: Names,
}

impl<'de, V: Visitor<'de>> Visitor<'de> for ByName<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.inner.expecting(f)
    }

    fn visit_seq<A: SeqAccess<'de>>(self, values: A) -> Result<V::Value, A::Error> {
        self.inner.visit_map(ByName { inner: values, saved: self.saved, known: self.known })
    }
}

impl<'de, A: SeqAccess<'de>> MapAccess<'de> for ByName<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, A::Error> {
        let read = |name: &String| match self.known.contains(&name.as_str()) {
            true => seed.deserialize(name.as_str().into_deserializer()),
            false => Err(de::Error::unknown_field(name, self.known)),
        };
        self.saved.split_off_first().map(read).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, A::Error> {
        self.inner.next_element_seed(seed)?.ok_or_else(|| de::Error::custom("a name has no value"))
    }
}

/// An enum's visitor or access, with the names of the variants. Only the variant that is read is noted, so an enum can
/// gain variants at its end.
struct Choice<'a, T>(Followed<'a, T>, Names);

impl<'de, V: Visitor<'de>> Visitor<'de> for Choice<'_, V> {
    type Value = V::Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.expecting(f)
    }

    fn visit_enum<A: EnumAccess<'de>>(self, access: A) -> Result<V::Value, A::Error> {
        let (inner, access) = self.0.pass(access);
        inner.visit_enum(Choice(access, self.1))
    }
}

impl<'a, 'de, A: EnumAccess<'de>> EnumAccess<'de> for Choice<'a, A> {
    type Error = A::Error;
    type Variant = Followed<'a, A::Variant>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self::Variant), A::Error> {
        let (access, followed) = self.0.pass(());
        let (index, variant) = access.variant_seed(PhantomData::<u32>)?;
        followed.trail.note(self.1.get(index as usize).copied().as_slice());
        Ok((seed.deserialize(index.into_deserializer())?, followed.pass(variant).1))
    }
}

impl<'de, A: VariantAccess<'de>> VariantAccess<'de> for Followed<'_, A> {
    type Error = A::Error;

    fn unit_variant(self) -> Result<(), A::Error> {
        self.inner.unit_variant()
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, A::Error> {
        let (inner, seed) = self.pass(seed);
        inner.newtype_variant_seed(seed)
    }

    branches! {
        tuple_variant(len: usize) &["tuple"], true;
        struct_variant(fields: Names) fields, false;
    }
}
