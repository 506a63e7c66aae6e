//! Bundles whose outputs are chosen at run time.

use cascade::{Prefab, Refusal, prelude::*};
use cascade_tests::{changes, simulation};

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Title(String);

#[output]
struct Badge(#[index(unique)] u32);

fn guard() -> Prefab {
    let mut prefab = Prefab::new();
    prefab.insert(Title("recruit".into()));
    prefab.insert(Title("guard".into()));
    prefab
}

#[test]
fn each_clone_spawns_an_entity_with_the_last_value_inserted() {
    let (mut sim, prefab) = (simulation!(Title), guard());
    assert_eq!(format!("{prefab:?}"), "[Title(\"guard\")]");
    let guards = [prefab.clone(), prefab].map(|prefab| sim.spawn_prefab(prefab).unwrap());
    sim.tick().unwrap();
    assert_eq!(changes(&sim), guards.map(|guard| (guard, None, Some(Title("guard".into())))));
}

#[test]
fn a_refused_prefab_leaves_nothing_behind() {
    let mut captain = guard();
    captain.insert(Badge(1));

    let mut sim = simulation!(Title);
    assert_eq!(sim.spawn_prefab(captain.clone()), Err(Refusal::UnknownType("Badge".into())));
    assert_eq!((sim.state().entity_count(), sim.tick().unwrap().mutations), (0, 0));

    let mut sim = simulation!(Title, Badge);
    let holder = sim.spawn_prefab(captain.clone()).unwrap();
    assert_eq!(sim.spawn_prefab(captain), Err(Refusal::KeyTaken { key: "Badge.0 = 1".into(), holder }));
    assert_eq!((sim.state().entity_count(), sim.tick().unwrap().mutations), (1, 2));
}
