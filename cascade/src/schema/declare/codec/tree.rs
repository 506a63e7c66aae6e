//! One value as a tree, with the names of its fields and variants. Both forms of a save hold values this way.

use std::{fmt, ptr};

/// A value or a part of one. A struct is a map from its fields' names, and a variant is its name, or a map from its
/// name to its contents. A newtype and a `Some` are what they wrap.
///
/// The parts are in an arena, which spares each value its allocations and drops.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Node<'a> {
    /// `None` or a unit, inside this many `Some`s.
    Null(u32),
    Bool(bool),
    Int(i128),
    /// An integer above `i128::MAX`.
    Huge(u128),
    /// A float is kept as its bits, so that a NaN equals itself.
    F32(u32),
    F64(u64),
    /// A float in JSON, which does not say how wide it is.
    Decimal(&'a str),
    Text(&'a str),
    Bytes(&'a [u8]),
    List(&'a [Node<'a>]),
    /// A map, which keeps the order of its entries and any repeated keys.
    Map(&'a [Entry<'a>]),
}

/// A key and its value.
pub(crate) type Entry<'a> = (Node<'a>, Node<'a>);

/// Tells a node from an equal one elsewhere in its tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(usize);

impl<'a> Node<'a> {
    pub(crate) fn id(&self) -> NodeId {
        NodeId(ptr::from_ref(self).addr())
    }

    pub(crate) fn unsigned(number: u128) -> Self {
        number.try_into().map_or(Self::Huge(number), Self::Int)
    }

    /// A boolean or a number, as JSON spells it.
    pub(crate) fn scalar(text: &'a str) -> Self {
        match text {
            "true" => Self::Bool(true),
            "false" => Self::Bool(false),
            // An integer would lose the sign.
            "-0" => Self::Decimal(text),
            _ => text.parse().map(Self::Int).or_else(|_| text.parse().map(Self::Huge)).unwrap_or(Self::Decimal(text)),
        }
    }

    /// Whether `loaded` has the same parts in the same order. A float may have another width.
    #[inline]
    pub(crate) fn is_same(&self, loaded: &Node<'_>) -> bool {
        match (self, loaded) {
            (Self::Int(saved), Node::Int(loaded)) => saved == loaded,
            (Self::F32(saved), Node::F32(loaded)) => saved == loaded,
            (Self::Text(saved), Node::Text(loaded)) => saved == loaded,
            _ => self.is_same_otherwise(loaded),
        }
    }

    /// The rest of `is_same`, split off so that comparing the commonest leaves needs no call.
    fn is_same_otherwise(&self, loaded: &Node<'_>) -> bool {
        match (self, loaded) {
            (Self::List(saved), Node::List(loaded)) => {
                saved.len() == loaded.len() && saved.iter().zip(*loaded).all(|(saved, loaded)| saved.is_same(loaded))
            }
            (Self::Map(saved), Node::Map(loaded)) => {
                saved.len() == loaded.len()
                    && saved.iter().zip(*loaded).all(|(a, b)| a.0.is_same(&b.0) && a.1.is_same(&b.1))
            }
            (Self::Decimal(text), &Node::F32(bits)) if is_printed_as(f32::from_bits(bits), text) => true,
            (Self::Int(_), _) => false,
            (_, Node::F32(_) | Node::F64(_)) => self.is_exactly(loaded),
            _ => self == loaded,
        }
    }

    /// Whether both nodes are the same number, and an `f64` can hold that number.
    pub(crate) fn is_exactly(&self, loaded: &Node<'_>) -> bool {
        let floats = self.exact_float().zip(loaded.exact_float());
        floats.is_some_and(|(a, b)| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()))
    }

    fn exact_float(&self) -> Option<f64> {
        match *self {
            // The cast back saturates, so `i128::MAX` would wrongly pass as exact.
            Self::Int(number) => Some(number as f64).filter(|&float| float as i128 == number && number != i128::MAX),
            Self::F32(bits) => Some(f32::from_bits(bits).into()),
            Self::F64(bits) => Some(f64::from_bits(bits)),
            Self::Decimal(text) => text.parse().ok().filter(|float: &f64| float.is_finite()),
            _ => None,
        }
    }
}

/// Whether JSON writes `float` as the number in `text`.
fn is_printed_as(float: f32, text: &str) -> bool {
    let mut buffer = arrayvec::ArrayVec::<u8, 32>::new();
    serde_json::to_writer(&mut buffer, &float).is_ok()
        && (buffer[..] == *text.as_bytes()
            || serde_json::from_slice(&buffer).is_ok_and(|printed: f64| text.parse() == Ok(printed)))
}

/// The text is for error messages, so it leaves out what a list or a map holds.
impl fmt::Display for Node<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null(_) => f.write_str("nothing"),
            Self::Bool(value) => value.fmt(f),
            Self::Int(value) => value.fmt(f),
            Self::Huge(value) => value.fmt(f),
            Self::F32(bits) => write!(f, "{:?}", f32::from_bits(*bits)),
            Self::F64(bits) => write!(f, "{:?}", f64::from_bits(*bits)),
            Self::Decimal(text) => f.write_str(text),
            Self::Text(text) => write!(f, "{text:?}"),
            Self::Bytes(_) => f.write_str("bytes"),
            Self::List(_) => f.write_str("a list"),
            Self::Map(_) => f.write_str("a map"),
        }
    }
}

/// Why a value and a type do not fit. It is boxed, to keep results small.
#[derive(Debug)]
pub struct Misfit(Box<(String, Option<NodeId>)>);

impl Misfit {
    #[cold]
    pub(crate) fn new(reason: impl fmt::Display) -> Self {
        Self(Box::new((reason.to_string(), None)))
    }

    /// The error that `saved` would load as a different value.
    pub(crate) fn changed(saved: &Node<'_>, loaded: &Node<'_>) -> Self {
        Self::new(format_args!("{saved} would load as {loaded}")).at(saved)
    }

    /// Blames `node`, unless a part of it is blamed already.
    #[cold]
    pub(crate) fn at(mut self, node: &Node<'_>) -> Self {
        self.0.1.get_or_insert(node.id());
        self
    }

    pub(crate) fn reason(&self) -> &str {
        &self.0.0
    }

    pub(crate) fn node(&self) -> Option<NodeId> {
        self.0.1
    }
}

impl fmt::Display for Misfit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.reason())
    }
}

impl std::error::Error for Misfit {}

impl serde::ser::Error for Misfit {
    fn custom<T: fmt::Display>(reason: T) -> Self {
        Self::new(reason)
    }
}

impl serde::de::Error for Misfit {
    fn custom<T: fmt::Display>(reason: T) -> Self {
        Self::new(reason)
    }
}
