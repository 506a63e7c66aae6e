//! What tracing adds to a tick of the games of `breadth`.

use crate::{
    breadth::{Blast, Game, Mail, Steering, nanoseconds_a_fact},
    table::{self, figure},
};

pub fn run() {
    table::header("ns a fact with tracing off and on", &["entities", "off", "on", "on / off"]);
    rows::<Mail>();
    rows::<Steering>();
    rows::<Blast>();
}

fn rows<G: Game>() {
    for size in [10, 1_000, 100_000] {
        let [off, on] = [false, true].map(|is_tracing| {
            let mut game = G::new();
            game.sim().set_tracing(is_tracing);
            nanoseconds_a_fact(game, size)
        });
        table::row(G::NAME, &[size as f64, off, on, on / off].map(figure));
    }
}
