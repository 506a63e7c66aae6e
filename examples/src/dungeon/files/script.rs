//! Script files: one tick a line.

use std::str::FromStr;

use super::{FileError, Level, Source};
use crate::dungeon::{
    Action, Command,
    grid::{Cell, Map, Offset},
    rules::inventory::SLOTS,
};

/// How each command is written.
const USAGE: [&str; 7] = [
    "move DIRECTION",
    "dash DIRECTION",
    "attack DIRECTION",
    "teleport COLUMN ROW",
    "take",
    "drag FROM TO [COUNT]",
    "wait",
];

/// What the creatures of a level do, tick by tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Script {
    /// One for each tick.
    pub turns: Vec<Turn>,
}

/// The commands of one tick.
#[derive(Clone, Debug, PartialEq)]
pub struct Turn {
    /// The line, in lower case, evenly spaced and without its comment.
    pub text: String,
    /// In the order written.
    pub commands: Vec<Command>,
}

impl Script {
    /// Reads a script for `level`. Letter case, spacing, blank lines and `#` comments do not count.
    ///
    /// # Errors
    ///
    /// If a command is malformed, or names a creature, cell or slot that does not exist.
    pub fn parse(source: &Source, level: &Level) -> Result<Self, FileError> {
        let mut turns = Vec::new();
        source.for_each_line(|line| {
            let line = line.split_once('#').map_or(line, |(code, _)| code).to_lowercase();
            let phrases: Vec<Vec<&str>> = line.split(';').map(words).filter(|words| !words.is_empty()).collect();
            if !phrases.is_empty() {
                turns.push(Turn {
                    text: phrases.iter().map(|words| words.join(" ")).collect::<Vec<_>>().join("; "),
                    commands: phrases.iter().map(|words| command(words, level)).collect::<Result<_, _>>()?,
                });
            }
            Ok(())
        })?;
        if turns.is_empty() {
            return Err(source.error("the script has no commands: write one tick a line, such as `move east`"));
        }
        Ok(Self { turns })
    }
}

/// Brackets and commas count as spaces, so that a cell can be written as the game prints it.
fn words(phrase: &str) -> Vec<&str> {
    phrase.split(|c: char| c.is_whitespace() || "(,)".contains(c)).filter(|word| !word.is_empty()).collect()
}

fn command(words: &[&str], level: &Level) -> Result<Command, String> {
    let find = |name: &str| level.creatures.iter().position(|creature| creature.0 == name);
    let (name, words) = match words {
        [name, rest @ ..] if find(name).is_some() => (*name, rest),
        [name, verb, ..] if usage(name).is_none() && usage(verb).is_some() => (*name, &words[1..]),
        _ => ("hero", words),
    };
    let actor = find(name).ok_or_else(|| {
        format!("the map has no creature {name:?}: names are hero, goblin1, goblin2, orc1 and so on, in reading order")
    })?;
    Ok(Command { actor, action: action(words, &level.map)? })
}

fn action(words: &[&str], map: &Map) -> Result<Action, String> {
    Ok(match *words {
        ["move", way] => Action::Move(direction(way)?),
        ["dash", way] => Action::Dash(direction(way)?),
        ["attack", way] => Action::Attack(direction(way)?),
        ["teleport", column, row] => Action::Teleport(cell(column, row, map)?),
        ["take"] => Action::Take,
        ["drag", from, to] => Action::Drag(slot(from)?, slot(to)?, None),
        ["drag", from, to, count] => Action::Drag(slot(from)?, slot(to)?, Some(number(count, "a count")?)),
        ["wait"] => Action::Wait,
        [verb, ..] => {
            return Err(match usage(verb) {
                Some(usage) => format!("expected `{usage}`, found {:?} (`;` separates commands)", words.join(" ")),
                None => format!("unknown command {verb:?}: the commands are {}", USAGE.join(", ")),
            });
        }
        [] => return Err("a name with no command after it".to_owned()),
    })
}

fn usage(verb: &str) -> Option<&'static str> {
    USAGE.into_iter().find(|usage| usage.split(' ').next() == Some(verb))
}

fn direction(word: &str) -> Result<Offset, String> {
    match word {
        "north" | "n" | "up" => Ok(Offset::NORTH),
        "east" | "e" | "right" => Ok(Offset::EAST),
        "south" | "s" | "down" => Ok(Offset::SOUTH),
        "west" | "w" | "left" => Ok(Offset::WEST),
        _ => Err(format!("unknown direction {word:?}: write north, east, south or west")),
    }
}

fn cell(column: &str, row: &str, map: &Map) -> Result<Cell, String> {
    let cell = Cell(number(column, "a column")?, number(row, "a row")?);
    let (width, height) = (map.rows.first().map_or(0, Vec::len), map.rows.len());
    map.get(cell).map(|_| cell).ok_or_else(|| format!("{cell} is off the map, which is (1, 1) to ({width}, {height})"))
}

/// A script counts slots from 1.
fn slot(word: &str) -> Result<usize, String> {
    let index = word.parse::<usize>().ok().and_then(|number| number.checked_sub(1)).filter(|&index| index < SLOTS);
    index.ok_or_else(|| format!("there is no slot {word:?}: slots are 1 to {SLOTS}"))
}

fn number<T: FromStr>(word: &str, meaning: &str) -> Result<T, String> {
    word.parse().map_err(|_| format!("{word:?} is not {meaning}: write a whole number, such as 3"))
}
