//! Where the engine departs from its documents. The games steer clear of these until they are mended.

use cascade::{Admission, Relevance, TickOptions, prelude::*};

#[fact]
struct Roll(u8);

#[event]
struct Rolled(u8, u32);

#[event]
struct Handled;

#[reducer(on = Roll)]
fn roll(me: Entity, roll: &Roll, mut rng: Rng, rolled: Publish<Rolled>, handled: Publish<Handled>) {
    rolled.publish(me, Rolled(roll.0, rng.below(u32::MAX)));
    handled.publish(me, Handled);
}

#[reducer(on = Destroy)]
fn die(me: Entity, handled: Publish<Handled>) {
    handled.publish(me, Handled);
}

#[cascade::schema(roll, die)]
struct Game;

#[test]
#[ignore = "the backlog loses the rank of a unit whose entity dies, and a restore finds it again"]
fn a_restore_admits_the_same_inputs_after_a_relevant_entity_has_died() {
    let budget = |inputs: usize| TickOptions::new().input_budget(inputs, Admission::RelevantFirst);
    let mut sim = Simulation::new(Game);
    let [first, second, doomed] = [(); 3].map(|()| sim.spawn(()));
    sim.set_relevance(doomed, Relevance::Visible(5));
    sim.emit_all([first, second, doomed].map(|entity| (entity, Roll(1))));
    sim.destroy(doomed);
    sim.tick_with(&budget(1)).unwrap();

    let snapshot = sim.snapshot().unwrap();
    let played = sim.tick_with(&budget(10)).unwrap();
    sim.restore(&snapshot).unwrap();
    let replayed = sim.tick_with(&budget(10)).unwrap();
    assert_eq!([played.backlog, replayed.backlog], [0, 0]);
}

#[test]
#[ignore = "the engine puts `Destroy` after the inputs that a budget admits"]
fn a_budget_keeps_destroy_in_its_place_among_the_inputs() {
    let mut sim = Simulation::new(Game);
    let [doomed, player] = [(); 2].map(|()| sim.spawn(()));
    sim.destroy(doomed);
    sim.emit(player, Roll(1));
    sim.tick_with(&TickOptions::new().input_budget(1, Admission::Fifo)).unwrap();
    assert_eq!(Vec::from_iter(sim.events::<Handled>().map(|(entity, _)| entity)), [doomed, player]);
}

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
