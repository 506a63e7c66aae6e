//! An input budget, where entities are destroyed while inputs wait.

use cascade::{Admission, Relevance, TickOptions, prelude::*};
use cascade_tests::subjects;

#[fact]
#[derive(serde::Serialize, serde::Deserialize)]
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
    for order in [Admission::RelevantFirst, Admission::VisibleFirst] {
        let budget = TickOptions::new().input_budget(2, order);
        let mut sim = Simulation::new(Game);
        let players = [(); 5].map(|()| sim.spawn(()));
        for (player, score) in players.into_iter().zip([0, 9, 0, 5, 0]) {
            sim.set_relevance(player, Relevance::Visible(score));
            sim.emit(player, Roll(1));
        }
        sim.destroy(players[3]);
        sim.tick_with(&budget).unwrap();

        let snapshot = sim.snapshot().unwrap();
        let [played, replayed] = [(); 2].map(|()| {
            sim.tick_with(&budget).unwrap();
            let seen = (subjects::<Handled>(&sim), sim.state_hash().unwrap());
            sim.restore(&snapshot).unwrap();
            seen
        });
        assert_eq!(played, replayed);
    }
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
