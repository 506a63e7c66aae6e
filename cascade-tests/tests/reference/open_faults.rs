//! Where the engine departs from its documents. The games steer clear of these until they are mended.

use cascade::prelude::*;

#[fact]
struct Roll(u8);

#[event]
struct Rolled(u8, u32);

#[reducer(on = Roll)]
fn roll(me: Entity, roll: &Roll, mut rng: Rng, rolled: Publish<Rolled>) {
    rolled.publish(me, Rolled(roll.0, rng.below(u32::MAX)));
}

#[cascade::schema(roll)]
struct Game;

#[test]
#[ignore = "the engine counts a trigger's place as facts are stored, and not oldest first"]
fn the_oldest_trigger_draws_the_first_stream_whatever_its_root() {
    let [from_input, from_timer] = [false, true].map(|is_timer| {
        let mut sim = Simulation::new(Game);
        if is_timer {
            sim.after(1, Entity::GLOBAL, Roll(1));
        } else {
            sim.emit(Entity::GLOBAL, Roll(1));
        }
        sim.emit(Entity::GLOBAL, Roll(2));
        sim.tick().unwrap();
        Vec::from_iter(sim.events::<Rolled>().map(|(_, rolled)| (rolled.0, rolled.1)))
    });
    assert_eq!(from_timer, from_input);
}
