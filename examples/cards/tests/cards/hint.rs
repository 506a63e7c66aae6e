use cards::{
    data::{Content, Piles},
    hint::best_action,
    rules::{
        Cards,
        actions::{Action, start},
        energy::Energy,
        units::roster,
    },
};

use crate::cards;

#[test]
fn it_does_not_know_the_order_of_the_deck() {
    // A gamble kills the wolf at once if it draws the strike. That is likely only to one who sees it on top.
    let content = Content::load();
    for place in [0, 19] {
        let mut draw = cards(&content, &["rage"; 20]);
        draw[place] = content.card("strike");
        let piles = Piles { hand: cards(&content, &["gamble", "venom"]), draw, ..Piles::default() };
        let (mut sim, hero) = start(Cards, &content, piles, &["wolf"]);
        let wolf = roster(sim.state())[1].unit;
        sim.overwrite(hero, Energy(1));
        sim.tick().unwrap();

        let hash = sim.state_hash().unwrap();
        assert_eq!(best_action(&sim, &content, hero).unwrap(), Some(Action::Play(1, wolf)));
        assert_eq!(sim.state_hash().unwrap(), hash);
    }
}
