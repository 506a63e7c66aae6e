//! The game as text. Like any consumer, it only reads state, mutations and events.

use std::fmt::{self, Display};

use cascade::{Entity, Event, Output, TickReport, history::RecordedTick};

use super::{
    Game,
    files::{ITEMS, SPECIES},
    grid::{Cell, Tile},
    rules::{
        combat::{Health, Slain, Species},
        footsteps::Footstep,
        inventory::{Inventory, Pile, Refused, Stack},
        movement::{Blocked, Obstacle, Position},
        physics::Velocity,
    },
};

/// The last tick: a heading with `title`, its mutations, its events and the board.
pub fn tick(game: &Game, title: &str, report: &TickReport) -> impl Display {
    fmt::from_fn(move |f| {
        writeln!(f, "tick {}: {title}", report.tick)?;
        write!(f, "{}{}", changes(game), news(game))?;
        if report.vetoed > 0 {
            writeln!(f, "  moves ignored during a dash or a slide: {}", report.vetoed)?;
        }
        for &actor in game.ignored() {
            writeln!(f, "  {} is dead, and ignores a command", label(game, actor))?;
        }
        board(game).fmt(f)
    })
}

/// The same for a tick that was replayed, with its inputs as the title.
pub fn replayed(game: &Game, record: &RecordedTick) -> impl Display {
    let (tick, title) = (record.tick, inputs(game, record));
    fmt::from_fn(move |f| write!(f, "tick {tick}: {title}\n{}{}{}", changes(game), news(game), board(game)))
}

/// A recorded tick's inputs, in one line.
pub fn inputs(game: &Game, record: &RecordedTick) -> String {
    let inputs =
        Vec::from_iter(record.inputs.iter().map(|input| format!("{} {}", label(game, input.entity), input.text)));
    if inputs.is_empty() { "no input".to_owned() } else { inputs.join("; ") }
}

/// The last tick's mutations, a line each.
fn changes(game: &Game) -> impl Display {
    fmt::from_fn(move |f| {
        mutations(f, game, |species: &Species| format!("{species:?}"))?;
        mutations(f, game, |position: &Position| position.0.to_string())?;
        mutations(f, game, |&Velocity(offset)| format!("({:+}, {:+})", offset.0, offset.1))?;
        mutations(f, game, |footstep: &Footstep| format!("{footstep:?}"))?;
        mutations(f, game, |health: &Health| health.0.to_string())?;
        mutations(f, game, |&Inventory(slots)| format!("[{}]", slots.map(slot).join(", ")))?;
        mutations(f, game, |pile: &Pile| format!("{} at {}", slot(Some(pile.stack)), pile.cell))
    })
}

/// The last tick's events, a line each.
pub fn news(game: &Game) -> impl Display {
    fmt::from_fn(move |f| {
        events(f, game, |Blocked { at, by }| match *by {
            Obstacle::Wall => format!("is blocked at {at} by a wall"),
            Obstacle::Creature(other) => format!("is blocked at {at} by {}", label(game, other)),
            Obstacle::Rival => format!("is blocked at {at}, which another creature wants too"),
        })?;
        events(f, game, |reason: &Refused| format!("is refused: {reason}"))?;
        events(f, game, |Slain| "is slain".to_owned())
    })
}

/// The map with the creatures and piles on it, in the glyphs of a map file.
pub fn board(game: &Game) -> impl Display {
    let state = game.simulation().state();
    let creature = move |cell| glyph(&SPECIES, state.get(state.index(Position::BY_VALUE).get(&cell)?)?);
    let pile = move |cell| glyph(&ITEMS, &state.get::<Pile>(state.index(Pile::NEAR_CELL).at(&cell).min()?)?.stack.item);
    fmt::from_fn(move |f| {
        for (row, tiles) in (1..).zip(&game.map().rows) {
            for (column, tile) in (1..).zip(tiles) {
                let cell = Cell(column, row);
                let topmost = creature(cell).or_else(|| pile(cell)).or_else(|| glyph(&Tile::GLYPHS, tile));
                write!(f, "{}", topmost.unwrap_or('?'))?;
            }
            writeln!(f)?;
        }
        Ok(())
    })
}

fn mutations<S: Output>(f: &mut fmt::Formatter<'_>, game: &Game, show: impl Fn(&S) -> String) -> fmt::Result {
    let sim = game.simulation();
    let Some(output) = sim.output_id::<S>() else { return Ok(()) };
    for change in sim.mutations::<S>() {
        let [previous, next] = [change.previous(), change.next()].map(|value| value.map_or("none".to_owned(), &show));
        writeln!(f, "  {} {output}: {previous} -> {next}", label(game, change.entity()))?;
    }
    Ok(())
}

fn events<E: Event>(f: &mut fmt::Formatter<'_>, game: &Game, show: impl Fn(&E) -> String) -> fmt::Result {
    game.simulation().events().try_for_each(|(entity, event)| writeln!(f, "  {} {}", label(game, entity), show(event)))
}

/// A creature's name, or any other entity's handle.
pub fn label(game: &Game, entity: Entity) -> String {
    game.name(entity).map_or_else(|| entity.to_string(), str::to_owned)
}

pub(super) fn slot(stack: Option<Stack>) -> String {
    stack.map_or("-".to_owned(), |Stack { item, count }| format!("{count} {item:?}"))
}

pub(super) fn glyph<T: PartialEq>(table: &[(char, T)], wanted: &T) -> Option<char> {
    table.iter().find(|(_, value)| value == wanted).map(|&(glyph, _)| glyph)
}
