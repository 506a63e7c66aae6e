//! `bevy_transform`'s components, kept by its own system or, if `BY_HAND`, by one that visits only the moved subtrees.
//!
//! No node is without both parent and children, so `sync_simple_transforms` is left out. So is `mark_dirty_trees`, whose marks
//! the system for one thread does not read.

use bevy_ecs::prelude::*;
use bevy_transform::{
    components::{GlobalTransform, Transform},
    systems::propagate_parent_transforms,
};
use glam::Vec3;
use workloads::{Checksum, Engine};

use super::{Node, Tree, record};
use crate::bevy::{Handles, Record, Systems};

impl Record {
    #[inline]
    fn place(&mut self, node: Entity, place: &GlobalTransform) {
        record(self.handles.index(node), place.translation().to_array(), &mut self.sum);
    }
}

fn record_changed(places: Query<(Entity, &GlobalTransform), Changed<GlobalTransform>>, out: ResMut<Record>) {
    let out = out.into_inner();
    places.iter().for_each(|(node, place)| out.place(node, place));
}

type Places<'w, 's> = Query<'w, 's, (&'static Transform, &'static mut GlobalTransform)>;

fn propagate_moves(
    moved: Query<(Entity, Option<&ChildOf>), Changed<Transform>>,
    parents: Query<&ChildOf>,
    children: Query<&Children>,
    mut places: Places,
    out: ResMut<Record>,
) {
    let out = out.into_inner();
    moved.iter().for_each(|(node, child_of)| {
        if !parents.iter_ancestors(node).any(|ancestor| moved.contains(ancestor)) {
            let above = child_of.map(|child_of| *places.get(child_of.parent()).unwrap().1);
            descend(node, above.as_ref(), &children, &mut places, out);
        }
    });
}

fn descend(
    node: Entity,
    above: Option<&GlobalTransform>,
    children: &Query<&Children>,
    places: &mut Places,
    out: &mut Record,
) {
    let (&own, mut place) = places.get_mut(node).unwrap();
    let next = above.map_or_else(|| own.into(), |above| above.mul_transform(own));
    *place.bypass_change_detection() = next;
    out.place(node, &next);
    for &child in children.get(node).into_iter().flatten() {
        descend(child, Some(&next), children, places, out);
    }
}

pub struct Peer<const BY_HAND: bool> {
    world: World,
    handles: Handles,
    transforms: QueryState<&'static mut Transform>,
    systems: Systems,
}

impl<const BY_HAND: bool> Engine<Tree> for Peer<BY_HAND> {
    fn new(nodes: &Vec<Node>) -> Self {
        let mut world = World::new();
        // Bevy has its own version of `glam`.
        let transforms = nodes.iter().map(|node| {
            let mut own = Transform::from_translation(node.translation.to_array().into());
            [own.rotation.x, own.rotation.y, own.rotation.z, own.rotation.w] = node.rotation.to_array();
            own.with_scale(node.scale.to_array().into())
        });
        let handles: Handles = world.spawn_batch(transforms).collect();
        for (index, parent) in (0..).zip(nodes).filter_map(|(index, node)| Some((index, node.parent?))) {
            world.entity_mut(handles.handle(index)).insert(ChildOf(handles.handle(parent)));
        }
        let systems = if BY_HAND {
            Systems::start(&mut world, handles, propagate_moves)
        } else {
            Systems::start(&mut world, handles, (propagate_parent_transforms, record_changed))
        };
        Self { transforms: world.query(), world, handles, systems }
    }

    fn tick(&mut self, moves: &[(u32, Vec3)]) -> Checksum {
        let mut transforms = self.transforms.query_mut(&mut self.world);
        for &(node, translation) in moves {
            transforms.get_mut(self.handles.handle(node)).unwrap().translation = translation.to_array().into();
        }
        self.systems.run(&mut self.world)
    }
}
