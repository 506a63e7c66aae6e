//! The memory of derived outputs.

use cascade::prelude::*;
use cascade_tests::simulation;

use crate::counter::{allocations, growth};

#[fact(bag)]
struct Wear(Entity, u32);

#[output]
struct Bonus(#[index] Entity, u32);

#[output]
struct Parent(Option<Entity>);

#[output]
struct Total(u32);

#[committer(on = Wear)]
fn wear(bonus: &mut Bonus, &Wear(owner, amount): &Wear) {
    *bonus = Bonus(owner, amount);
}

#[derived]
fn total(me: Entity, parent: &Parent, gear: StateOf<Bonus>, totals: StateOf<Total>) -> Option<Total> {
    let own: u32 = gear.index(Bonus::BY_0).get(&me).filter_map(|item| gear.get(item)).map(|it| it.1).sum();
    let above = parent.0.and_then(|parent| totals.get(parent)).map_or(0, |total| total.0);
    (own + above > 0).then_some(Total(own + above))
}

#[test]
fn a_warm_tick_allocates_nothing_though_what_its_calls_read_changes() {
    let mut sim = simulation!(wear, total);
    let mut heroes: Vec<Entity> = Vec::new();
    (0..200).for_each(|number| heroes.push(sim.spawn(Parent(heroes.get(number / 2).copied()))));
    let items = Vec::from_iter(heroes.iter().map(|&hero| sim.spawn(Bonus(hero, 0))));
    let mut round = || {
        for shift in 0..4 {
            let worn = |number: usize| Wear(heroes[(number * shift) % heroes.len()], shift as u32);
            sim.emit_all(items.iter().enumerate().map(|(number, &item)| (item, worn(number))));
            sim.tick().unwrap();
        }
        assert!(sim.mutations::<Total>().len() > heroes.len() / 2);
    };
    (0..4).for_each(|_| round());
    assert_eq!(allocations(round), 0);
}

/// How many entities before its own a call reads.
#[output]
struct Reach(u32);

#[derived]
fn sum(me: Entity, reach: &Reach, all: StateOf<Reach>) -> Total {
    let before = (1..=reach.0).filter_map(|back| Entity::from_bits(me.slot().saturating_sub(back).max(1).into()));
    Total(before.filter(|&other| all.has(other)).count() as u32)
}

#[test]
fn tracking_takes_at_most_32_bytes_for_each_thing_read() {
    const READERS: u32 = 20_000;
    // The readers come over many ticks, so that the buffers of one tick count for little.
    let bytes = |reach: u32| {
        let mut sim = simulation!(sum);
        growth(|| {
            for _ in 0..100 {
                let last = (0..READERS / 100).map(|_| sim.spawn(Reach(reach))).last().unwrap();
                sim.tick().unwrap();
                assert_eq!(sim.get::<Total>(last).unwrap().0, reach);
            }
        })
    };
    let without_reads = bytes(0);
    for reach in [1, 3, 10] {
        let each = (bytes(reach) - without_reads) as f64 / f64::from(READERS * reach);
        println!("{each:.1} bytes a read, with {reach} a call");
        assert!(each > 0.0 && each <= 32.0);
    }
}
