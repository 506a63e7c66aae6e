//! The rule for changed types: a value loads as what it was, or not at all.
//!
//! Serde silently drops unknown fields, rounds numbers and merges keys. So a loaded value is written again, and must
//! contain all that the saved value did. It may contain more, in another order, and a saved name may be an alias of the
//! new name.

use std::{cell::RefCell, collections::VecDeque};

use hashbrown::{HashMap, HashSet};

use super::trial::Trial;
use crate::schema::codec::{Entry, Misfit, Node, NodeId, Notes, Outcome};

/// Checks that nothing of the trial's tree is missing from `loaded`.
pub(super) fn check_loaded<'a>(trial: Trial<'a>, loaded: &'a Node<'a>) -> Outcome {
    if trial.tree.is_same(loaded) {
        return Ok(());
    }
    for_each_map(trial.tree, &mut refuse_repeated_keys)?;
    Comparison { notes: trial.read_strictly()?, trial, checked_texts: RefCell::default() }.compare(trial.tree, loaded)
}

/// Checks that the type reads all of the trial's tree. This is for a migration's old type, which need not implement
/// `Serialize`.
pub(super) fn check_read(trial: Trial<'_>) -> Outcome {
    for_each_map(trial.tree, &mut refuse_repeated_keys)?;
    let Notes { fields, untyped, .. } = trial.read_strictly()?;
    let is_unseen = |(key, value): &&Entry<'_>| {
        untyped.contains(&value.id()) && untyped.contains(&key.id()) && !fields.contains(&key.id())
    };
    for_each_map(trial.tree, &mut |entries| {
        let ignored = entries.iter().filter(is_unseen).find(|(_, value)| trial.ignores(value));
        ignored.map_or(Ok(()), |(_, value)| Err(Misfit::new("unknown field").at(value)))
    })
}

/// Calls `check` on each map in the tree, outer maps first.
fn for_each_map<'a>(node: &'a Node<'a>, check: &mut impl FnMut(&'a [Entry<'a>]) -> Outcome) -> Outcome {
    match node {
        Node::List(items) => items.iter().try_for_each(|item| for_each_map(item, check)),
        Node::Map(entries) => {
            check(entries)?;
            entries.iter().flat_map(|(key, value)| [key, value]).try_for_each(|part| for_each_map(part, check))
        }
        _ => Ok(()),
    }
}

fn refuse_repeated_keys(entries: &[Entry<'_>]) -> Outcome {
    let mut seen = HashSet::with_capacity(entries.len());
    let repeated = entries.iter().find(|(key, _)| !seen.insert(key));
    repeated.map_or(Ok(()), |(_, value)| Err(Misfit::new("the key is there twice").at(value)))
}

struct Comparison<'a> {
    trial: Trial<'a>,
    notes: Notes,
    /// Caches the results of trials, since a text may be compared with many others.
    checked_texts: RefCell<HashMap<NodeId, bool>>,
}

impl<'a> Comparison<'a> {
    fn compare(&self, saved: &'a Node<'a>, loaded: &'a Node<'a>) -> Outcome {
        match (saved, loaded) {
            _ if saved.is_same(loaded) => Ok(()),
            (Node::List(items), Node::List(loaded)) => self.compare_lists(saved, items, loaded),
            (Node::Map(entries), Node::Map(loaded)) => self.compare_maps(saved, entries, loaded),
            (Node::Text(_), Node::Text(_)) if self.is_other_spelling(saved) => Ok(()),
            (Node::Int(_), Node::F32(_) | Node::F64(_))
                if saved.is_exactly(loaded) && !self.may_pick_variant(saved) =>
            {
                Ok(())
            }
            _ => Err(Misfit::changed(saved, loaded)),
        }
    }

    /// Whether `part` is under `untagged`, where an integer that loads as a float may be in another variant.
    fn may_pick_variant(&self, part: &Node<'_>) -> bool {
        self.notes.untyped.contains(&part.id()) && !self.trial.expects_one_type(part)
    }

    /// Whether the type recognised the text, as it does an alias, as opposed to accepting any text there.
    fn is_other_spelling(&self, text: &Node<'_>) -> bool {
        self.notes.variants.contains(&text.id())
            || *self.checked_texts.borrow_mut().entry(text.id()).or_insert_with(|| self.trial.checks_text(text))
    }

    /// Matches each saved item with a loaded item of its own. A set may have changed their order.
    fn compare_lists(&self, list: &Node<'_>, saved: &'a [Node<'a>], loaded: &'a [Node<'a>]) -> Outcome {
        if loaded.len() < saved.len() {
            return Err(Misfit::new(format_args!("{} items would load as {}", saved.len(), loaded.len())).at(list));
        }
        let changed = saved.iter().zip(loaded).filter(|(saved, loaded)| !saved.is_same(loaded));
        let (saved, mut loaded): (Vec<_>, VecDeque<_>) = changed.collect();
        let saved = take_equal(saved, &mut loaded, |&item| item, |_, _| Ok(()))?;
        for item in saved {
            let Some(partner) = loaded.iter().position(|other| self.compare(item, other).is_ok()) else {
                return self.compare(item, loaded[0]);
            };
            loaded.remove(partner);
        }
        Ok(())
    }

    fn compare_maps(&self, map: &'a Node<'a>, saved: &'a [Entry<'a>], loaded: &'a [Entry<'a>]) -> Outcome {
        let mut loaded = VecDeque::from_iter(loaded);
        let saved = take_equal(saved.iter().collect(), &mut loaded, |it| &it.0, |a, b| self.compare(&a.1, &b.1))?;
        for entry in saved {
            let partner = if self.is_field(map, entry) {
                self.find_field(map, entry, &loaded)?
            } else {
                Some(self.find_key(entry, &loaded)?)
            };
            partner.map(|partner| loaded.remove(partner));
        }
        Ok(())
    }

    fn is_field(&self, map: &Node<'a>, entry: &Entry<'a>) -> bool {
        let Notes { fields, variants, .. } = &self.notes;
        let key = entry.0.id();
        fields.contains(&key)
            || (matches!(entry.0, Node::Text(_)) && !variants.contains(&key) && self.trial.has_field(map, entry))
    }

    /// Finds a field that the type has read and then written under another name. `None` if the type has not written it
    /// at all, which is allowed.
    fn find_field(
        &self,
        map: &Node<'a>,
        (_, value): &'a Entry<'a>,
        loaded: &VecDeque<&'a Entry<'a>>,
    ) -> Result<Option<usize>, Misfit> {
        let partner = loaded.iter().position(|(_, other)| self.compare(value, other).is_ok());
        if partner.is_none() && *value != Node::Null(0) {
            let renamed = loaded.iter().find(|other| self.trial.has_field(map, other));
            renamed.map_or(Ok(()), |(_, other)| self.compare(value, other))?;
        }
        Ok(partner)
    }

    /// Finds the entry of a map or an enum whose key has changed along with its type.
    fn find_key(&self, (key, value): &'a Entry<'a>, loaded: &VecDeque<&'a Entry<'a>>) -> Result<usize, Misfit> {
        let mut first_misfit = None;
        for (position, other) in loaded.iter().enumerate().filter(|(_, other)| self.compare(key, &other.0).is_ok()) {
            match self.compare(value, &other.1) {
                Ok(()) => return Ok(position),
                Err(misfit) => _ = first_misfit.get_or_insert(misfit),
            }
        }
        let reason = || if self.trial.ignores(value) { "unknown field" } else { "the key would not load as itself" };
        Err(first_misfit.unwrap_or_else(|| Misfit::new(reason()).at(value)))
    }
}

/// Pairs up the saved and loaded parts whose keys are equal, and calls `check` on each pair. Leaves the unpaired loaded
/// parts in `loaded`, in order, and returns the unpaired saved parts.
fn take_equal<'a, T: Copy>(
    saved: Vec<T>,
    loaded: &mut VecDeque<T>,
    key: impl Fn(&T) -> &'a Node<'a>,
    check: impl Fn(T, T) -> Outcome,
) -> Result<Vec<T>, Misfit> {
    let mut positions = HashMap::<_, Vec<_>>::with_capacity(loaded.len());
    loaded.iter().enumerate().for_each(|(position, part)| positions.entry(key(part)).or_default().push(position));
    let (mut is_taken, mut others) = (vec![false; loaded.len()], Vec::new());
    for part in saved {
        match positions.get_mut(key(&part)).and_then(Vec::pop) {
            Some(position) => {
                check(part, loaded[position])?;
                is_taken[position] = true;
            }
            None => others.push(part),
        }
    }
    let mut is_taken = is_taken.into_iter();
    loaded.retain(|_| is_taken.next() == Some(false));
    Ok(others)
}
