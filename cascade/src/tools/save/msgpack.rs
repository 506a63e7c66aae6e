//! A tree as MessagePack. Parsing gives back exactly the tree that was written.
//!
//! Three extension types hold what MessagePack lacks. Each is a big-endian number.

use bumpalo::Bump;
use rmp::{
    Marker,
    encode::{self, ByteBuf},
};

use super::encoded::{MAX_DEPTH, TOO_DEEP, refuse_rest};
use crate::schema::codec::{Entry, Node};

/// A `u32`: how many `Some`s are around a `None` or a unit.
const SOMES: i8 = 1;
const I128: i8 = 2;
const U128: i8 = 3;

const TOO_SHORT: &str = "its bytes end too early";

type Result<T, E = &'static str> = std::result::Result<T, E>;

pub(super) fn write(tree: &Node<'_>) -> Result<Vec<u8>> {
    // Enough for most values, so that the buffer seldom grows.
    let mut bytes = ByteBuf::with_capacity(56);
    pack(tree, &mut bytes, 0).map(|()| bytes.into_vec())
}

/// Writing to a `ByteBuf` cannot fail, so rmp's results are dropped.
#[inline(always)]
fn pack(node: &Node<'_>, to: &mut ByteBuf, depth: usize) -> Result<()> {
    match *node {
        Node::Null(0) => _ = encode::write_nil(to),
        Node::Null(somes) => pack_extension(SOMES, &somes.to_be_bytes(), to),
        Node::Bool(value) => _ = encode::write_bool(to, value),
        Node::Int(number) => match (u64::try_from(number), i64::try_from(number)) {
            (Ok(number), _) => _ = encode::write_uint(to, number),
            (_, Ok(number)) => _ = encode::write_sint(to, number),
            _ => pack_extension(I128, &number.to_be_bytes(), to),
        },
        Node::Huge(number) => pack_extension(U128, &number.to_be_bytes(), to),
        Node::F32(bits) => _ = encode::write_f32(to, f32::from_bits(bits)),
        Node::F64(bits) => _ = encode::write_f64(to, f64::from_bits(bits)),
        Node::Decimal(_) => unreachable!("only a parsed tree has digits"),
        Node::Text(text) => _ = length(text.len()).map(|_| encode::write_str(to, text))?,
        Node::Bytes(bytes) => _ = length(bytes.len()).map(|_| encode::write_bin(to, bytes))?,
        Node::List(items) => pack_list(items, to, deeper(depth)?)?,
        Node::Map(entries) => pack_map(entries, to, deeper(depth)?)?,
    }
    Ok(())
}

fn pack_list(items: &[Node<'_>], to: &mut ByteBuf, depth: usize) -> Result<()> {
    _ = encode::write_array_len(to, length(items.len())?);
    items.iter().try_for_each(|item| pack(item, to, depth))
}

fn pack_map(entries: &[Entry<'_>], to: &mut ByteBuf, depth: usize) -> Result<()> {
    _ = encode::write_map_len(to, length(entries.len())?);
    entries.iter().try_for_each(|(key, value)| pack(key, to, depth).and_then(|()| pack(value, to, depth)))
}

fn pack_extension(kind: i8, bytes: &[u8], to: &mut ByteBuf) {
    _ = encode::write_ext_meta(to, bytes.len() as u32, kind);
    to.as_mut_vec().extend(bytes);
}

fn length(len: usize) -> Result<u32> {
    len.try_into().map_err(|_| "a part of it has 2^32 items or more")
}

fn deeper(depth: usize) -> Result<usize> {
    if depth == MAX_DEPTH { Err(TOO_DEEP) } else { Ok(depth + 1) }
}

/// Parses a tree. `depth` is the nesting depth at which its root counts as being.
pub(super) fn parse<'a>(bytes: &'a [u8], arena: &'a Bump, depth: usize) -> Result<Node<'a>, String> {
    let (mut parser, mut tree) = (Parser { rest: bytes, arena, parts_left: bytes.len() }, Node::Null(0));
    parser.fill(&mut tree, depth)?;
    refuse_rest(parser.rest).map(|()| tree)
}

/// Writes each node in place. rmp-serde would return each node through several calls, at twice the cost.
struct Parser<'a> {
    rest: &'a [u8],
    arena: &'a Bump,
    /// How many more parts the input can hold. Each takes a byte or more, so lengths that add up to more are false.
    parts_left: usize,
}

impl<'a> Parser<'a> {
    #[inline(always)]
    fn fill(&mut self, node: &mut Node<'a>, depth: usize) -> Result<()> {
        match Marker::from_u8(u8::from_be_bytes(self.take()?)) {
            Marker::Null => *node = Node::Null(0),
            Marker::False => *node = Node::Bool(false),
            Marker::True => *node = Node::Bool(true),
            Marker::FixPos(number) => *node = Node::Int(number.into()),
            Marker::FixNeg(number) => *node = Node::Int(number.into()),
            Marker::U8 => *node = Node::Int(u8::from_be_bytes(self.take()?).into()),
            Marker::U16 => *node = Node::Int(u16::from_be_bytes(self.take()?).into()),
            Marker::U32 => *node = Node::Int(u32::from_be_bytes(self.take()?).into()),
            Marker::U64 => *node = Node::Int(u64::from_be_bytes(self.take()?).into()),
            Marker::I8 => *node = Node::Int(i8::from_be_bytes(self.take()?).into()),
            Marker::I16 => *node = Node::Int(i16::from_be_bytes(self.take()?).into()),
            Marker::I32 => *node = Node::Int(i32::from_be_bytes(self.take()?).into()),
            Marker::I64 => *node = Node::Int(i64::from_be_bytes(self.take()?).into()),
            Marker::F32 => *node = Node::F32(u32::from_be_bytes(self.take()?)),
            Marker::F64 => *node = Node::F64(u64::from_be_bytes(self.take()?)),
            marker @ (Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32) => {
                *node = Node::Text(str::from_utf8(self.contents(marker)?).map_err(|_| "a text in it is not UTF-8")?);
            }
            marker @ (Marker::Bin8 | Marker::Bin16 | Marker::Bin32) => *node = Node::Bytes(self.contents(marker)?),
            marker @ (Marker::FixArray(_) | Marker::Array16 | Marker::Array32) => {
                *node = Node::List(self.list(marker, deeper(depth)?)?);
            }
            marker @ (Marker::FixMap(_) | Marker::Map16 | Marker::Map32) => {
                *node = Node::Map(self.map(marker, deeper(depth)?)?);
            }
            marker => *node = self.extension(marker)?,
        }
        Ok(())
    }

    fn list(&mut self, marker: Marker, depth: usize) -> Result<&'a [Node<'a>]> {
        let items = self.arena.alloc_slice_fill_with(self.count_parts(marker)?, |_| Node::Null(0));
        for item in &mut *items {
            self.fill(item, depth)?;
        }
        Ok(items)
    }

    fn map(&mut self, marker: Marker, depth: usize) -> Result<&'a [Entry<'a>]> {
        let entries = self.arena.alloc_slice_fill_with(self.count_parts(marker)?, |_| (Node::Null(0), Node::Null(0)));
        for (key, value) in &mut *entries {
            self.fill(key, depth)?;
            self.fill(value, depth)?;
        }
        Ok(entries)
    }

    fn extension(&mut self, marker: Marker) -> Result<Node<'a>> {
        match (marker, i8::from_be_bytes(self.take()?)) {
            (Marker::FixExt4, SOMES) => Ok(Node::Null(u32::from_be_bytes(self.take()?))),
            (Marker::FixExt16, I128) => Ok(Node::Int(i128::from_be_bytes(self.take()?))),
            (Marker::FixExt16, U128) => Ok(Node::unsigned(u128::from_be_bytes(self.take()?))),
            _ => Err("it has an unknown extension type"),
        }
    }

    #[inline]
    fn count_parts(&mut self, marker: Marker) -> Result<usize> {
        let count = self.length(marker)?;
        self.parts_left = self.parts_left.checked_sub(count).ok_or(TOO_SHORT)?;
        Ok(count)
    }

    #[inline]
    fn contents(&mut self, marker: Marker) -> Result<&'a [u8]> {
        let length = self.length(marker)?;
        self.rest.split_off(..length).ok_or(TOO_SHORT)
    }

    #[inline(always)]
    fn length(&mut self, marker: Marker) -> Result<usize> {
        Ok(match marker {
            Marker::FixStr(length) | Marker::FixArray(length) | Marker::FixMap(length) => length.into(),
            Marker::Str8 | Marker::Bin8 => u8::from_be_bytes(self.take()?).into(),
            Marker::Str16 | Marker::Bin16 | Marker::Array16 | Marker::Map16 => u16::from_be_bytes(self.take()?).into(),
            _ => u32::from_be_bytes(self.take()?) as usize,
        })
    }

    #[inline(always)]
    fn take<const N: usize>(&mut self) -> Result<[u8; N]> {
        let (taken, rest) = self.rest.split_first_chunk().ok_or(TOO_SHORT)?;
        self.rest = rest;
        Ok(*taken)
    }
}
