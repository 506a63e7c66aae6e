//! How pawns choose their chores, and what comes of them. No rule here releases a reservation.

use cascade::{
    prelude::*,
    process::{Begin, Completed, Condition, Ended, Ending, Proceed, Rate, Tasks},
};

use crate::{
    chore::Chore,
    woods::{Beliefs, Fell, News, Place, Standing},
};

cascade::register!(Tasks<Chore>, pace, has_material, choose, move_on, arrive, finish, tire, carry, stock);

pub const RESTED: u32 = 8;
const TICKS_TO_RETRY: u32 = 5;

#[output]
pub struct Pawn {
    #[index]
    pub mill: Entity,
    pub is_sawyer: bool,
    pub skill: u32,
}

/// How many more chores it can do before it must sleep.
#[output]
pub struct Energy(pub u32);

#[output]
pub struct Log;

/// On a mill.
#[output]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Stock {
    pub logs: u32,
    pub planks: u32,
}

/// It is time to choose a chore.
#[fact]
pub struct Think;

/// On the pawn, and on the mill if it concerns that.
#[fact(bag)]
enum Done {
    Chopped,
    Hauled,
    Sawn,
    Slept,
}

#[derived]
fn pace(pawn: &Pawn, energy: &Energy, chore: &Chore) -> Rate {
    match chore {
        Chore::Sleep { .. } => Rate(10),
        _ if energy.0 <= 2 => Rate(pawn.skill / 2),
        _ => Rate(pawn.skill),
    }
}

#[derived]
fn has_material(chore: &Chore, stocks: StateOf<Stock>) -> Option<Condition> {
    let Chore::Saw { mill } = *chore else { return None };
    Some(Condition(stocks.get(mill)?.logs > 0))
}

/// It does not read `Standing`, so it cannot know more than the pawn does.
#[reducer(on = Think)]
fn choose(
    pawn: &Pawn,
    energy: &Energy,
    log: Option<&Log>,
    beliefs: &Beliefs,
    places: StateOf<Place>,
) -> Option<Begin<Chore>> {
    Some(Begin(match (energy.0, log) {
        (0, _) => Chore::Sleep { mill: pawn.mill },
        (_, Some(_)) => Chore::Haul { yard: places.get(pawn.mill)?.0 },
        _ if pawn.is_sawyer => Chore::Saw { mill: pawn.mill },
        _ => Chore::Walk { tree: *beliefs.0.first()? },
    }))
}

#[reducer(on = Ended<Chore>)]
fn move_on(pawn: Entity, ended: &Ended<Chore>, later: Later<Think>) -> (Option<Think>, Option<News>) {
    if ended.ending == Ending::Completed {
        return (Some(Think), None);
    }
    later.after(TICKS_TO_RETRY, pawn, Think);
    match (ended.task, ended.ending) {
        (Chore::Walk { tree }, Ending::Refused(_)) => (None, Some(News::FoundTaken(tree))),
        _ => (None, None),
    }
}

/// The pawn keeps the tree from the walk to the chopping.
#[reducer(on = Completed)]
fn arrive(chore: &Chore, trees: StateOf<Standing>) -> Option<Result<Proceed<Chore>, News>> {
    let Chore::Walk { tree } = *chore else { return None };
    Some(if trees.get(tree)?.0 { Ok(Proceed(Chore::Chop { tree })) } else { Err(News::FoundDown(tree)) })
}

#[reducer(on = Completed)]
fn finish(me: Entity, pawn: &Pawn, chore: &Chore, fell: Emit<Fell>, done: Emit<Done>) {
    match *chore {
        Chore::Walk { .. } => {}
        Chore::Chop { tree } => {
            fell.emit(tree, Fell);
            done.emit(me, Done::Chopped);
        }
        Chore::Haul { .. } => [me, pawn.mill].into_iter().for_each(|on| done.emit(on, Done::Hauled)),
        Chore::Saw { mill } => [me, mill].into_iter().for_each(|on| done.emit(on, Done::Sawn)),
        Chore::Sleep { .. } => done.emit(me, Done::Slept),
    }
}

#[committer(on = Done)]
fn tire(energy: &mut Energy, done: &Done) {
    energy.0 = if matches!(done, Done::Slept) { RESTED } else { energy.0 - 1 };
}

#[committer(on = Done::Chopped | Done::Hauled)]
fn carry(log: &mut Option<Log>, done: &Done) {
    *log = matches!(done, Done::Chopped).then_some(Log);
}

/// Two sawyers can finish in one tick with one log between them.
#[committer(on = Done)]
fn stock(stock: &mut Stock, done: &Done) {
    match done {
        Done::Hauled => stock.logs += 1,
        Done::Sawn if stock.logs > 0 => *stock = Stock { logs: stock.logs - 1, planks: stock.planks + 1 },
        _ => {}
    }
}
