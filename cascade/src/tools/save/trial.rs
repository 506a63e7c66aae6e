//! Learns what a type does with a part of a tree, by reading a copy in which that part differs.
//!
//! There is no other way to tell under `tag`, `untagged` and `flatten`, where serde reads from its own buffered copy.

use std::cell::RefCell;

use bumpalo::Bump;

use crate::schema::codec::{Entry, Misfit, Node, NodeId, Notes, Outcome, Reader};

/// Each trial reads the whole value, so an error is traced only through lists and maps this small.
const MAX_SUSPECTS: usize = 256;

/// A replacement value that few types accept.
const BYTES: Node<'static> = Node::Bytes(&[0xff]);

/// A saved value, and the type that is to read it.
#[derive(Clone, Copy)]
pub(super) struct Trial<'a> {
    pub tree: &'a Node<'a>,
    pub is_text: bool,
    /// Reads a value of the type, and drops it.
    pub read: &'a dyn Fn(Reader<'_>) -> Outcome,
}

impl<'a> Trial<'a> {
    pub fn read_strictly(self) -> Result<Notes, Misfit> {
        let notes = RefCell::default();
        (self.read)(Reader::new(self.tree, self.is_text, Some(&notes)))?;
        Ok(notes.into_inner())
    }

    fn read_with(self, part: &Node<'_>, replacement: &Node<'_>) -> Outcome {
        (self.read)(Reader::new(&replaced(self.tree, part.id(), replacement, &Bump::new()), self.is_text, None))
    }

    /// Whether the type takes anything at all in place of `part`.
    pub fn ignores(self, part: &Node<'_>) -> bool {
        [BYTES, Node::Bool(true)].iter().all(|other| self.read_with(part, other).is_ok())
    }

    /// Whether the type takes only certain texts in place of `text`, as an enum does.
    pub fn checks_text(self, text: &Node<'_>) -> bool {
        self.read_with(text, &Node::Text("\0")).is_err()
    }

    /// Whether the type says what it expects in place of `part`. An `untagged` enum only says that no variant fits.
    pub fn expects_one_type(self, part: &Node<'_>) -> bool {
        self.read_with(part, &BYTES).is_err_and(|misfit| misfit.reason().starts_with("invalid type"))
    }

    /// Whether `map` has the field of `entry` already. A struct refuses a field that it gets twice.
    pub fn has_field(self, map: &Node<'a>, entry: &Entry<'a>) -> bool {
        let Node::Map(entries) = map else { return false };
        self.read_with(map, &Node::Map(&[entries, &[*entry][..]].concat())).is_err()
    }

    /// The misfit's reason, with the path of the field at fault.
    pub fn explain(self, misfit: &Misfit) -> String {
        let (mut path, mut node) = misfit.node().and_then(|id| find(self.tree, id)).unwrap_or(("".into(), self.tree));
        while let Some((step, part)) = self.culprit(node, misfit.reason()) {
            (path, node) = (path + &step, part);
        }
        with_path(&path, misfit)
    }

    /// The part of `node` at fault. Reading stops there, so it is the last part on which the error depends.
    fn culprit(self, node: &'a Node<'a>, reason: &str) -> Option<(String, &'a Node<'a>)> {
        let is_about_one_part = ["invalid type", "invalid value", "unknown variant"].map(|it| reason.starts_with(it));
        let suspects =
            Some(parts(node)).filter(|parts| is_about_one_part.contains(&true) && parts.len() <= MAX_SUSPECTS)?;
        suspects.into_iter().rev().find(|(_, part)| {
            // A tag is read first, wherever it stands. An error about a text quotes it.
            let may_be_tag = matches!(part, Node::Text(text) if !reason.contains(text));
            !may_be_tag && self.read_with(part, &BYTES).is_err_and(|other| other.reason() != reason)
        })
    }
}

/// Like [`Trial::explain`], but it makes no trials, since an untrusted value could make those very costly.
#[cfg(feature = "remote")]
pub(crate) fn locate<'a>(tree: &'a Node<'a>, misfit: &Misfit) -> String {
    with_path(&misfit.node().and_then(|id| find(tree, id)).map_or_else(String::new, |(path, _)| path), misfit)
}

fn with_path(path: &str, misfit: &Misfit) -> String {
    match path.trim_start_matches('.') {
        "" => misfit.to_string(),
        path => format!("in `{path}`: {misfit}"),
    }
}

fn replaced<'a>(node: &Node<'a>, part: NodeId, replacement: &Node<'a>, arena: &'a Bump) -> Node<'a> {
    let copy = |node: &Node<'a>| replaced(node, part, replacement, arena);
    match node {
        _ if node.id() == part => *replacement,
        Node::List(items) => Node::List(arena.alloc_slice_fill_iter(items.iter().map(copy))),
        Node::Map(entries) => {
            Node::Map(arena.alloc_slice_fill_iter(entries.iter().map(|(key, value)| (copy(key), copy(value)))))
        }
        leaf => *leaf,
    }
}

/// A node's items or values, each with its step in a path.
fn parts<'a>(node: &'a Node<'a>) -> Vec<(String, &'a Node<'a>)> {
    let step = |key: &Node<'_>| match key {
        Node::Text(name) => format!(".{name}"),
        key => format!("[{key}]"),
    };
    match node {
        Node::List(items) => items.iter().enumerate().map(|(index, item)| (format!("[{index}]"), item)).collect(),
        Node::Map(entries) => entries.iter().map(|(key, value)| (step(key), value)).collect(),
        _ => Vec::new(),
    }
}

/// Finds a node, and its path. A key has the path of its map.
fn find<'a>(node: &'a Node<'a>, id: NodeId) -> Option<(String, &'a Node<'a>)> {
    if node.id() == id {
        return Some((String::new(), node));
    }
    let keys = if let Node::Map(entries) = node { *entries } else { &[] };
    let mut inside = parts(node).into_iter().chain(keys.iter().map(|(key, _)| (String::new(), key)));
    inside.find_map(|(step, part)| find(part, id).map(|(path, found)| (step + &path, found)))
}
