//! The layouts of types, as the tracer has learned them.

use std::any::TypeId;

use hashbrown::HashSet;

/// A value without parts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Scalar {
    Bool,
    /// Each kind of number holds its width in bits.
    Unsigned(u8),
    Signed(u8),
    Float(u8),
    Char,
    String,
    Bytes,
    Entity,
    Unit,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Scalar(Scalar),
    /// An index into [`Graph::nodes`].
    Node(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    /// A struct. It has one variant.
    Struct,
    /// A tuple or an array. It has one variant.
    Tuple,
    Enum,
    /// Its variants are `None` and `Some`.
    Option,
    /// Its variants are the empty list and a list of one item. A map's item has two fields.
    List,
}

/// A type with parts.
pub(crate) struct Node {
    pub form: Form,
    pub id: TypeId,
    /// The type's name with its path and arguments, as [`std::any::type_name`] gives it.
    pub path: &'static str,
    pub variants: Vec<Variant>,
}

#[derive(Clone, Default)]
pub(crate) struct Variant {
    /// Empty except in an enum.
    pub name: &'static str,
    pub fields: Vec<Field>,
    /// Whether a value of this variant has been read and written back.
    pub(super) is_known: bool,
}

#[derive(Clone, Copy)]
pub(crate) struct Field {
    /// Empty if the field has only a position.
    pub name: &'static str,
    pub part: Part,
}

#[derive(Default)]
pub(crate) struct Graph {
    pub nodes: Vec<Node>,
}

impl Variant {
    fn nodes(&self) -> impl Iterator<Item = usize> {
        self.fields.iter().filter_map(|field| if let Part::Node(node) = field.part { Some(node) } else { None })
    }
}

impl Graph {
    /// The first variant of `node` that is unknown, or that contains an unknown variant. Skips the nodes in `visited`.
    pub(super) fn way_to_unknown(&self, node: usize, visited: &mut HashSet<usize>) -> Option<usize> {
        if !visited.insert(node) {
            return None;
        }
        self.nodes[node].variants.iter().position(|variant| {
            !variant.is_known || variant.nodes().any(|inner| self.way_to_unknown(inner, visited).is_some())
        })
    }

    /// Whether `outer` is `inner`, or contains an `inner` outside of any list.
    pub(super) fn embeds(&self, outer: usize, inner: usize) -> bool {
        let Node { form, variants, .. } = &self.nodes[outer];
        *form != Form::List
            && (outer == inner || variants.iter().flat_map(Variant::nodes).any(|node| self.embeds(node, inner)))
    }
}
