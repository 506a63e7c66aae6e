//! Trees, and what each pawn knows of them.
//!
//! A pawn acts on what it believes: it learns that a tree is down only if it sees it fall, or goes for it in vain.

use cascade::prelude::*;

cascade::register!(witness, learn, plant, fell, regrow);

const SIGHT: u32 = 10;
const TICKS_TO_GROW: u32 = 150;

#[output]
pub struct Place(#[index(spatial, cell = 10)] pub [i32; 2]);

#[output]
pub struct Standing(pub bool);

/// The trees that a pawn knows of, in the order in which it will try them.
#[output]
pub struct Beliefs(pub Vec<Entity>);

/// What happens, on the tree.
#[fact(set)]
pub struct Fell;

#[fact(set)]
struct Regrow;

/// What a pawn makes of it.
#[fact(set)]
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum News {
    SawFall(Entity),
    FoundDown(Entity),
    FoundTaken(Entity),
}

#[event]
pub struct Learned(pub News);

/// The only way from an event to a mind.
#[reducer(on = Fell)]
fn witness(tree: Entity, place: &Place, state: State, news: Emit<News>) {
    let near = state.index(Place::NEAR_VALUE).within_radius(&place.0, SIGHT);
    near.filter(|&other| state.has::<Beliefs>(other)).for_each(|pawn| news.emit(pawn, News::SawFall(tree)));
}

#[committer(on = News)]
fn learn(pawn: Entity, beliefs: &mut Beliefs, news: &News, learned: Publish<Learned>) {
    let (News::SawFall(tree) | News::FoundDown(tree) | News::FoundTaken(tree)) = *news;
    beliefs.0.retain(|&known| known != tree);
    beliefs.0.push(tree);
    learned.publish(pawn, Learned(*news));
}

#[reducer(on = Fell)]
fn plant(tree: Entity, later: Later<Regrow>) {
    later.after(TICKS_TO_GROW, tree, Regrow);
}

#[committer(on = Fell)]
fn fell(standing: &mut Standing) {
    standing.0 = false;
}

#[committer(on = Regrow)]
fn regrow(standing: &mut Standing) {
    standing.0 = true;
}
