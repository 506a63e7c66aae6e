//! Forks share a resource until one changes it.

use std::ptr;

use cascade::{Refusal, TickOptions};
use cascade_tests::assert_mentions;

use crate::game::*;

/// It is not `Clone`.
struct Map(u32);

#[test]
fn a_shared_resource_is_cloned_when_it_is_changed() {
    let (mut sim, [ada, _]) = duel();
    let [mut first, mut second] = [sim.fork(), sim.fork()];
    assert!(ptr::eq(sim.resource::<Bonus>().unwrap(), first.resource().unwrap()));
    first.resource_make_mut::<Bonus>().0 += 2;
    first.resource_mut::<Bonus>().0 += 2;
    sim.resource_make_mut::<Bonus>().0 += 1;
    assert_eq!([&mut sim, &mut first, &mut second].map(|sim| hit(sim, ada, 1)), [Some(18), Some(15), Some(19)]);

    sim.fork_into(&mut first);
    assert_eq!(hit(&mut first, ada, 1), Some(16));
}

#[test]
fn one_that_cannot_be_cloned_is_replaced_or_changed_once_no_fork_has_it() {
    let mut sim = builder().resource(Map(1)).build().unwrap();
    let mut fork = sim.fork();
    for sim in [&mut sim, &mut fork] {
        let refusal = sim.try_resource_mut::<Map>().err().unwrap();
        assert!(matches!(refusal, Refusal::SharedResource(_)));
        assert_mentions(refusal, &["Map", "resource_make_mut", "set_resource"]);
    }
    fork.set_resource(Map(5));
    sim.resource_mut::<Map>().0 += 1;
    assert_eq!([&sim, &fork].map(|sim| sim.resource::<Map>().unwrap().0), [2, 5]);
}

#[test]
fn a_speculation_puts_resources_back_and_keeps_no_share() {
    let (mut sim, [ada, _]) = duel();
    let healths = sim.speculate(|sim| {
        assert!(matches!(sim.try_resource_mut::<Bonus>(), Err(Refusal::SharedResource(_))));
        sim.resource_make_mut::<Bonus>().0 = 2;
        let inner = sim.speculate(|sim| {
            sim.resource_make_mut::<Bonus>().0 += 5;
            hit(sim, ada, 1)
        });
        [inner, hit(sim, ada, 1)]
    });
    assert_eq!(healths, [Some(12), Some(17)]);
    sim.resource_mut::<Bonus>().0 += 1;
    assert_eq!(hit(&mut sim, ada, 1), Some(18));
}

#[test]
fn no_resource_is_added_or_changed_under_a_suspended_tick() {
    let (mut sim, [ada, _]) = duel();
    assert!(matches!(sim.try_set_resource(Map(1)), Err(Refusal::NoResource(_))));
    sim.emit(ada, Hit(1));
    sim.tick_with(&TickOptions::new().work_budget(1)).unwrap();
    assert_eq!(sim.try_set_resource(Bonus(1)), Err(Refusal::Suspended));
    assert_eq!(sim.try_resource_make_mut::<Bonus>().err(), Some(Refusal::Suspended));
}
