//! Turns keys into turns, and takes turns back.

use std::error::Error;

use cascade::{Entity, Snapshot};
use ratatui::{
    crossterm::event::{KeyCode, KeyEvent, KeyModifiers},
    text::Line,
};

use super::{causes, monsters, scene::Scene};
use crate::dungeon::{
    Action, Command, Session, Turn,
    grid::{Cell, Offset},
    view,
};

/// How many lines a key scrolls the causes by.
const SCROLL: usize = 5;

/// A game that is played by keys.
pub struct App<'a> {
    pub(super) session: &'a mut Session,
    pub(super) scene: Scene,
    pub(super) hero: Entity,
    /// The hero's place among the level's creatures.
    actor: usize,
    pub(super) last: Account,
    /// For each turn, the point before it, and the account that was on the screen then.
    pub(super) past: Vec<(Snapshot, Account)>,
    /// The cell that the player is choosing for a teleport.
    pub(super) target: Option<Cell>,
    pub(super) scroll: usize,
    has_quit: bool,
}

/// What happened in a turn, and why.
#[derive(Default)]
pub(super) struct Account {
    pub news: String,
    pub causes: Vec<Line<'static>>,
}

impl<'a> App<'a> {
    /// Opens the session's game, with tracing on.
    ///
    /// # Errors
    ///
    /// If the first tick fails.
    pub fn new(session: &'a mut Session) -> Result<Self, Box<dyn Error>> {
        session.open()?;
        let heroes = session.game.creatures().enumerate().find(|&(_, (_, name))| name == "hero");
        let (actor, (hero, _)) = heroes.ok_or("the level has no hero")?;
        let sim = session.game.simulation_mut();
        sim.set_tracing(true);
        let mut scene = Scene::new(sim);
        scene.update();
        let (last, past) = Default::default();
        Ok(Self { session, scene, hero, actor, last, past, target: None, scroll: 0, has_quit: false })
    }

    /// Whether the player has asked to leave.
    pub fn has_quit(&self) -> bool {
        self.has_quit
    }

    /// Does what a key means, if anything.
    ///
    /// # Errors
    ///
    /// If a tick fails.
    pub fn press(&mut self, key: KeyEvent) -> Result<(), Box<dyn Error>> {
        if key.is_release() {
            return Ok(());
        }
        match key.code {
            KeyCode::Char(letter) if key.modifiers.contains(KeyModifiers::CONTROL) => self.has_quit = letter == 'c',
            KeyCode::Char('q') => self.has_quit = true,
            KeyCode::Char('u') | KeyCode::Backspace => self.undo()?,
            KeyCode::PageUp | KeyCode::Char('[') => self.scroll = self.scroll.saturating_sub(SCROLL),
            KeyCode::PageDown | KeyCode::Char(']') if self.scroll + SCROLL < self.last.causes.len() => {
                self.scroll += SCROLL
            }
            // The dead can only undo.
            _ => {
                if let Some(cell) = self.scene.cell(self.hero)
                    && let Some(action) = self.action(key, cell)
                {
                    self.take_turn(action, cell)?;
                }
            }
        }
        self.scene.update();
        Ok(())
    }

    /// What the hero at `cell` does at a key. Aiming a teleport takes no turn.
    fn action(&mut self, key: KeyEvent, cell: Cell) -> Option<Action> {
        let is_shifted =
            key.modifiers.contains(KeyModifiers::SHIFT) || key.code.as_char().is_some_and(char::is_uppercase);
        match (self.target.take(), direction(key.code), key.code) {
            (Some(target), Some(way), _) => {
                self.target = Some(self.session.game.map().get(target + way).map_or(target, |_| target + way));
                None
            }
            (Some(target), _, code) => {
                matches!(code, KeyCode::Enter | KeyCode::Char('t')).then_some(Action::Teleport(target))
            }
            (_, Some(way), _) if is_shifted => Some(Action::Dash(way)),
            (_, Some(way), _) if self.scene.creature_at(cell + way).is_some() => Some(Action::Attack(way)),
            (_, Some(way), _) => Some(Action::Move(way)),
            (.., KeyCode::Char('t')) => {
                self.target = Some(cell);
                None
            }
            (.., KeyCode::Char('g')) => Some(Action::Take),
            (.., KeyCode::Char(' ' | '.')) => Some(Action::Wait),
            (.., KeyCode::Char(digit @ '2'..='4')) => Some(Action::Drag(digit as usize - '1' as usize, 0, None)),
            _ => None,
        }
    }

    fn take_turn(&mut self, action: Action, cell: Cell) -> Result<(), Box<dyn Error>> {
        let before = self.session.game.simulation_mut().snapshot()?;
        let mut commands = vec![Command { actor: self.actor, action }];
        commands.extend(monsters::commands(&self.session.game, &self.scene, cell));
        self.session.play(&Turn { text: format!("{action:?}"), commands })?;

        let game = &self.session.game;
        let account = Account { news: view::news(game).to_string(), causes: causes::of_last_tick(game, self.hero) };
        self.past.push((before, std::mem::replace(&mut self.last, account)));
        self.scroll = 0;
        Ok(())
    }

    fn undo(&mut self) -> Result<(), Box<dyn Error>> {
        if let Some((before, account)) = self.past.pop() {
            self.session.game.simulation_mut().restore(&before)?;
            (self.last, self.target, self.scroll) = (account, None, 0);
        }
        Ok(())
    }
}

fn direction(code: KeyCode) -> Option<Offset> {
    match code.as_char().map_or(code, |letter| KeyCode::Char(letter.to_ascii_lowercase())) {
        KeyCode::Up | KeyCode::Char('w' | 'k') => Some(Offset::NORTH),
        KeyCode::Right | KeyCode::Char('d' | 'l') => Some(Offset::EAST),
        KeyCode::Down | KeyCode::Char('s' | 'j') => Some(Offset::SOUTH),
        KeyCode::Left | KeyCode::Char('a' | 'h') => Some(Offset::WEST),
        _ => None,
    }
}
