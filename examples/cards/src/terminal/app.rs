//! Turns keys into actions, tries them beforehand, and takes them back.

use std::{error::Error, mem};

use cascade::{EventSubscription, Snapshot, prelude::*};
use ratatui::crossterm::event::{KeyCode, KeyEvent, KeyModifiers};

use super::words;
use crate::{
    data::{Anim, Content, Effect, Piles},
    hint,
    referee::{self, Refused},
    rules::{
        self,
        actions::{Action, start},
        deck::Shuffle,
        effects::Cast,
        units::foes,
    },
    view::is_over,
};

#[cascade::schema(rules, referee)]
struct Refereed;

/// A fight that is played by keys.
pub struct App {
    pub(super) content: Content,
    pub(super) sim: Simulation,
    pub(super) hero: Entity,
    /// The chosen place in the hand, and among the living foes.
    pub(super) slot: usize,
    foe: usize,
    /// What the chosen card would do.
    pub(super) preview: Vec<String>,
    /// What the last action did. It comes from `anims`, which no preview or hint reaches.
    pub(super) news: Vec<String>,
    anims: EventSubscription<Anim>,
    /// For each action, the point before it, and the news that was on the screen then.
    past: Vec<(Snapshot, Vec<String>)>,
    /// Shown until the next key.
    pub(super) hint: Option<Action>,
    has_quit: bool,
}

impl App {
    /// Shuffles the `deck` by the `seed`, and deals a hand against the named `foes`.
    ///
    /// # Errors
    ///
    /// If the content has no such foe, or a tick fails.
    pub fn new(content: Content, deck: Vec<usize>, foes: &[&str], seed: u64) -> Result<Self, Box<dyn Error>> {
        let known = Vec::from_iter(content.units[1..].iter().map(|unit| &*unit.name));
        if let Some(unknown) = foes.iter().find(|name| !known.contains(name)) {
            return Err(format!("there is no foe {unknown:?}: choose among {}", known.join(", ")).into());
        }
        let (mut sim, hero) = start(Refereed, &content, Piles { draw: deck, ..Piles::default() }, foes);
        sim.reseed(seed);
        sim.emit(hero, Shuffle);
        sim.emit(hero, Cast(Effect::TurnStart, hero, hero));
        sim.tick()?;
        let (anims, (preview, news, past)) = (sim.subscribe_events(), Default::default());
        let mut app =
            Self { content, sim, hero, slot: 0, foe: 0, preview, news, anims, past, hint: None, has_quit: false };
        app.preview = app.try_chosen()?;
        Ok(app)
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
        self.hint = None;
        match key.code {
            KeyCode::Char(letter) if key.modifiers.contains(KeyModifiers::CONTROL) => self.has_quit = letter == 'c',
            KeyCode::Char('q') => self.has_quit = true,
            KeyCode::Char('u') | KeyCode::Backspace => self.undo()?,
            _ if is_over(self.sim.state(), self.hero) => {}
            KeyCode::Char('w') | KeyCode::Up => self.slot = self.slot.saturating_sub(1),
            KeyCode::Char('s') | KeyCode::Down => self.slot += 1,
            KeyCode::Char('a') | KeyCode::Left => self.foe = self.foe.saturating_sub(1),
            KeyCode::Char('d') | KeyCode::Right => self.foe += 1,
            KeyCode::Char(' ') | KeyCode::Enter => self.chosen().map_or(Ok(()), |action| self.act(action))?,
            KeyCode::Char('e') => self.act(Action::End)?,
            KeyCode::Char('h') => self.choose_hint()?,
            _ => {}
        }
        self.slot = self.slot.min(self.hand().len().saturating_sub(1));
        self.foe = self.foe.min(foes(self.sim.state(), self.hero).count().saturating_sub(1));
        self.preview = self.try_chosen()?;
        Ok(())
    }

    pub(super) fn hand(&self) -> &[usize] {
        self.sim.get::<Piles>(self.hero).map_or(&[], |piles| &piles.hand)
    }

    pub(super) fn target(&self) -> Option<Entity> {
        foes(self.sim.state(), self.hero).nth(self.foe)
    }

    /// What Enter would do.
    fn chosen(&self) -> Option<Action> {
        let target = self.target().filter(|_| self.slot < self.hand().len())?;
        let is_asked = self.sim.state().is_waiting(self.hero);
        Some(if is_asked { Action::Choose(self.slot) } else { Action::Play(self.slot, target) })
    }

    /// Takes the chosen action in a speculation, and tells what it did until the first draw, which is a secret.
    fn try_chosen(&mut self) -> Result<Vec<String>, TickError> {
        let Some(action) = self.chosen() else { return Ok(Vec::new()) };
        self.sim.speculate(|sim| {
            sim.emit(self.hero, action);
            sim.tick()?;
            if is_refused(sim) {
                return Ok(vec!["You lack the energy.".to_owned()]);
            }
            let mut lines = Vec::new();
            for (unit, anim) in sim.events::<Anim>() {
                if let Anim::Drew(_) = anim {
                    lines.push("hero draws, and the rest depends on the cards".to_owned());
                    break;
                }
                lines.push(words::anim(sim.state(), &self.content, unit, anim));
            }
            Ok(lines)
        })
    }

    fn act(&mut self, action: Action) -> Result<(), Box<dyn Error>> {
        let before = self.sim.snapshot()?;
        self.sim.emit(self.hero, action);
        self.sim.tick()?;
        if !is_refused(&self.sim) {
            let tell = |(unit, anim): &(Entity, Anim)| words::anim(self.sim.state(), &self.content, *unit, anim);
            let news = self.anims.read().iter().map(tell).collect();
            self.past.push((before, mem::replace(&mut self.news, news)));
        }
        Ok(())
    }

    fn undo(&mut self) -> Result<(), Box<dyn Error>> {
        if let Some((before, news)) = self.past.pop() {
            self.sim.restore(&before)?;
            self.news = news;
        }
        Ok(())
    }

    /// Moves the cursors to the best action.
    fn choose_hint(&mut self) -> Result<(), TickError> {
        self.hint = hint::best_action(&self.sim, &self.content, self.hero)?;
        match self.hint {
            Some(Action::Play(slot, target)) => {
                self.slot = slot;
                self.foe = foes(self.sim.state(), self.hero).take_while(|&foe| foe != target).count();
            }
            Some(Action::Choose(slot)) => self.slot = slot,
            Some(Action::End) | None => {}
        }
        Ok(())
    }
}

fn is_refused(sim: &Simulation) -> bool {
    sim.events::<Refused>().next().is_some()
}
