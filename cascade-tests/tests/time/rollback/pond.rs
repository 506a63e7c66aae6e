//! Rules that use all that a snapshot must cover.

use cascade::{hierarchy::Parent, prelude::*};

cascade::register!(graze, splash, spawn_fry, age, notice, welcome, grow, remember, count_ripples, is_lean);

#[fact(bag)]
pub struct Feed(#[priority] pub i8);

/// Spawns fry with this tag, which fails the tick if it is taken.
#[fact]
pub struct Breed(pub u8);

#[fact]
pub struct Age;

#[fact(set)]
struct Hatched(Timer<Age>);

#[fact(bag)]
struct Ripple(u32);

#[output]
#[derive(Clone, Debug, PartialEq)]
pub struct Size(#[index] pub i32);

#[output]
#[derive(Clone, Debug, PartialEq)]
pub struct Tag {
    #[index(unique)]
    pub number: u8,
    text: String,
}

#[output]
struct Brood(Timer<Age>);

#[output]
struct Ripples(u32);

#[reducer(each_tick, every = 2)]
fn graze(_: &Size, mut rng: Rng) -> Feed {
    Feed(rng.below(5) as i8 - 1)
}

#[reducer(on = Feed)]
fn splash(feed: &Feed, mut rng: Rng, ripples: Emit<Ripple>) {
    ripples.emit(Entity::GLOBAL, Ripple(rng.below(100) + u32::from(feed.0.unsigned_abs())));
}

#[reducer(on = Breed)]
fn spawn_fry(
    me: Entity,
    breed: &Breed,
    brood: Option<&Brood>,
    mut rng: Rng,
    fry: Spawn<(Size, Tag, Parent)>,
    later: Later<Age>,
) -> Hatched {
    brood.into_iter().for_each(|brood| later.cancel(brood.0));
    let fry = fry.spawn((Size(1), Tag { number: breed.0, text: format!("of {me}") }, Parent(me)));
    Hatched(later.after(rng.below(9), fry, Age))
}

#[reducer(on = Age)]
fn age() -> Destroy {
    Destroy
}

#[reducer(on = Mutation<Size>)]
fn notice(change: &Mutation<Size>, ripples: Emit<Ripple>) {
    ripples.emit(Entity::GLOBAL, Ripple(change.previous().map_or(0, |size| size.0.unsigned_abs())));
}

#[reducer(on = Mutation<Tag>)]
fn welcome(change: &Mutation<Tag>) -> Option<Feed> {
    change.previous().is_none().then_some(Feed(2))
}

#[committer]
fn grow(size: Option<&Size>, feeds: Facts<Feed>) -> Commit<Size> {
    match size.map_or(0, |size| size.0) + feeds.iter().map(|feed| i32::from(feed.0)).sum::<i32>() {
        0 => Commit::Remove,
        size => Commit::Set(Size(size)),
    }
}

#[committer]
fn remember(hatched: Facts<Hatched>) -> Commit<Brood> {
    hatched.latest().map_or(Commit::Keep, |hatched| Commit::Set(Brood(hatched.0)))
}

/// Depends on the order of all the tick's roots.
#[committer]
fn count_ripples(old: Option<&Ripples>, ripples: Facts<Ripple>) -> Ripples {
    Ripples(ripples.iter().fold(old.map_or(0, |old| old.0), |sum, ripple| sum.wrapping_mul(31).wrapping_add(ripple.0)))
}

#[invariant]
fn is_lean(size: &Size, previous: Previous<Size>) -> bool {
    size.0 <= 12 && size.0 - previous.get().map_or(0, |size| size.0) < 10
}
