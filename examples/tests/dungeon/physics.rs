use examples::dungeon::{grid::Offset, rules::physics::Velocity};

use crate::{Play, board_after};

#[test]
fn a_dash_goes_two_cells_and_three_in_boots() {
    assert_eq!(board_after("b@....", "dash east\nwait"), "b..@..");
    assert_eq!(board_after("b@....", "take\ndash east\nwait"), "....@.");
}

#[test]
fn a_dash_passes_through_nothing() {
    assert_eq!(board_after("@#.", "dash east"), "@#.");
    assert_eq!(board_after("@.g.", "dash east"), ".@g.");
}

#[test]
fn ice_keeps_speed_until_the_floor() {
    let mut play = Play::on("@~~~~~...");
    play.run("dash east\nwait");
    assert_eq!(play.get("hero"), Some(Velocity(Offset(2, 0))));
    play.run("wait");
    assert_eq!((play.board().as_str(), play.get::<Velocity>("hero")), (".~~~~~@..", None));
}

#[test]
fn a_wall_or_a_teleport_ends_a_glide() {
    for last in ["wait", "teleport 2 1"] {
        let mut play = Play::on("@~~~#");
        play.run(&format!("dash east\n{last}"));
        assert_eq!(play.get::<Velocity>("hero"), None, "{last}");
    }
}

#[test]
fn a_slope_pushes_in_the_next_tick() {
    assert_eq!(board_after("@>v\n...", "move east\nwait\nwait"), ".>v\n..@");
}

#[test]
fn the_forces_add_up() {
    assert_eq!(board_after("@v..\n....", "move east\ndash east"), ".v..\n...@");
    assert_eq!(board_after("@~~~~~~~", "dash east\ndash east"), ".~~~~~@~");
}

#[test]
fn nobody_walks_while_in_motion() {
    let mut play = Play::on("@~~..");
    assert_eq!(play.run("dash east\nmove west").vetoed, 1);
    assert_eq!(play.board(), ".~~.@");
}

#[test]
fn the_second_dasher_stops_short_of_the_first() {
    assert_eq!(board_after("@...g", "dash east; goblin1 dash west"), "..@g.");
}

#[test]
fn a_level_at_rest_calls_no_rule() {
    assert_eq!(Play::on("@~~..g").run("dash east\nwait\nwait\nwait").calls, 0);
}
