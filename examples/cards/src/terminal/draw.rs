//! The screen: the units, the hand, and beside each other the preview and the news.

use ratatui::{
    Frame,
    layout::{Constraint, Layout},
    style::Stylize,
    text::{Line, Text},
    widgets::{self, Paragraph},
};

use super::{App, words};
use crate::{
    data::Piles,
    rules::{
        actions::Action,
        block::Block,
        energy::Energy,
        health::Health,
        turns::Intent,
        units::{Member, roster},
    },
    view::{ALL_STATUSES, is_over, stacks},
};

const KEYS: &str = "↑↓ card  ←→ foe  Enter play  e end the turn  h hint  u undo  q quit";

impl App {
    /// Draws the whole screen.
    pub fn draw(&self, frame: &mut Frame) {
        let units = Text::from_iter(roster(self.sim.state()).iter().filter_map(|member| self.unit(member)));
        let hand = Text::from_iter(self.hand().iter().enumerate().map(|(slot, &card)| self.card(slot, card)));
        let [units_rows, hand_rows] = [&units, &hand].map(|text| Constraint::Length(text.height() as u16 + 2));
        let rows = Layout::vertical([units_rows, hand_rows, Constraint::Fill(1), Constraint::Length(2)]);
        let [units_area, hand_area, below, footer] = frame.area().layout(&rows);
        let [preview_area, news_area] = below.layout(&Layout::horizontal([Constraint::Fill(1); 2]));

        let [preview, news] =
            [&self.preview, &self.news].map(|lines| Text::from_iter(lines.iter().map(String::as_str)));
        for (title, text, area) in [
            ("Units".to_owned(), units, units_area),
            (self.hand_title(), hand, hand_area),
            ("Preview".to_owned(), preview, preview_area),
            ("Last action".to_owned(), news, news_area),
        ] {
            frame.render_widget(Paragraph::new(text).block(widgets::Block::bordered().title(title)), area);
        }
        frame.render_widget(Text::from_iter([self.advice().yellow(), KEYS.dark_gray()]), footer);
    }

    /// A living unit's line.
    fn unit(&self, &Member { unit, kind, side }: &Member) -> Option<Line<'static>> {
        let state = self.sim.state();
        let (health, block, intent) = state.query::<(&Health, &Block, &Intent)>().get(unit)?;
        let name = words::name(state, &self.content, unit);
        let mut line = chosen_if(self.target() == Some(unit), format!("{name:<9}"));
        let health = format!("{:>3}/{:<3}", health.now, health.most);
        line += if side == 0 { health.green() } else { health.red() };
        if block.0 > 0 {
            line += format!(" block {}", block.0).cyan();
        }
        let held = ALL_STATUSES.map(|status| (status, stacks(state, unit, status)));
        line.extend(held.iter().filter(|held| held.1 != 0).map(|(status, n)| format!(" {status:?} {n}").magenta()));
        if let moves @ [_, ..] = &self.content.units[kind].moves[..] {
            line += format!("  next: {}", words::lines(&self.content, &moves[intent.0 % moves.len()])).dark_gray();
        }
        Some(line)
    }

    fn card(&self, slot: usize, card: usize) -> Line<'static> {
        let card = &self.content.cards[card];
        let text = words::lines(&self.content, &card.lines);
        chosen_if(slot == self.slot, format!("({}) {:<9} {text}", card.cost, card.name))
    }

    fn hand_title(&self) -> String {
        self.sim.state().query::<(&Energy, &Piles)>().get(self.hero).map_or_else(String::new, |(energy, piles)| {
            format!("Hand: {} energy, {} to draw, {} discarded", energy.0, piles.draw.len(), piles.discard.len())
        })
    }

    fn advice(&self) -> &'static str {
        let state = self.sim.state();
        match self.hint {
            _ if !state.is_alive(self.hero) => "You are dead.",
            _ if is_over(state, self.hero) => "You have won.",
            Some(Action::End) => "Hint: end the turn.",
            Some(Action::Play(..)) => "Hint: play this card at this foe.",
            Some(Action::Choose(_)) => "Hint: discard this card.",
            None if state.is_waiting(self.hero) => "Choose a card to discard.",
            None => "",
        }
    }
}

fn chosen_if(is_chosen: bool, text: String) -> Line<'static> {
    if is_chosen { format!("> {text}").bold().into() } else { format!("  {text}").into() }
}
