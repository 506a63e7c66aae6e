//! Draws the screen.

use ratatui::{
    Frame,
    layout::{
        Constraint::{Fill, Length, Max},
        Layout, Rect,
    },
    style::{Color, Stylize},
    text::{Line, Span},
    widgets::{Block, Paragraph, Wrap},
};

use super::App;
use crate::dungeon::{
    files::{ITEMS, SPECIES},
    grid::{Cell, Tile},
    rules::combat::Species,
    view,
};

/// The board shows at most this many columns and rows, around the hero.
const SIGHT: (usize, usize) = (22, 9);

const KEYS: [(&str, &str); 9] = [
    ("arrows", "move, attack"),
    ("shift", "dash"),
    ("g", "take"),
    ("2-4", "wield"),
    ("t", "teleport"),
    ("space", "wait"),
    ("u", "undo"),
    ("[ ]", "scroll"),
    ("q", "quit"),
];
const AIMING_KEYS: [(&str, &str); 3] = [("arrows", "aim"), ("enter", "teleport"), ("esc", "stay")];

impl App<'_> {
    /// Draws the board, the creatures, the last turn's causes and the keys.
    pub fn draw(&self, frame: &mut Frame<'_>) {
        let rows = &self.session.game.map().rows;
        let (columns, height) = (rows[0].len().clamp(8, SIGHT.0) as u16, rows.len().clamp(7, SIGHT.1) as u16);
        let keys = if self.target.is_some() { &AIMING_KEYS[..] } else { &KEYS };
        let keys = Line::from_iter(
            keys.iter().flat_map(|(key, effect)| [key.bold(), format!("\u{a0}{effect}  ").dark_gray()]),
        );
        let help_height = keys.width().div_ceil(frame.area().width.max(1).into()) as u16;
        let [top, why, help] = Layout::vertical([Length(height + 2), Fill(1), Length(help_height)]).areas(frame.area());
        let [board, status] = Layout::horizontal([Max(2 * columns + 3), Fill(1)]).areas(top);

        let block = panel(format!("Turn {}", self.session.game.simulation().tick_number() - 1));
        frame.render_widget(Paragraph::new(self.board(block.inner(board))).block(block), board);
        frame.render_widget(Paragraph::new(self.status()).block(panel(self.headline())), status);

        let causes = &self.last.causes[self.scroll..];
        let hidden = causes.len().saturating_sub(why.height.saturating_sub(2).into());
        let more = Line::from(if hidden > 0 { format!(" {hidden} more ") } else { String::new() });
        let hint = if self.past.is_empty() { "Each turn is explained here." } else { "Nothing happened." };
        let lines = if causes.is_empty() { vec![hint.dark_gray().into()] } else { causes.to_vec() };
        frame.render_widget(Paragraph::new(lines).block(panel("Why").title_bottom(more.right_aligned())), why);
        frame.render_widget(Paragraph::new(keys).wrap(Wrap { trim: true }), help);
    }

    fn headline(&self) -> &'static str {
        match (self.scene.cell(self.hero), self.scene.species.values.len()) {
            (None, _) => "You are dead: u undoes",
            _ if self.scene.velocities.get(self.hero).is_some() => "You are sliding",
            (_, 1) => "The dungeon is yours",
            _ => "Slay the monsters",
        }
    }

    fn board(&self, area: Rect) -> Vec<Line<'static>> {
        let rows = &self.session.game.map().rows;
        let Cell(column, row) = self.target.or(self.scene.cell(self.hero)).unwrap_or(Cell(1, 1));
        let around = |middle: i32, room: u16, size: usize| {
            let (room, size) = (i32::from(room), size as i32);
            let first = middle.saturating_sub(room / 2).min(size - room + 1).max(1);
            first..=size.min(first + room - 1)
        };
        let line = |row| {
            let cells = around(column, area.width / 2, rows[0].len()).map(|column| Cell(column, row));
            Line::from_iter(cells.flat_map(|cell| [" ".into(), self.glyph(cell)]))
        };
        around(row, area.height, rows.len()).map(line).collect()
    }

    fn glyph(&self, cell: Cell) -> Span<'static> {
        let species = self.scene.creature_at(cell).and_then(|creature| self.scene.species.get(creature));
        let pile = self.scene.piles.values.values().find(|pile| pile.cell == cell);
        let (glyph, colour) = match (species, pile, self.session.game.map().tile(cell)) {
            (Some(species), ..) => (view::glyph(&SPECIES, species), colour(*species)),
            (_, Some(pile), _) => (view::glyph(&ITEMS, &pile.stack.item), Color::Yellow),
            (.., tile @ Tile::Floor) => (view::glyph(&Tile::GLYPHS, &tile), Color::DarkGray),
            (.., tile @ Tile::Wall) => (view::glyph(&Tile::GLYPHS, &tile), Color::Gray),
            (.., tile) => (view::glyph(&Tile::GLYPHS, &tile), Color::Cyan),
        };
        let glyph = glyph.unwrap_or('?').to_string().fg(colour);
        if self.target == Some(cell) { glyph.reversed() } else { glyph }
    }

    /// The hero, what the hero carries, the news, and then as many monsters as there is room for.
    fn status(&self) -> Vec<Line<'static>> {
        let health = |(creature, name): (_, &str)| {
            let (species, health) = (*self.scene.species.get(creature)?, self.scene.healths.get(creature)?.0);
            let full = species.health().0;
            let [left, lost] = [health.min(full), full.saturating_sub(health)].map(|points| points as usize);
            let bar = ["█".repeat(left).fg(colour(species)), "░".repeat(lost).dark_gray()];
            Some(Line::from_iter([format!(" {name:<9}{health:>2} ").into()].into_iter().chain(bar)))
        };
        let slots = self.scene.inventories.get(self.hero).map(|inventory| {
            let names = ["hand", "2", "3", "4"].into_iter().zip(inventory.0);
            Line::from_iter(
                names.flat_map(|(name, stack)| [format!(" {name}: ").dark_gray(), view::slot(stack).yellow()]),
            )
        });
        let news = self.last.news.lines().map(|line| format!(" {}", line.trim()).italic().into());
        let monsters = self.session.game.creatures().filter(|&(creature, _)| creature != self.hero);
        health((self.hero, "hero")).into_iter().chain(slots).chain(news).chain(monsters.filter_map(health)).collect()
    }
}

fn panel(title: impl std::fmt::Display) -> Block<'static> {
    Block::bordered().border_style(Color::DarkGray).title(format!(" {title} ").reset().bold())
}

fn colour(species: Species) -> Color {
    match species {
        Species::Hero => Color::LightBlue,
        Species::Goblin => Color::LightGreen,
        Species::Orc => Color::LightRed,
    }
}
