//! The exported types, in the terms that C and C# have in common.

use std::hash::Hasher;

use hashbrown::{HashMap, HashSet};

use super::{Export, ExportError, export::Exported, protocol};
use crate::{
    ValueHasher,
    schema::{
        Kind,
        codec::flat::{Form, Graph, Node, Part, Scalar, Tracer},
    },
};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Type {
    Bool,
    /// A number of at most 64 bits, given by the letter and the width in its Rust name, as in `u32`.
    Number(char, u8),
    String,
    Entity,
    /// An index into [`Layout::definitions`].
    Defined(usize),
    Option(Box<Type>),
    List(Box<Type>),
    Array(Box<Type>, usize),
    /// A tuple of two or more types.
    Tuple(Vec<Type>),
}

/// A struct, which has one variant, or an enum.
pub(super) struct Definition {
    /// Its path in Rust.
    pub path: &'static str,
    /// Its role and its number, if it is one of the schema's types.
    pub role: Option<(Role, usize)>,
    pub is_enum: bool,
    pub variants: Vec<Variant>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Role {
    Fact,
    Output,
    Event,
}

#[derive(Debug)]
pub(super) struct Variant {
    pub name: &'static str,
    pub fields: Vec<Field>,
}

#[derive(Debug)]
pub(super) struct Field {
    /// An unnamed field is called `value` if it is alone, and otherwise `item1` and so on.
    pub name: String,
    pub of: Type,
}

pub(super) struct Layout {
    pub definitions: Vec<Definition>,
    /// The type of the argument for creating a simulation, unless that is `()`.
    pub setup: Option<Type>,
    /// How many types the schema has, exported or not.
    pub numbers: usize,
    /// A hash of the schema, the protocol, and every exported field's name and type.
    pub fingerprint: u64,
}

impl Layout {
    pub fn of(export: &Export, types: &[Option<Exported>]) -> Result<Self, ExportError> {
        let (mut tracer, mut roots) = (Tracer::default(), Vec::new());
        for (number, exported) in types.iter().enumerate().filter_map(|(number, it)| Some((number, (*it)?))) {
            let refuse = |reason| ExportError::Unsupported { name: Some(exported.info.name.to_string()), reason };
            roots.push((number, exported, tracer.trace(exported.flat.trace).map_err(refuse)?));
        }
        let setup = tracer.trace(export.setup).map_err(|reason| ExportError::Unsupported { name: None, reason })?;

        let mut lowering = Lowering { graph: &tracer.graph, definitions: Vec::new(), places: HashMap::new() };
        roots.into_iter().for_each(|(number, exported, part)| lowering.root(number, exported, part));
        let setup = (setup != UNIT).then(|| lowering.lower(setup));

        let mut hasher = ValueHasher::new();
        // Paths are not hashed, since another compiler may print them differently.
        let shapes = Vec::from_iter(lowering.definitions.iter().map(|it| (it.role, it.is_enum, &it.variants)));
        hasher
            .write_bytes(format!("{:?}", (protocol::VERSION, export.schema.fingerprint(), shapes, &setup)).as_bytes());
        Ok(Self { definitions: lowering.definitions, setup, numbers: types.len(), fingerprint: hasher.finish() })
    }

    /// Every type that the bindings must define, each after the types that it holds outside of a list.
    pub fn compound_types(&self) -> Vec<Type> {
        let mut waiting =
            Vec::from_iter((0..self.definitions.len()).map(Type::Defined).chain(self.setup.clone()).rev());
        let (mut seen, mut ordered) = (HashSet::new(), Vec::new());
        while let Some(next) = waiting.pop() {
            self.add_in_order(&next, &mut seen, &mut waiting, &mut ordered);
        }
        ordered
    }

    fn add_in_order(&self, of: &Type, seen: &mut HashSet<Type>, waiting: &mut Vec<Type>, ordered: &mut Vec<Type>) {
        if !seen.insert(of.clone()) {
            return;
        }
        let embedded = match of {
            Type::Bool | Type::Number(..) | Type::String | Type::Entity => return,
            Type::Defined(place) => self.definitions[*place].fields().map(|field| &field.of).collect(),
            Type::Option(inner) | Type::Array(inner, _) => vec![&**inner],
            Type::Tuple(parts) => parts.iter().collect(),
            Type::List(item) => {
                waiting.push((**item).clone());
                Vec::new()
            }
        };
        embedded.into_iter().for_each(|inner| self.add_in_order(inner, seen, waiting, ordered));
        ordered.push(of.clone());
    }
}

impl Definition {
    fn of_struct(path: &'static str, fields: Vec<Field>) -> Self {
        Self { path, role: None, is_enum: false, variants: vec![Variant { name: "", fields }] }
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.variants.iter().flat_map(|variant| &variant.fields)
    }

    pub fn is_bare_enum(&self) -> bool {
        self.is_enum && self.fields().next().is_none()
    }
}

const UNIT: Part = Part::Scalar(Scalar::Unit);

/// Turns what the tracer found into definitions.
struct Lowering<'a> {
    graph: &'a Graph,
    definitions: Vec<Definition>,
    places: HashMap<Part, usize>,
}

impl Lowering<'_> {
    fn root(&mut self, number: usize, Exported { info, flat }: Exported, part: Part) {
        let is_itself = matches!(part, Part::Node(node) if self.graph.nodes[node].id == info.shape.id());
        let place = match self.lower(part) {
            Type::Defined(place) if is_itself => place,
            // Under `transparent` or `from`, serde reads another type in its place.
            of => {
                self.definitions.push(Definition::of_struct((flat.path)(), vec![Field { name: "value".into(), of }]));
                self.definitions.len() - 1
            }
        };
        let role = match info.kind {
            Kind::Output(_) => Role::Output,
            Kind::Event => Role::Event,
            _ => Role::Fact,
        };
        self.definitions[place].role = Some((role, number));
    }

    fn lower(&mut self, part: Part) -> Type {
        let node = match part {
            Part::Scalar(scalar) => return self.scalar(scalar),
            Part::Node(node) => &self.graph.nodes[node],
        };
        if matches!(node.form, Form::Struct | Form::Enum) {
            return self.define(part, node.path, |lowering| lowering.definition(node));
        }
        let fields = node.variants.iter().flat_map(|variant| &variant.fields);
        let mut parts = Vec::from_iter(fields.map(|field| self.lower(field.part)));
        let contents = match parts.len() {
            0 => self.lower(UNIT),
            length if node.form == Form::Tuple && node.path.starts_with('[') => {
                Type::Array(parts.remove(0).into(), length)
            }
            1 => parts.remove(0),
            _ => Type::Tuple(parts),
        };
        match node.form {
            Form::Option => Type::Option(contents.into()),
            Form::List => Type::List(contents.into()),
            _ => contents,
        }
    }

    fn scalar(&mut self, scalar: Scalar) -> Type {
        let mut halves = |path, high| {
            let fields = [("low", 'u'), ("high", high)];
            let fields = fields.map(|(name, letter)| Field { name: name.into(), of: Type::Number(letter, 64) });
            self.define(Part::Scalar(scalar), path, |_| Definition::of_struct(path, fields.into()))
        };
        match scalar {
            Scalar::Bool => Type::Bool,
            Scalar::Unsigned(128) => halves("U128", 'u'),
            Scalar::Signed(128) => halves("I128", 'i'),
            Scalar::Unsigned(bits) => Type::Number('u', bits),
            Scalar::Signed(bits) => Type::Number('i', bits),
            Scalar::Float(bits) => Type::Number('f', bits),
            Scalar::Char => Type::Number('u', 32),
            Scalar::String => Type::String,
            Scalar::Bytes => Type::List(Type::Number('u', 8).into()),
            Scalar::Entity => Type::Entity,
            Scalar::Unit => self.define(UNIT, "Unit", |_| Definition::of_struct("Unit", Vec::new())),
        }
    }

    /// Gives the definition its place before `make` runs, since it may hold a list of itself.
    fn define(&mut self, part: Part, path: &'static str, make: impl FnOnce(&mut Self) -> Definition) -> Type {
        let next = self.definitions.len();
        let place = *self.places.entry(part).or_insert(next);
        if place == next {
            self.definitions.push(Definition::of_struct(path, Vec::new()));
            self.definitions[place] = make(self);
        }
        Type::Defined(place)
    }

    fn definition(&mut self, node: &Node) -> Definition {
        let mut variants = Vec::new();
        for variant in &node.variants {
            let kept = Vec::from_iter((1..).zip(&variant.fields).filter(|(_, field)| field.part != UNIT));
            let fields = kept.iter().map(|&(position, field)| {
                let name = match (field.name, kept.len()) {
                    ("", 1) => "value".into(),
                    ("", _) => format!("item{position}"),
                    (name, _) => name.into(),
                };
                Field { name, of: self.lower(field.part) }
            });
            variants.push(Variant { name: variant.name, fields: fields.collect() });
        }
        Definition { path: node.path, role: None, is_enum: node.form == Form::Enum, variants }
    }
}
