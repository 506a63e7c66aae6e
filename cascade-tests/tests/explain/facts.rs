//! The last tick's facts.

use cascade::prelude::*;
use cascade_tests::simulation;

#[fact(set)]
struct Count(u32);

#[fact]
struct Unknown;

#[output]
struct Total(u32);

#[committer(on = Count)]
fn add(total: &mut Total, count: &Count) -> Option<Count> {
    total.0 += count.0;
    count.0.checked_sub(1).map(Count)
}

#[veto(Count)]
fn skip_zero(count: &Count) -> bool {
    count.0 == 0
}

fn counts(sim: &Simulation) -> Vec<(Entity, u32)> {
    sim.facts::<Count>().map(|(entity, count)| (entity, count.0)).collect()
}

#[test]
fn they_are_those_that_counted_by_step_and_then_oldest_root_first() {
    let mut sim = simulation!(add, skip_zero);
    let [first, second, dead] = [(); 3].map(|()| sim.spawn(Total(0)));
    sim.set_tracing(true);
    assert_eq!(counts(&sim), []);
    sim.emit_all([(second, Count(2)), (second, Count(2)), (dead, Count(5)), (first, Count(2))]);
    sim.destroy(dead);
    sim.tick().unwrap();
    assert_eq!(counts(&sim), [(second, 2), (first, 2), (second, 1), (first, 1)]);
    sim.tick().unwrap();
    assert_eq!(counts(&sim), []);
}

#[test]
fn a_restore_forgets_them() {
    let mut sim = simulation!(add);
    sim.set_tracing(true);
    sim.emit(Entity::GLOBAL, Count(1));
    sim.tick().unwrap();
    assert_eq!(counts(&sim), [(Entity::GLOBAL, 1)]);
    let now = sim.snapshot().unwrap();
    sim.restore(&now).unwrap();
    assert_eq!(counts(&sim), []);
}

#[test]
#[should_panic = "`facts` needs tracing"]
fn asking_without_tracing_is_a_panic() {
    counts(&simulation!(add));
}

#[test]
#[should_panic = "the schema does not know `Unknown`"]
fn asking_for_a_fact_that_the_schema_lacks_panics() {
    let mut sim = simulation!(add, skip_zero);
    sim.set_tracing(true);
    _ = sim.facts::<Unknown>();
}
