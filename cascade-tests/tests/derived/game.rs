//! A game whose derived rules read in every way that they can.

use cascade::{Builder, prelude::*};
use cascade_tests::schema;
use serde::{Deserialize, Serialize};

#[output]
#[derive(Serialize, Deserialize)]
pub struct Base(pub i32);

#[output]
#[derive(Serialize, Deserialize)]
pub struct Bonus {
    #[index]
    pub owner: Entity,
    pub amount: i32,
}

#[output]
#[derive(Serialize, Deserialize)]
pub struct Parent(pub Entity);

#[output]
#[derive(Serialize, Deserialize)]
pub struct At(#[index(spatial, cell = 4)] pub [i32; 2]);

pub struct Difficulty(pub i32);

#[output]
#[derive(Debug, PartialEq)]
pub struct MaxHealth(pub i32);

#[output]
#[derive(Debug, PartialEq)]
pub struct Tier(#[index] pub i32);

#[output]
#[derive(Debug, PartialEq)]
pub struct Placed(pub i32);

#[output]
#[derive(Debug, PartialEq)]
pub struct Crowd(pub usize);

#[output]
#[derive(Debug, PartialEq)]
pub struct Peers(pub usize);

#[output]
#[derive(Debug, PartialEq)]
pub struct Richest;

#[derived]
pub fn max_health(me: Entity, base: &Base, gear: StateOf<Bonus>) -> MaxHealth {
    let worn = gear.index(Bonus::BY_OWNER).get(&me);
    MaxHealth(base.0 + worn.filter_map(|item| gear.get(item)).map(|bonus| bonus.amount).sum::<i32>())
}

#[derived]
pub fn tier(max: &MaxHealth, difficulty: Res<Difficulty>) -> Option<Tier> {
    (max.0 >= 0).then(|| Tier(max.0 / difficulty.0))
}

#[derived]
pub fn place(base: &Base, parent: Option<&Parent>, placed: StateOf<Placed>) -> Placed {
    Placed(base.0 + parent.and_then(|parent| placed.get(parent.0)).map_or(0, |above| above.0))
}

#[derived]
pub fn crowd(at: &At, base: Option<&Base>, all: StateOf<At>) -> Crowd {
    Crowd(all.index(At::NEAR_VALUE).within_radius(&at.0, radius(base)).count())
}

pub fn radius(base: Option<&Base>) -> i32 {
    base.map_or(5, |base| base.0.pow(2))
}

#[derived]
pub fn peers(tier: &Tier, all: StateOf<Tier>) -> Peers {
    Peers(all.index(Tier::BY_VALUE).get(&tier.0).len())
}

#[derived]
pub fn richest(me: Entity, all: StateOf<MaxHealth>) -> Option<Richest> {
    all.iter().max_by_key(|(_, max)| max.0).filter(|&(top, _)| top == me).map(|_| Richest)
}

#[fact(bag)]
#[derive(Serialize, Deserialize)]
pub struct Train(pub i32);

#[fact(bag)]
#[derive(Serialize, Deserialize)]
pub struct Wear(pub Option<(Entity, i32)>);

#[fact(bag)]
#[derive(Serialize, Deserialize)]
pub struct Hang(pub Option<Entity>);

#[fact(bag)]
#[derive(Serialize, Deserialize)]
pub struct Go(pub [i32; 2]);

#[committer(on = Train)]
pub fn train(base: &mut Base, train: &Train) {
    base.0 = train.0;
}

#[committer(on = Wear)]
pub fn wear(bonus: &mut Option<Bonus>, wear: &Wear) {
    *bonus = wear.0.map(|(owner, amount)| Bonus { owner, amount });
}

#[committer(on = Hang)]
pub fn hang(parent: &mut Option<Parent>, hang: &Hang) {
    *parent = hang.0.map(Parent);
}

#[committer(on = Go)]
pub fn go(at: &mut Option<At>, go: &Go) {
    *at = Some(At(go.0));
}

#[cascade::feature(include = [max_health, tier, train, wear])]
pub mod stats {
    use super::*;
}

#[cascade::feature(include = [place, train, hang])]
pub mod tree {
    use super::*;
}

#[cascade::feature(include = [stats, tree, crowd, peers, richest, go])]
pub mod everything {
    use super::*;
}

pub fn stats_game() -> Builder {
    Simulation::builder(schema!(stats)).resource(Difficulty(10))
}
