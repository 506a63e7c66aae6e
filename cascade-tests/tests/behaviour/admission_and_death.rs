//! An input budget, where entities are destroyed while inputs wait.

use cascade::{Admission, Relevance, TickOptions, prelude::*};

#[fact]
struct Roll(u8);

#[event]
struct Handled;

#[reducer(on = Roll)]
fn roll(me: Entity, handled: Publish<Handled>) {
    handled.publish(me, Handled);
}

#[reducer(on = Destroy)]
fn die(me: Entity, handled: Publish<Handled>) {
    handled.publish(me, Handled);
}

#[cascade::schema(roll, die)]
struct Game;

#[test]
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
fn a_budget_keeps_destroy_in_its_place_among_the_inputs() {
    let mut sim = Simulation::new(Game);
    let [doomed, player] = [(); 2].map(|()| sim.spawn(()));
    sim.destroy(doomed);
    sim.emit(player, Roll(1));
    sim.tick_with(&TickOptions::new().input_budget(1, Admission::Fifo)).unwrap();
    assert_eq!(Vec::from_iter(sim.events::<Handled>().map(|(entity, _)| entity)), [doomed, player]);
}
