use std::collections::{HashMap, HashSet};

use examples::dungeon::{
    Action, Command, Game,
    grid::{Cell, Offset, Tile},
    rules::{
        combat::Slain,
        inventory::{Inventory, Item, Pile, Refused, SLOTS, Stack},
        movement::Position,
    },
};
use fastrand::Rng;

use crate::Play;

fn counts(play: &Play, name: &str) -> [u32; SLOTS] {
    play.get::<Inventory>(name).unwrap().0.map(|slot| slot.map_or(0, |stack| stack.count))
}

/// How many of each item there are, carried or on the ground.
fn census(game: &Game) -> HashMap<Item, u32> {
    let state = game.simulation().state();
    let carried = state.query::<&Inventory>().iter().flat_map(Inventory::stacks);
    let mut census = HashMap::new();
    for Stack { item, count } in carried.chain(state.query::<&Pile>().iter().map(|pile| pile.stack)) {
        assert_ne!(count, 0, "an empty stack of {item:?}");
        *census.entry(item).or_default() += count;
    }
    census
}

#[test]
fn two_drags_from_one_slot_move_the_stack_once() {
    let mut play = Play::on("@");
    play.run("drag 1 2; drag 1 3");
    assert_eq!(counts(&play, "hero"), [0, 5, 0, 0]);
    assert_eq!(play.events(), [("hero", &Refused::NothingToDrag)]);
}

#[test]
fn drags_split_merge_and_repeat_in_order() {
    let mut play = Play::on("@");
    play.run("drag 1 2 2; drag 1 2 2; drag 2 4 3; drag 1 4 9");
    assert_eq!(counts(&play, "hero"), [0, 1, 0, 4]);
}

#[test]
fn only_a_whole_stack_swaps_with_another_item() {
    let mut play = Play::on("@/");
    play.run("take\ndrag 1 2 4; drag 1 1");
    assert_eq!(play.events(), [("hero", &Refused::SlotTaken), ("hero", &Refused::BadSlots)]);
    play.run("drag 1 2");
    assert_eq!(counts(&play, "hero"), [1, 5, 0, 0]);
}

#[test]
fn of_two_who_pick_up_one_item_the_first_gets_it() {
    for (script, gold, loser) in [("take; goblin1 take", [6, 3], "goblin1"), ("goblin1 take; take", [5, 4], "hero")] {
        let mut play = Play::on("@$g");
        play.run(script);
        assert_eq!(["hero", "goblin1"].map(|name| counts(&play, name)[0]), gold);
        assert_eq!(play.events(), [(loser, &Refused::TooLate)]);
        assert_eq!(play.board(), "@.g");
    }
}

#[test]
fn a_pile_stays_if_it_is_too_far_or_does_not_fit() {
    let mut play = Play::on("@./");
    play.run("take; drag 1 2 1; drag 1 3 1; drag 1 4 1; move east");
    assert_eq!(play.events(), [("hero", &Refused::NothingInReach)]);
    play.run("take");
    assert_eq!(play.events(), [("hero", &Refused::Full)]);
    assert_eq!(play.board(), ".@/");
}

#[test]
fn what_the_dying_pick_up_falls_with_the_rest() {
    let mut play = Play::on("@g/");
    let before = census(&play.game);
    play.run("attack east\nattack east; goblin1 take");
    assert_eq!(play.board(), "@$.");
    assert_eq!(census(&play.game), before);
}

fn random_action(rng: &mut Rng) -> Action {
    let way = [Offset::NORTH, Offset::EAST, Offset::SOUTH, Offset::WEST][rng.usize(..4)];
    match rng.u8(..16) {
        0..2 => Action::Move(way),
        2 => Action::Dash(way),
        3 => Action::Teleport(Cell(rng.i32(0..7), rng.i32(0..6))),
        4 => Action::Attack(way),
        5..7 => Action::Take,
        // Small splits fill the slots, so that some piles do not fit.
        7..12 => Action::Drag(0, rng.usize(1..SLOTS), Some(1)),
        _ => Action::Drag(rng.usize(..=SLOTS), rng.usize(..=SLOTS), rng.bool().then(|| rng.u32(..4))),
    }
}

#[test]
fn random_play_conserves_items_and_keeps_creatures_out_of_walls() {
    let (mut deaths, mut refusals) = (0, HashSet::new());
    for seed in 0..50 {
        let mut rng = Rng::with_seed(seed);
        let Play { level, mut game } = Play::on("g$o/v\n/@~~g\nbg#$<\n>$gbo");
        let before = census(&game);
        for tick in 0..60 {
            let command = |_| Command { actor: rng.usize(..level.creatures.len()), action: random_action(&mut rng) };
            let commands: Vec<Command> = (0..16).map(command).collect();
            game.play(&commands).unwrap_or_else(|error| panic!("seed {seed}: {error}"));

            let sim = game.simulation();
            assert_eq!(census(&game), before, "seed {seed}, tick {tick}: {commands:?}");
            assert!(sim.state().query::<&Position>().iter().all(|at| level.map.tile(at.0) != Tile::Wall));
            deaths += sim.events::<Slain>().count();
            refusals.extend(sim.events::<Refused>().map(|(_, &reason)| reason as u8));
        }
    }
    assert!(deaths > 0 && refusals.len() == 6, "the play is too tame: {deaths} deaths, refusals {refusals:?}");
}
