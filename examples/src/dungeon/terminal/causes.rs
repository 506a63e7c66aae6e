//! The last tick's causal trees, as lines for the screen.

use cascade::{Entity, Fate, Reason, Site, What, Why, explain::Source};
use ratatui::{style::Stylize, text::Line};

use crate::dungeon::{Game, view};

/// A tree for each event and mutation, and for a step of the hero's that was vetoed. The hero's come first.
pub fn of_last_tick(game: &Game, hero: Entity) -> Vec<Line<'static>> {
    let sim = game.simulation();
    let reasons = sim.why_not("movement::walk", hero).into_iter().flat_map(|answer| answer.reasons);
    let dropped = reasons.filter_map(|reason| if let Reason::Dropped(why) = reason { Some(why) } else { None });
    let happened = sim.all_events().map(|event| event.why()).chain(sim.all_mutations().map(|change| change.why()));
    let mut trees = Vec::from_iter(dropped.chain(happened.flatten()));
    // The dead lose each of their outputs for the same reason.
    let mut mourned = Vec::new();
    trees.retain(|why| match (why.what, why.source) {
        (What::Mutation { next: None, .. }, Source::Engine) => {
            let is_first = !mourned.contains(&why.entity);
            mourned.push(why.entity);
            is_first
        }
        _ => true,
    });
    trees.sort_by_key(|why| why.entity != hero);

    let mut lines = Vec::new();
    trees.iter().for_each(|why| add(&mut lines, game, why, ["", ""]));
    lines
}

/// Adds a node's line after the first of `indents`, and its causes after the second.
fn add(lines: &mut Vec<Line<'static>>, game: &Game, why: &Why<'_>, [own, below]: [&str; 2]) {
    let what = why.what.to_string();
    let mut line = Line::from(own.to_owned().dark_gray());
    line += format!("{} ", view::label(game, why.entity)).magenta();
    line += if own.is_empty() { what.bold() } else { what.into() };
    line += match why.what {
        What::Fact(_, Fate::Vetoed(veto)) => format!(" vetoed by {}", short(veto)).yellow(),
        What::Fact(_, fate) if fate != Fate::Accepted => format!(" {fate}").yellow(),
        What::Repeated(..) => " as above".dark_gray(),
        _ => "".into(),
    };
    line += match why.source {
        Source::Rule(rule) => format!("  {}", short(rule)).cyan(),
        Source::Engine => "".into(),
        source => format!("  {source}").green(),
    };
    lines.push(line);
    for (place, cause) in (1..).zip(&why.causes) {
        let branches = if place == why.causes.len() && why.omitted == 0 { ["└ ", "  "] } else { ["├ ", "│ "] };
        let [own, below] = branches.map(|branch| format!("{below}{branch}"));
        add(lines, game, cause, [&own, &below]);
    }
    if why.omitted > 0 {
        lines.push(format!("{below}└ … {} more", why.omitted).dark_gray().into());
    }
}

/// Such as `wound combat.rs:99`.
fn short(rule: &Site) -> String {
    format!("{} {}:{}", rule.name(), rule.file().rsplit(['/', '\\']).next().unwrap_or_default(), rule.line())
}
