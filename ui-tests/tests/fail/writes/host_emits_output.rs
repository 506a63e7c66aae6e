use cascade::prelude::*;

#[output]
struct Health(u32);

fn heal(sim: &mut Simulation, hero: Entity) {
    sim.emit(hero, Health(20));
}

fn main() {}
