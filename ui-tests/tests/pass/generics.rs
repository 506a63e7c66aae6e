//! Generic facts.

use std::marker::PhantomData;

use cascade::prelude::*;

#[derive(Named)]
struct Fire;

#[derive(Named)]
struct Ice;

#[fact(set)]
struct Damage<Element = Fire, const TIER: u8 = 1>(u32, PhantomData<Element>)
where
    Element: Send;

fn damage<Element: Send, const TIER: u8>(amount: u32) -> Damage<Element, TIER> {
    Damage(amount, PhantomData)
}

#[output]
struct Taken([usize; 3]);

#[committer]
fn count(fire: Facts<Damage>, ice: Facts<Damage<Ice>>, greater_ice: Facts<Damage<Ice, 2>>) -> Taken {
    Taken([fire.len(), ice.len(), greater_ice.len()])
}

#[cascade::schema(count)]
struct Game;

#[test]
fn facts_that_differ_only_in_a_generic_argument_do_not_collapse() {
    let mut sim = Simulation::new(Game);
    let troll = sim.spawn(());
    sim.emit(troll, damage::<Fire, 1>(5));
    sim.emit(troll, damage::<Ice, 1>(5));
    sim.emit(troll, damage::<Ice, 1>(5));
    sim.emit(troll, damage::<Ice, 2>(5));
    sim.emit(troll, damage::<Ice, 2>(6));
    sim.tick().unwrap();

    assert_eq!(sim.get::<Taken>(troll).map(|taken| taken.0), Some([1, 1, 2]));
}
