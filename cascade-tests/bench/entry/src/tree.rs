//! `tree`: a derived rule that reads its own output on the parent.

use cascade::prelude::*;
use derived::tree::{self, Node, Tree};
use glam::{Affine3A, Quat, Vec3};
use workloads::{Checksum, Engine};

use crate::host;

#[fact(bag)]
struct Move(Vec3);

#[output]
struct Local {
    scale: Vec3,
    rotation: Quat,
    translation: Vec3,
}

#[output]
struct Parent(Entity);

#[output]
struct Placed(Affine3A);

#[committer(on = Move)]
fn translate(local: &mut Local, to: &Move) {
    local.translation = to.0;
}

#[derived]
fn place(local: &Local, parent: Option<&Parent>, placed: StateOf<Placed>) -> Placed {
    let above = parent.and_then(|parent| placed.get(parent.0));
    Placed(tree::place(above.map(|above| &above.0), local.scale, local.rotation, local.translation))
}

#[cascade::schema(translate, place)]
struct Game;

pub struct Entry(Simulation);

impl Engine<Tree> for Entry {
    fn new(nodes: &Vec<Node>) -> Self {
        let bundles = nodes.iter().map(|&Node { parent, scale, rotation, translation }| {
            (Local { scale, rotation, translation }, parent.map(|parent| Parent(host::handle(parent))))
        });
        Self(host::populate(Simulation::new(Game), bundles))
    }

    fn tick(&mut self, moves: &[(u32, Vec3)]) -> Checksum {
        let (sim, mut sum) = (&mut self.0, Checksum::default());
        moves.iter().for_each(|&(node, translation)| sim.emit(host::handle(node), Move(translation)));
        sim.tick().unwrap();
        host::changes::<Placed>(sim)
            .for_each(|(node, next)| tree::record(node, next.0.translation.to_array(), &mut sum));
        sum
    }
}
