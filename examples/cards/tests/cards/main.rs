//! The card battler: its agreement with the baseline, its rules, its hint, its saves, its terminal and its duel.

mod agreement;
mod duel;
mod hint;
mod rules;
mod saves;
mod terminal;

use cards::data::Content;

fn cards(content: &Content, names: &[&str]) -> Vec<usize> {
    names.iter().map(|name| content.card(name)).collect()
}
