use examples::dungeon::{
    grid::Cell,
    rules::{
        footsteps::Footstep,
        movement::{Blocked, Obstacle},
    },
};

use crate::{Play, board_after};

#[test]
fn walls_creatures_and_the_edge_block_a_step() {
    let mut play = Play::on("#@g");
    let goblin = Obstacle::Creature(play.game.creature(1));
    for (way, at, by) in
        [("west", Cell(1, 1), Obstacle::Wall), ("east", Cell(3, 1), goblin), ("north", Cell(2, 0), Obstacle::Wall)]
    {
        assert_eq!(play.run(&format!("move {way}")).mutations, 0);
        assert_eq!(play.events(), [("hero", &Blocked { at, by })]);
    }
}

#[test]
fn the_last_move_of_a_tick_counts() {
    assert_eq!(board_after(".@.", "move east; move west"), "@..");
    assert_eq!(board_after(".@.", "move east; move west; move east"), "..@");
}

#[test]
fn a_cell_that_two_want_goes_to_neither() {
    for script in ["move east; goblin1 move west", "goblin1 teleport 2 1; move east"] {
        let mut play = Play::on("@.g");
        play.run(script);
        assert_eq!(play.board(), "@.g");
        let reasons = play.events::<Blocked>().into_iter().map(|(_, blocked)| blocked.by);
        assert!(reasons.eq([Obstacle::Rival; 2]));
    }
}

#[test]
fn a_creature_does_not_contest_a_cell_with_itself() {
    assert_eq!(board_after("@.", "move east; teleport 2 1"), ".@");
}

#[test]
fn a_teleport_overrules_a_step_in_either_order() {
    for script in ["move east; teleport 4 1", "teleport 4 1; move east"] {
        assert_eq!(board_after("@.#.", script), "..#@");
    }
}

#[test]
fn a_blocked_teleport_leaves_the_step() {
    assert_eq!(board_after("@.#.", "move east; teleport 3 1"), ".@#.");
}

#[test]
fn every_step_sounds_and_nothing_else_does() {
    let mut play = Play::on("@..~#..");
    let turns = [
        ("move east", Some(Footstep::Tap)),
        ("move east", Some(Footstep::Tap)),
        ("move east", Some(Footstep::Scrape)),
        ("move east", None),
        ("move west; teleport 6 1", None),
        ("wait", None),
    ];
    for (line, sound) in turns {
        play.run(line);
        let heard = play.game.simulation().mutations::<Footstep>().next().and_then(|cue| cue.next().copied());
        assert_eq!(heard, sound, "{line}");
    }
}
