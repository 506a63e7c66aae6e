//! A map from keys to lists of entities.
//!
//! Each list is in slot order, so that what a look-up gives depends on the state and not on its
//! history. To stay so at `log n` a change, with no allocation of its own, a list is threaded through
//! a treap whose nodes share one pool.

use std::{borrow::Borrow, hash::Hash};

use crate::{Entity, churn::ChurnMap, link::NONE, pool::Pool};

/// `P` is kept beside each entity.
pub(super) struct Buckets<K, P> {
    buckets: ChurnMap<K, Bucket>,
    nodes: Pool<Node<P>>,
}

#[derive(Clone, Copy)]
struct Bucket {
    root: u32,
    first: u32,
    len: u32,
    /// A copy of the first node's, which spares a unique look-up a cache miss.
    first_entity: Entity,
}

struct Node<P> {
    entity: Entity,
    payload: P,
    /// The next in slot order.
    next: u32,
    /// The subtrees of lower and of higher slots.
    children: [u32; 2],
}

impl<K, P> Default for Buckets<K, P> {
    fn default() -> Self {
        Self { buckets: ChurnMap::default(), nodes: Pool::default() }
    }
}

impl<K: Clone + Eq + Hash, P> Buckets<K, P> {
    #[inline]
    pub fn first<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Option<Entity>
    where
        K: Borrow<Q>,
    {
        Some(self.buckets.get(key)?.first_entity)
    }

    #[inline]
    pub fn get<Q: Eq + Hash + ?Sized>(&self, key: &Q) -> Members<'_, P>
    where
        K: Borrow<Q>,
    {
        let (node, left) = self.buckets.get(key).map_or((NONE, 0), |bucket| (bucket.first, bucket.len));
        Members { nodes: Some(&self.nodes), node, left }
    }

    pub fn insert(&mut self, key: &K, entity: Entity, payload: P) {
        let new = self.nodes.insert(Node { entity, payload, next: NONE, children: [NONE; 2] });
        let Some(bucket) = self.buckets.get_mut(key) else {
            self.buckets.insert(key.clone(), Bucket { root: new, first: new, len: 1, first_entity: entity });
            return;
        };
        let nodes = &mut self.nodes;
        let [lower, higher] = nodes.split(bucket.root, entity.slot());
        let link = nodes.last(lower).map_or(&mut bucket.first, |last| &mut nodes[last].next);
        nodes[new].next = std::mem::replace(link, new);
        let lower = nodes.merge(lower, new);
        (bucket.root, bucket.len) = (nodes.merge(lower, higher), bucket.len + 1);
        bucket.first_entity = nodes[bucket.first].entity;
    }

    /// Removes an entity that is under `key`.
    pub fn remove(&mut self, key: &K, entity: Entity) {
        let (bucket, nodes) = (self.buckets.get_mut(key).expect("a key is equal to itself"), &mut self.nodes);
        let [lower, rest] = nodes.split(bucket.root, entity.slot());
        let [node, higher] = nodes.split(rest, entity.slot() + 1);
        let next = nodes.remove(node).next;
        if bucket.len == 1 {
            self.buckets.remove(key);
            return;
        }
        *nodes.last(lower).map_or(&mut bucket.first, |last| &mut nodes[last].next) = next;
        (bucket.root, bucket.len) = (nodes.merge(lower, higher), bucket.len - 1);
        bucket.first_entity = nodes[bucket.first].entity;
    }

    /// Changes the payload of an entity that is under `key`.
    pub fn set(&mut self, key: &K, entity: Entity, payload: P) {
        let mut node = &mut self.nodes[self.buckets[key].root];
        while node.entity != entity {
            let child = node.children[usize::from(node.entity < entity)];
            node = &mut self.nodes[child];
        }
        node.payload = payload;
    }
}

impl<P> Pool<Node<P>> {
    /// The trees of the slots below `slot`, and of the others.
    fn split(&mut self, tree: u32, slot: u32) -> [u32; 2] {
        let Some(root) = self.get(tree) else { return [NONE; 2] };
        // The root goes to one side, and its child that faces the other side is split.
        let facing = usize::from(root.entity.slot() < slot);
        let mut parts = self.split(root.children[facing], slot);
        self[tree].children[facing] = std::mem::replace(&mut parts[1 - facing], tree);
        parts
    }

    fn merge(&mut self, lower: u32, higher: u32) -> u32 {
        let (Some(low), Some(high)) = (self.get(lower), self.get(higher)) else { return lower.min(higher) };
        if weight(low.entity) > weight(high.entity) {
            self[lower].children[1] = self.merge(low.children[1], higher);
            lower
        } else {
            self[higher].children[0] = self.merge(lower, high.children[0]);
            higher
        }
    }

    fn last(&self, tree: u32) -> Option<u32> {
        let path = std::iter::successors(Some(tree), |&node| Some(self.get(node)?.children[1]));
        path.take_while(|&node| node != NONE).last()
    }
}

/// Looks random, which keeps a treap shallow.
fn weight(entity: Entity) -> u64 {
    crate::declare::mix(0, entity.slot().into())
}

/// The entities under one key, each with its payload.
pub(super) struct Members<'a, P> {
    nodes: Option<&'a Pool<Node<P>>>,
    node: u32,
    left: u32,
}

impl<P> Default for Members<'_, P> {
    fn default() -> Self {
        Self { nodes: None, node: NONE, left: 0 }
    }
}

impl<'a, P> Iterator for Members<'a, P> {
    type Item = (Entity, &'a P);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let node = self.nodes?.get(self.node)?;
        (self.node, self.left) = (node.next, self.left - 1);
        Some((node.entity, &node.payload))
    }

    #[inline]
    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left as usize, Some(self.left as usize))
    }
}

impl<P> ExactSizeIterator for Members<'_, P> {}
