//! Plays a seat by lines of text.

use std::io::{BufRead, Write};

use cascade::prelude::*;

use super::{
    Client, Result,
    rules::Phase,
    views::{Counts, Hand, Stacks, Unit},
};
use crate::{
    data::{Anim, Content},
    referee::Refused,
    rules::actions::Action,
    view::ALL_STATUSES,
};

/// Plays until the duel or the input ends.
///
/// # Errors
///
/// If the input, the output or the connection fails.
pub fn play(client: &mut Client, content: &Content, input: impl BufRead, mut output: impl Write) -> Result<()> {
    let mut lines = input.lines();
    while let Some(phase) = client.phase() {
        if phase != Phase::Resting {
            show(client, content, &mut output)?;
            let Some(line) = lines.next().transpose()? else { return Ok(()) };
            let Some(choice) = parse(client, &line) else {
                writeln!(output, "That is no move.")?;
                continue;
            };
            client.send(choice)?;
        }
        hear_tick(client, content, &mut output)?;
    }
    Ok(writeln!(output, "{}", if client.replica.is_alive(client.hero()) { "You have won." } else { "You are dead." })?)
}

/// The living units, in the order in which they are shown.
fn units(client: &Client) -> impl Iterator<Item = (Entity, &Unit, &Stacks)> {
    client.replica.state().query().into_iter()
}

fn show(client: &Client, content: &Content, output: &mut impl Write) -> Result<()> {
    for (number, (entity, Unit { name, side, health, block }, stacks)) in units(client).enumerate() {
        write!(output, "unit {number}: {name} of seat {side}, {health} health, {block} block")?;
        for (status, stacks) in ALL_STATUSES.iter().zip(stacks.0).filter(|&(_, stacks)| stacks != 0) {
            write!(output, ", {stacks} {status:?}")?;
        }
        if let Some(Counts { energy, hand, draw }) = client.replica.get(entity) {
            write!(output, ", {energy} energy, {hand} in hand, {draw} to draw")?;
        }
        writeln!(output)?;
    }
    for (slot, &card) in client.replica.get::<Hand>(client.hero()).iter().flat_map(|hand| &hand.0).enumerate() {
        writeln!(output, "card {slot}: {}, for {} energy", content.cards[card].name, content.cards[card].cost)?;
    }
    Ok(match client.phase() {
        Some(Phase::Discarding) => writeln!(output, "Type the number of a card to discard."),
        _ => writeln!(output, "Type a card's number and perhaps a unit's, or e to end the turn."),
    }?)
}

fn parse(client: &Client, line: &str) -> Option<Action> {
    if line.trim() == "e" {
        return Some(Action::End);
    }
    let numbers: Vec<usize> = line.split_whitespace().map(|word| word.parse().ok()).collect::<Option<_>>()?;
    let side = client.replica.get::<Unit>(client.hero())?.side;
    match numbers[..] {
        [slot] if client.phase() == Some(Phase::Discarding) => Some(Action::Choose(slot)),
        [slot] => Some(Action::Play(slot, units(client).find(|(_, unit, _)| unit.side != side)?.0)),
        [slot, unit] => Some(Action::Play(slot, units(client).nth(unit)?.0)),
        _ => None,
    }
}

/// Waits for a tick or a refusal, and tells of it.
fn hear_tick(client: &mut Client, content: &Content, output: &mut impl Write) -> Result<()> {
    let tick = client.replica.tick_number();
    while client.replica.tick_number() == tick {
        if let Some(reason) = client.receive()? {
            return Ok(writeln!(output, "Refused: {reason}")?);
        }
    }
    let replica = &client.replica;
    for (entity, anim) in replica.events::<Anim>() {
        let dead = || replica.mutations::<Unit>().find(|change| change.entity() == entity)?.previous();
        let name =
            replica.get(entity).or_else(dead).map_or("a unit".into(), |it| format!("{} of seat {}", it.name, it.side));
        match *anim {
            Anim::Played(card) => writeln!(output, "  {name} plays {}", content.cards[card].name),
            Anim::Drew(card) => writeln!(output, "  {name} draws {}", content.cards[card].name),
            _ => writeln!(output, "  {name}: {anim:?}"),
        }?;
    }
    Ok(replica.events::<Refused>().try_for_each(|_| writeln!(output, "The rules do not allow that."))?)
}
