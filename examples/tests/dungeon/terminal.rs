use examples::dungeon::{Level, Outputs, Session, Source, terminal::App};
use ratatui::{Terminal, backend::TestBackend, crossterm::event::KeyCode};

pub fn session(map: &str, outputs: Outputs) -> Session {
    Session::start(&Level::parse(&Source::new("map", map)).unwrap(), None, outputs).unwrap()
}

/// Presses the keys, and gives the screen without its spaces.
pub fn press(app: &mut App, keys: &str) -> String {
    keys.chars().for_each(|key| app.press(KeyCode::Char(key).into()).unwrap());
    let mut terminal = Terminal::new(TestBackend::new(100, 40)).unwrap();
    terminal.draw(|frame| app.draw(frame)).unwrap();
    terminal.backend().to_string().replace(' ', "")
}

#[track_caller]
fn assert_shows(map: &str, keys: &str, parts: &[&str]) {
    let screen = press(&mut App::new(&mut session(map, Outputs::default())).unwrap(), keys);
    for part in parts {
        assert!(screen.contains(&part.replace(' ', "")), "no {part:?} in:\n{screen}");
    }
}

#[test]
fn a_monster_closes_in_and_the_panel_explains_its_blow() {
    let causes =
        ["hero Health(20) -> Health(18) wound combat.rs:", "└ hero Damage(2) land", "└ goblin1 Attack(Offset(-1, 0))"];
    assert_shows("#@..g#", "..", &["#@g..#", "Turn 2"]);
    assert_shows("#@..g#", "...", &causes);
}

#[test]
fn a_wielded_sword_wins_the_dungeon() {
    assert_shows("@/#.g", "g2tdddtd", &["hand: 1 Sword", "goblin1 is slain", "The dungeon is yours", "..#@$"]);
}

#[test]
fn a_step_during_a_slide_is_explained_by_its_veto() {
    assert_shows("@~~~~~~", "Dd", &["You are sliding", "Walk(Offset(1, 0)) vetoed by skid"]);
}

#[test]
fn the_dead_take_no_turn_but_can_undo() {
    assert_shows("o@o", "......", &["You are dead", "Turn 3"]);
    assert_shows("o@o", "......u", &["o@o", "hero 4", "Turn 2"]);
}

#[test]
fn undo_brings_back_every_earlier_screen() {
    for seed in 0..5 {
        let (mut rng, mut session) =
            (fastrand::Rng::with_seed(seed), session("g.$~~v\n.@/.o<\nb..g..", Outputs::default()));
        let mut app = App::new(&mut session).unwrap();
        let mut screens = vec![press(&mut app, "")];
        while screens.len() < 15 && !screens[screens.len() - 1].contains("Youaredead") {
            screens.push(press(&mut app, rng.choice(["w", "a", "s", "d", "D", "g", "2", "."]).unwrap()));
        }
        screens.pop();
        screens.iter().rev().for_each(|screen| assert_eq!(press(&mut app, "u"), *screen));
        assert_eq!(press(&mut app, "u"), screens[0]);
    }
}

#[test]
fn the_board_follows_the_hero_and_any_size_of_terminal_will_do() {
    let map = format!("{}@$", ".".repeat(200));
    assert_shows(&map, "", &["..@$"]);
    let mut session = session(&map, Outputs::default());
    let app = App::new(&mut session).unwrap();
    for (width, height) in [(0, 0), (1, 1), (5, 3), (20, 10), (400, 100)] {
        Terminal::new(TestBackend::new(width, height)).unwrap().draw(|frame| app.draw(frame)).unwrap();
    }
}
