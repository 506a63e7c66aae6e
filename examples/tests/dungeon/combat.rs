use examples::dungeon::rules::combat::{Health, Slain};

use crate::{Play, board_after};

fn healths<const N: usize>(play: &Play, names: [&str; N]) -> [u32; N] {
    names.map(|name| play.get::<Health>(name).unwrap().0)
}

#[test]
fn a_monster_strikes_back_in_the_same_tick() {
    let mut play = Play::on("@o");
    play.run("attack east");
    assert_eq!(healths(&play, ["hero", "orc1"]), [16, 9]);
}

#[test]
fn a_brawl_of_monsters_is_one_blow_each() {
    let mut play = Play::on("@go");
    play.run("goblin1 attack east");
    assert_eq!(healths(&play, ["goblin1", "orc1"]), [1, 10]);
}

#[test]
fn equal_blows_from_two_foes_both_count() {
    let mut play = Play::on("g@g");
    play.run("goblin1 attack east; goblin2 attack west");
    assert_eq!(healths(&play, ["hero", "goblin1", "goblin2"]), [16, 5, 5]);
}

#[test]
fn a_sword_counts_only_in_the_first_slot() {
    let mut play = Play::on("/@o");
    play.run("take\nattack east");
    assert_eq!(healths(&play, ["orc1"]), [9]);
    play.run("drag 2 1\nattack east");
    assert_eq!(healths(&play, ["orc1"]), [3]);
}

#[test]
fn blows_that_kill_only_together_leave_loot() {
    let mut play = Play::on("@go");
    play.run("attack east; orc1 attack west");
    assert_eq!(play.board(), "@$o");
    assert!(matches!(play.events()[..], [("goblin1", Slain)]));
}

#[test]
fn loot_falls_where_the_dying_have_walked() {
    assert_eq!(board_after("@g.", "attack east\nattack east; goblin1 move east"), "@.$");
}

#[test]
fn two_creatures_can_kill_each_other() {
    assert_eq!(board_after("@gg", &"goblin1 attack east\n".repeat(3)), "@$$");
}

#[test]
fn commands_for_the_dead_are_ignored() {
    let mut play = Play::on("@g.");
    assert_eq!(play.run("attack east\nattack east\ngoblin1 move east").mutations, 0);
    assert_eq!(play.game.ignored(), [play.game.creature(1)]);
}
