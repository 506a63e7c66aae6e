//! Learns a type's layout by having it deserialize made-up values.
//!
//! Each *pass* makes one value. The pass steers towards one variant that is not known yet, and makes everything else as
//! small as possible. The value is then written, and must give the bytes that it was made from. That finds a type whose
//! two impls disagree, and it gives the names of fields and variants without their aliases.
//!
//! `serde-reflection` works similarly, but does not fit. It tells types apart by their bare names, so it takes
//! `Range<u32>` for `Range<f32>`, and its user must list every enum that is a field.

use std::any::{TypeId, type_name};

use hashbrown::{HashMap, HashSet};
use serde::{
    Deserializer, Serialize,
    de::{
        DeserializeOwned, DeserializeSeed, EnumAccess, IntoDeserializer, MapAccess, SeqAccess, VariantAccess, Visitor,
    },
};

use super::{
    Form, Graph, Misfit, Node, Outcome, Part, Scalar, Writer,
    graph::{Field, Variant},
};
use crate::Entity;

/// Makes one pass over a type, and writes the value.
pub(crate) type TraceFn = fn(&mut Tracer) -> Result<Writer<true>, Misfit>;

type Names = &'static [&'static str];

#[derive(Default)]
pub struct Tracer {
    pub(crate) graph: Graph,
    /// A visitor's type stands for one layout, even where two modules read one type in different ways.
    nodes_by_visitor: HashMap<TypeId, usize>,
    pass: Pass,
}

#[derive(Default)]
struct Pass {
    /// The value of every number in this pass: 0, or 1 if the type has refused 0.
    sample: u8,
    /// Whether the pass has reached the unknown variant that it steers towards.
    has_arrived: bool,
    /// Whether the pass has found that an enum has fewer variants than names, since some are aliases.
    is_past_last_variant: bool,
    root: Option<Part>,
    stack: Vec<Place>,
    entered: Vec<Place>,
    /// The variants and fields whose names the writer will meet.
    named: Vec<(Place, Named)>,
    bytes: Vec<u8>,
    /// For each of `bytes`, the innermost field of a struct or enum that it belongs to.
    owners: Vec<Option<Place>>,
}

#[derive(Clone, Copy)]
enum Named {
    Variant,
    Field,
}

#[derive(Clone, Copy)]
struct Place {
    node: usize,
    variant: usize,
    field: Option<usize>,
    /// What serde calls the variant's fields, aliases included.
    names: Names,
}

impl Tracer {
    pub(crate) fn pass<T: Serialize + DeserializeOwned>(&mut self) -> Result<Writer<true>, Misfit> {
        let mut writer = Writer::default();
        T::deserialize(&mut *self)?.serialize(&mut writer).map(|()| writer)
    }

    /// Learns a type's whole layout. The error names the field at fault.
    pub(crate) fn trace(&mut self, pass: TraceFn) -> Result<Part, String> {
        loop {
            self.try_pass(pass, 0).or_else(|error| self.try_pass(pass, 1).map_err(|_| error))?;
            match self.pass.root.ok_or("it reads nothing")? {
                Part::Node(root) if self.graph.way_to_unknown(root, &mut HashSet::new()).is_some() => {}
                root => return Ok(root),
            }
            if !self.pass.has_arrived {
                return Err("it does not read the same fields each time".into());
            }
        }
    }

    fn try_pass(&mut self, pass: TraceFn, sample: u8) -> Result<(), String> {
        self.pass = Pass { sample, ..Pass::default() };
        let written = match pass(self) {
            Ok(written) => written,
            Err(_) if self.pass.is_past_last_variant => return Ok(()),
            Err(misfit) => return Err(self.blame(self.owner(), misfit.reason())),
        };
        let Pass { bytes, owners, named, entered, .. } = &self.pass;
        if written.bytes != *bytes || written.names.len() != named.len() {
            let same = bytes.iter().zip(&written.bytes).take_while(|(read, written)| read == written).count();
            return Err(self.blame(owners.get(same).copied().flatten(), "serde does not write it as it reads it"));
        }
        for (&(place, named), name) in named.iter().zip(written.names) {
            let variant = &mut self.graph.nodes[place.node].variants[place.variant];
            match (named, place.field) {
                (Named::Field, Some(field)) => {
                    variant.fields.get_mut(field).ok_or("a field reads nothing")?.name = name
                }
                _ => variant.name = name,
            }
        }
        entered.iter().for_each(|place| self.graph.nodes[place.node].variants[place.variant].is_known = true);
        Ok(())
    }

    fn owner(&self) -> Option<Place> {
        let is_declared = |place: &Place| matches!(self.graph.nodes[place.node].form, Form::Struct | Form::Enum);
        self.pass.stack.iter().copied().rfind(is_declared)
    }

    fn blame(&self, place: Option<Place>, reason: &str) -> String {
        let Some(Place { node, variant, field, names }) = place else { return reason.to_owned() };
        let Node { path, variants, .. } = &self.graph.nodes[node];
        let variant = variants.get(variant).filter(|variant| !variant.name.is_empty());
        let variant = variant.map_or(String::new(), |variant| format!("::{}", variant.name));
        let field = field.map(|field| names.get(field).map_or(field.to_string(), |&name| name.to_owned()));
        let field = field.map_or(String::new(), |field| format!("the field `{field}` of "));
        format!("in {field}`{path}{variant}`: {reason}")
    }

    fn put(&mut self, bytes: &[u8]) {
        let owner = self.owner();
        self.pass.bytes.extend(bytes);
        self.pass.owners.resize(self.pass.bytes.len(), owner);
    }

    /// Notes that the current field is a `part`.
    fn record(&mut self, part: Part) -> Outcome {
        let Some(&Place { node, variant, field, .. }) = self.pass.stack.last() else {
            self.pass.root = Some(part);
            return Ok(());
        };
        if matches!(part, Part::Node(inner) if self.graph.embeds(inner, node)) {
            return Err(Misfit::new("a type can hold itself only in a list, so use a `Vec` in place of the `Box`"));
        }
        let fields = &mut self.graph.nodes[node].variants[variant].fields;
        match fields.get(field.unwrap_or(0)) {
            None => fields.push(Field { name: "", part }),
            Some(known) if known.part == part => {}
            Some(_) => return Err(Misfit::new("it does not read the same fields each time")),
        }
        Ok(())
    }

    fn scalar(&mut self, scalar: Scalar, bytes: &[u8]) -> Outcome {
        self.put(bytes);
        self.record(Part::Scalar(scalar))
    }

    /// Enters the type that `visitor` makes, chooses one of its `variants`, and passes its index to `visit`.
    fn enter<'de, V: Visitor<'de>>(
        &mut self,
        (form, variants): (Form, Names),
        visitor: V,
        visit: impl FnOnce(V, &mut Self, usize) -> Result<V::Value, Misfit>,
    ) -> Result<V::Value, Misfit> {
        let node = self.node(typeid::of::<V>(), typeid::of::<V::Value>(), type_name::<V::Value>(), form, variants);
        let variant = self.push(node)?;
        let value = visit(visitor, self, variant)?;
        // An error skips this pop, so the stack shows where the error happened.
        self.pass.stack.pop();
        Ok(value)
    }

    fn node(&mut self, visitor: TypeId, id: TypeId, path: &'static str, form: Form, variants: Names) -> usize {
        *self.nodes_by_visitor.entry(visitor).or_insert_with(|| {
            let variants = variants.iter().map(|&name| Variant { name, ..Variant::default() }).collect();
            self.graph.nodes.push(Node { form, id, path, variants });
            self.graph.nodes.len() - 1
        })
    }

    fn push(&mut self, node: usize) -> Result<usize, Misfit> {
        self.record(Part::Node(node))?;
        let mut open = self.pass.stack.iter().map(|place| place.node).collect();
        let way = if self.pass.has_arrived { None } else { self.graph.way_to_unknown(node, &mut open) };
        let variant = way.unwrap_or(0);
        let chosen = self.graph.nodes[node].variants.get(variant).ok_or_else(|| Misfit::new("an enum is empty"))?;
        self.pass.has_arrived |= !chosen.is_known;
        let place = Place { node, variant, field: None, names: &[] };
        self.pass.stack.push(place);
        self.pass.entered.push(place);
        Ok(variant)
    }

    fn place(&mut self) -> &mut Place {
        self.pass.stack.last_mut().expect("a node has been entered")
    }

    fn next_field(&mut self) -> &mut Self {
        let place = self.place();
        place.field = Some(place.field.map_or(0, |field| field + 1));
        let place = *place;
        self.pass.named.extend((!place.names.is_empty()).then_some((place, Named::Field)));
        self
    }

    fn list<'de, V: Visitor<'de>>(
        &mut self,
        visitor: V,
        visit: impl FnOnce(V, Fields<'_>) -> Result<V::Value, Misfit>,
    ) -> Result<V::Value, Misfit> {
        self.enter((Form::List, EMPTY_OR_FULL), visitor, |visitor, tracer, count| {
            tracer.put(&(count as u32).to_le_bytes());
            let start = tracer.pass.bytes.len();
            let value = visit(visitor, Fields { tracer, left: count })?;
            // If items took no bytes, the reader could not check a list's count against the bytes that are left.
            let has_blank_item = count > 0 && tracer.pass.bytes.len() == start;
            if has_blank_item { Err(Misfit::new("the items of a list must hold something")) } else { Ok(value) }
        })
    }
}

const SINGLE: Names = &[""];
const EMPTY_OR_FULL: Names = &["", ""];

macro_rules! numbers {
    ($($method:ident => $visit:ident($type:ident) as $scalar:ident),*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
            let number = self.pass.sample as $type;
            self.scalar(Scalar::$scalar(8 * size_of::<$type>() as u8), &number.to_le_bytes())?;
            visitor.$visit(number)
        }
    )*};
}

impl<'de> Deserializer<'de> for &mut Tracer {
    type Error = Misfit;

    numbers!(deserialize_u8 => visit_u8(u8) as Unsigned, deserialize_i8 => visit_i8(i8) as Signed);
    numbers!(deserialize_u16 => visit_u16(u16) as Unsigned, deserialize_i16 => visit_i16(i16) as Signed);
    numbers!(deserialize_u32 => visit_u32(u32) as Unsigned, deserialize_i32 => visit_i32(i32) as Signed);
    numbers!(deserialize_u64 => visit_u64(u64) as Unsigned, deserialize_i64 => visit_i64(i64) as Signed);
    numbers!(deserialize_u128 => visit_u128(u128) as Unsigned, deserialize_i128 => visit_i128(i128) as Signed);
    numbers!(deserialize_f32 => visit_f32(f32) as Float, deserialize_f64 => visit_f64(f64) as Float);

    serde::forward_to_deserialize_any!(identifier ignored_any);

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Misfit> {
        Err(Misfit::new("its layout depends on its contents, as under serde's `untagged`, `tag` and `flatten`"))
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.scalar(Scalar::Bool, &[self.pass.sample])?;
        visitor.visit_bool(self.pass.sample == 1)
    }

    fn deserialize_char<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.scalar(Scalar::Char, &u32::from('a').to_le_bytes())?;
        visitor.visit_char('a')
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        let text = &"a"[..self.pass.sample.into()];
        self.scalar(Scalar::String, &[&[self.pass.sample, 0, 0, 0], text.as_bytes()].concat())?;
        visitor.visit_borrowed_str(text)
    }

    fn deserialize_string<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.deserialize_str(visitor)
    }

    /// The second sample has 16 bytes, as a UUID does.
    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        let count = 16 * self.pass.sample;
        let bytes = &[1; 16][..count.into()];
        self.scalar(Scalar::Bytes, &[&[count, 0, 0, 0], bytes].concat())?;
        visitor.visit_bytes(bytes)
    }

    fn deserialize_byte_buf<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.deserialize_bytes(visitor)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.enter((Form::Option, EMPTY_OR_FULL), visitor, |visitor, tracer, variant| {
            tracer.put(&[variant as u8]);
            if variant == 0 { visitor.visit_none() } else { visitor.visit_some(tracer.next_field()) }
        })
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.scalar(Scalar::Unit, &[])?;
        visitor.visit_unit()
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: &str, visitor: V) -> Result<V::Value, Misfit> {
        if name == "PhantomData" {
            return self.deserialize_unit(visitor);
        }
        self.enter((Form::Struct, SINGLE), visitor, |visitor, _, _| visitor.visit_unit())
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Misfit> {
        self.enter((Form::Struct, SINGLE), visitor, |visitor, tracer, _| {
            visitor.visit_newtype_struct(tracer.next_field())
        })
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        self.list(visitor, |visitor, items| visitor.visit_seq(items))
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Misfit> {
        // A struct with `flatten` comes here, and insists on its fields.
        let is_struct = format!("{}", &visitor as &dyn serde::de::Expected).starts_with("struct ");
        if is_struct { self.deserialize_any(visitor) } else { self.list(visitor, |it, pairs| it.visit_map(pairs)) }
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Misfit> {
        if typeid::of::<V::Value>() == TypeId::of::<Entity>() {
            self.scalar(Scalar::Entity, &[0; 8])?;
            return super::Reader::new(&[0; 8]).deserialize_tuple(len, visitor);
        }
        self.enter((Form::Tuple, SINGLE), visitor, |visitor, tracer, _| tracer.tuple_variant(len, visitor))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(self, _: &str, len: usize, visitor: V) -> Result<V::Value, Misfit> {
        self.enter((Form::Struct, SINGLE), visitor, |visitor, tracer, _| tracer.tuple_variant(len, visitor))
    }

    fn deserialize_struct<V: Visitor<'de>>(self, _: &str, names: Names, visitor: V) -> Result<V::Value, Misfit> {
        self.enter((Form::Struct, SINGLE), visitor, |visitor, tracer, _| tracer.struct_variant(names, visitor))
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, variants: Names, visitor: V) -> Result<V::Value, Misfit> {
        self.enter((Form::Enum, variants), visitor, |visitor, tracer, _| visitor.visit_enum(tracer))
    }
}

/// The fields of a variant, or the item of a list.
struct Fields<'a> {
    tracer: &'a mut Tracer,
    left: usize,
}

impl<'de> SeqAccess<'de> for Fields<'_> {
    type Error = Misfit;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Misfit> {
        let has_more = self.left > 0;
        self.left -= usize::from(has_more);
        has_more.then(|| self.next_value_seed(seed)).transpose()
    }
}

impl<'de> MapAccess<'de> for Fields<'_> {
    type Error = Misfit;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Misfit> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Misfit> {
        self.tracer.newtype_variant_seed(seed)
    }
}

impl<'de> EnumAccess<'de> for &mut Tracer {
    type Error = Misfit;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self), Misfit> {
        let place = *self.place();
        self.put(&(place.variant as u32).to_le_bytes());
        self.pass.named.push((place, Named::Variant));
        let variant: Result<_, Misfit> = seed.deserialize((place.variant as u32).into_deserializer());
        if variant.is_err() && place.variant > 0 {
            self.graph.nodes[place.node].variants.truncate(place.variant);
            self.pass.is_past_last_variant = true;
        }
        Ok((variant?, self))
    }
}

impl<'de> VariantAccess<'de> for &mut Tracer {
    type Error = Misfit;

    fn unit_variant(self) -> Outcome {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Misfit> {
        seed.deserialize(self.next_field())
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Misfit> {
        visitor.visit_seq(Fields { tracer: self, left: len })
    }

    fn struct_variant<V: Visitor<'de>>(self, names: Names, visitor: V) -> Result<V::Value, Misfit> {
        self.place().names = names;
        self.tuple_variant(names.len(), visitor)
    }
}
