//! Places in a hierarchy.
//!
//! There are 100 binary trees of 1,000 nodes, each 10 deep. A node has a transform of its own, and its [`place`] is that
//! within its parent's place. A tick gives distinct nodes a new translation.
//!
//! Translations are whole numbers, and rotations only exchange axes. So no sum is rounded, and the engines agree exactly.

#[cfg(feature = "peers")]
mod bevy;

use fastrand::Rng;
use glam::{Affine3A, Quat, Vec3};
#[cfg(feature = "peers")]
use workloads::Entrant;
use workloads::{Case, Checksum, Engine, Workload};

use crate::{ENTITIES, drawing};

const NODES_PER_TREE: u32 = 1_000;

pub struct Tree;

#[derive(Clone, Copy)]
pub struct Node {
    /// It comes before its children.
    pub parent: Option<u32>,
    pub scale: Vec3,
    pub rotation: Quat,
    pub translation: Vec3,
}

impl Workload for Tree {
    const NAME: &'static str = "tree";
    type Setup = Vec<Node>;
    /// A node and its new translation.
    type Input = (u32, Vec3);
    type Reference = Reference;

    fn cases() -> Vec<Case<Self>> {
        vec![case("100k/100", 100, 40), case("100k/all", ENTITIES, 2)]
    }
}

#[cfg(feature = "peers")]
pub fn peers() -> Vec<Entrant<Tree>> {
    vec![Entrant::of::<bevy::Peer<false>>("bevy-transform"), Entrant::of::<bevy::Peer<true>>("bevy")]
}

fn case(name: &'static str, moves: u32, ticks_per_round: usize) -> Case<Tree> {
    let (mut rng, mut draw) = (Rng::with_seed(22), drawing(moves));
    let translation = |rng: &mut Rng| Vec3::from_array([(); 3].map(|()| rng.i16(..).into()));
    let nodes = (0..ENTITIES).map(|index| {
        let position = index % NODES_PER_TREE;
        Node {
            parent: position.checked_sub(1).map(|before| index - position + before / 2),
            scale: Vec3::ONE,
            rotation: Quat::from_array([(); 4].map(|()| if rng.bool() { 0.5 } else { -0.5 })),
            translation: translation(&mut rng),
        }
    });
    let setup = nodes.collect();
    let next_inputs = Box::new(move || draw(&mut rng).into_iter().map(|node| (node, translation(&mut rng))).collect());
    Case { name, setup, ticks_per_round, next_inputs }
}

/// What `bevy_transform` computes for a node.
#[inline]
pub fn place(above: Option<&Affine3A>, scale: Vec3, rotation: Quat, translation: Vec3) -> Affine3A {
    let own = Affine3A::from_scale_rotation_translation(scale, rotation, translation);
    above.map_or(own, |&above| above * own)
}

/// Adds a new place, by its translation.
#[inline]
pub fn record(node: u32, [x, y, z]: [f32; 3], sum: &mut Checksum) {
    let value = (x as i32) ^ (y as i32).rotate_left(11) ^ (z as i32).rotate_left(22);
    workloads::wide::record(0, node, value as u32, sum);
}

pub struct Reference {
    nodes: Vec<Node>,
    places: Vec<Affine3A>,
}

impl Engine<Tree> for Reference {
    fn new(nodes: &Vec<Node>) -> Self {
        let mut reference = Self { nodes: nodes.clone(), places: vec![Affine3A::ZERO; nodes.len()] };
        reference.tick(&[]);
        reference
    }

    fn tick(&mut self, moves: &[(u32, Vec3)]) -> Checksum {
        moves.iter().for_each(|&(node, translation)| self.nodes[node as usize].translation = translation);
        let mut sum = Checksum::default();
        for (index, node) in (0..).zip(&self.nodes) {
            let above = node.parent.map(|parent| &self.places[parent as usize]);
            let next = place(above, node.scale, node.rotation, node.translation);
            if std::mem::replace(&mut self.places[index as usize], next) != next {
                record(index, next.translation.to_array(), &mut sum);
            }
        }
        sum
    }
}
