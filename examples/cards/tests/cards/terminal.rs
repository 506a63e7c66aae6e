use std::process::Command;

use cards::{data::Content, terminal::App};
use ratatui::{Terminal, backend::TestBackend, crossterm::event::KeyCode};

use crate::cards;

fn fight(deck: &[&str], foes: &[&str]) -> App {
    let content = Content::load();
    let deck = cards(&content, deck);
    App::new(content, deck, foes, 0).unwrap()
}

/// Presses the keys, and gives the screen without its spaces.
fn press(app: &mut App, keys: &str) -> String {
    keys.chars().for_each(|key| app.press(KeyCode::Char(key).into()).unwrap());
    let mut terminal = Terminal::new(TestBackend::new(110, 40)).unwrap();
    terminal.draw(|frame| app.draw(frame)).unwrap();
    terminal.backend().to_string().replace(' ', "")
}

#[track_caller]
fn assert_shows(screen: &str, parts: &[&str]) {
    for part in parts {
        assert!(screen.contains(&part.replace(' ', "")), "no {part:?} in:\n{screen}");
    }
}

#[test]
fn the_preview_tells_what_the_card_then_does_and_leaves_no_trace() {
    let mut app = fight(&["strike"], &["spiker", "bomb"]);
    assert_shows(&press(&mut app, ""), &["│spiker loses 6││ │", "│hero loses 3││ │", "hero 60/60"]);
    assert_shows(&press(&mut app, "d"), &["> bomb 2/2", "│bomb dies││ │", "│spiker loses 2││ │"]);
    let screen = press(&mut app, " ");
    assert_shows(&screen, &["│ ││bomb dies│", "hero 58/60", "spiker 28/30", "2 energy"]);
    assert!(!screen.contains("loses6"), "{screen}");
}

#[test]
fn the_preview_does_not_give_away_a_draw() {
    let screen = press(&mut fight(&["gamble"; 7], &["worm"]), "");
    assert!(screen.contains("dependsonthecards") && !screen.contains("drawsgamble"), "{screen}");
}

#[test]
fn a_card_that_costs_too_much_is_refused_and_is_nothing_to_undo() {
    let mut app = fight(&["crush"; 2], &["worm"]);
    let (first, second) = (press(&mut app, ""), press(&mut app, " "));
    assert_shows(&second, &["You lack the energy", "worm 36/44 Vulnerable 2"]);
    assert_eq!((press(&mut app, " "), press(&mut app, "u")), (second, first));
}

#[test]
fn a_prompt_holds_the_rest_of_the_card_and_the_turn() {
    let mut app = fight(&["retreat"; 6], &["worm"]);
    let asked = press(&mut app, " ");
    assert_shows(&asked, &["Choose a card to discard", "block 8", "1 to draw"]);
    assert_eq!(press(&mut app, "e"), asked);
    assert_shows(&press(&mut app, " "), &["hero draws retreat", "0 to draw, 2 discarded"]);
    assert_eq!(press(&mut app, "u"), asked);
}

#[test]
fn the_hint_wins_a_fight() {
    let mut app = fight(&["defend", "rage", "strike"], &["wolf"]);
    assert_shows(&press(&mut app, "h"), &["Hint: play this card", "> (1) strike"]);
    assert_shows(&press(&mut app, " "), &["You have won", "wolf dies"]);
}

#[test]
fn undo_brings_back_every_earlier_screen_even_after_death() {
    let mut app = fight(&["conjure"; 5], &["worm", "worm", "bomb"]);
    let mut screens = vec![press(&mut app, "")];
    for key in [" ", "e"].into_iter().cycle().take(40) {
        if !screens[screens.len() - 1].contains("Youaredead") {
            screens.push(press(&mut app, key));
        }
    }
    assert_shows(&screens.pop().unwrap(), &["You are dead"]);
    screens.iter().rev().for_each(|screen| assert_eq!(press(&mut app, "u"), *screen));
    assert_eq!(press(&mut app, "u"), screens[0]);
}

#[test]
fn the_program_says_why_it_cannot_start() {
    for (foe, message) in [("hero", "error: there is no foe \"hero\": choose among worm"), ("worm", "needs a terminal")]
    {
        let output = Command::new(env!("CARGO_BIN_EXE_cards")).arg(foe).output().unwrap();
        let errors = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(1) && errors.contains(message), "{errors}");
    }
}
