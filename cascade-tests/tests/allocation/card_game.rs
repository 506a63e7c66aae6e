//! A warm speculation of the card battler allocates only what the game's own values do.

use std::hint::black_box;

use cards::{
    data::{Content, Piles},
    rules::{
        Cards,
        actions::{Action, start},
        units::roster,
    },
};

use crate::counter::allocations;

#[test]
fn a_preview_allocates_only_for_the_heros_piles() {
    let content = Content::load();
    // Between them they hit, kill, set off a bomb and thorns, block, and add statuses.
    let hand = ["strike", "defend", "crush", "expose", "venom", "rage", "sweep"].map(|name| content.card(name));
    let piles = Piles { hand: hand.to_vec(), draw: hand.to_vec(), ..Piles::default() };
    let (mut sim, hero) = start(Cards, &content, piles.clone(), &["spiker", "bomb", "worm"]);
    let foes = [1, 2, 3].map(|place| roster(sim.state())[place].unit);

    // A committer changes a clone, so that the old value can come back.
    let of_piles = allocations(|| black_box(piles.clone()).discard.push(0));
    let mut previews = || {
        let actions = foes.iter().flat_map(|&foe| (0..hand.len()).map(move |slot| Action::Play(slot, foe)));
        Vec::from_iter(actions.map(|action| {
            allocations(|| {
                sim.speculate(|sim| {
                    sim.emit(hero, action);
                    assert!(sim.tick().unwrap().steps > 1);
                });
            })
        }))
    };
    (0..4).for_each(|_| _ = previews());
    assert_eq!(previews(), [of_piles; 21]);
}
