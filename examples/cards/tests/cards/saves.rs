use cards::{
    data::{Anim, Content, Piles},
    rules::{
        Cards,
        actions::{Action, start},
        units::roster,
    },
};
use cascade::{SaveFormat, Simulation};

use crate::cards;

#[test]
fn a_game_that_is_saved_in_the_middle_of_a_prompt_finishes_the_card() {
    let content = Content::load();
    let (hand, draw) = (cards(&content, &["retreat", "strike"]), cards(&content, &["venom"]));
    for format in [SaveFormat::Binary, SaveFormat::Json] {
        let piles = Piles { hand: hand.clone(), draw: draw.clone(), ..Piles::default() };
        let (mut straight, hero) = start(Cards, &content, piles, &["spiker", "bomb"]);
        straight.emit(hero, Action::Play(0, roster(straight.state())[1].unit));
        straight.tick().unwrap();

        let mut loaded = Simulation::builder(Cards).resource(content.clone()).build().unwrap();
        loaded.load(&straight.save(format).unwrap()).unwrap();
        assert!(loaded.state().is_waiting(hero));
        for sim in [&mut straight, &mut loaded] {
            sim.emit(hero, Action::Choose(0));
            sim.tick().unwrap();
            assert!(sim.events::<Anim>().eq([(hero, &Anim::Drew(draw[0]))]));
        }
        assert_eq!((&loaded.get::<Piles>(hero).unwrap().hand, loaded.waiting().count()), (&draw, 0));
        assert_eq!(loaded.state_hash().unwrap(), straight.state_hash().unwrap());
    }
}
