//! Rules and features that are generic over a game's types.

use std::marker::PhantomData;

use cascade::prelude::*;
use cascade_tests::{schema, simulation};

trait Element: Named + Send + Sync {
    const POWER: u32;
}

#[derive(Named)]
struct Fire;

impl Element for Fire {
    const POWER: u32 = 10;
}

#[derive(Named)]
struct Ice;

impl Element for Ice {
    const POWER: u32 = 1;
}

#[cascade::feature]
mod magic {
    use super::*;

    #[fact(bag)]
    pub struct Cast<E: Element>(pub PhantomData<E>);

    #[fact(bag)]
    pub struct Hit(u32);

    #[output]
    pub struct Harm(pub u32);

    #[reducer(on = Cast<E>)]
    pub fn strike<E>() -> Hit
    where
        E: Element,
    {
        Hit(E::POWER)
    }

    #[committer(on = Hit)]
    fn harm(harm: &mut Harm, hit: &Hit) {
        harm.0 += hit.0;
    }
}

use magic::{Cast, Harm, strike};

#[cascade::feature(include = [magic, strike<E>])]
struct School<E: Element>(PhantomData<E>);

fn harm_of_both_spells(mut sim: Simulation) -> u32 {
    let orc = sim.spawn(Harm(0));
    sim.emit(orc, Cast::<Fire>(PhantomData));
    sim.emit(orc, Cast::<Ice>(PhantomData));
    sim.tick().unwrap();
    sim.get::<Harm>(orc).unwrap().0
}

#[test]
fn each_choice_of_types_is_a_rule_of_its_own_and_counts_once() {
    assert_eq!(harm_of_both_spells(simulation!(School<Fire>, School<Ice>, School<Fire>, strike<Ice>)), 11);
}

#[test]
fn a_module_lists_none_of_its_generic_rules() {
    assert_eq!(harm_of_both_spells(simulation!(magic, Cast<Fire>, Cast<Ice>)), 0);
}

#[test]
fn without_leaves_out_one_choice() {
    assert_eq!(harm_of_both_spells(simulation!(School<Fire>, School<Ice>, Cast<Fire>, without = [strike<Fire>])), 1);
}

#[test]
fn the_order_of_listing_does_not_change_the_fingerprint() {
    assert_eq!(schema!(School<Fire>, School<Ice>).fingerprint(), schema!(School<Ice>, School<Fire>).fingerprint());
    assert_ne!(schema!(School<Fire>).fingerprint(), schema!(School<Ice>).fingerprint());
}
