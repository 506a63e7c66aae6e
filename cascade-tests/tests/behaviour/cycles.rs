//! Recursion runs in rounds, and a cycle through a closed read in passes.

use cascade::prelude::*;
use cascade_tests::{Note, notes, simulation};

#[fact]
struct Ignite;

#[fact(set)]
struct Wire(Entity);

#[test]
fn recursion_around_a_ring_ends_by_deduplication() {
    #[output]
    struct Burning;

    #[reducer(on = Ignite)]
    fn spread(wires: Facts<Wire>, out: Emit<Ignite>) {
        wires.iter().for_each(|wire| out.emit(wire.0, Ignite));
    }

    #[committer]
    fn burn(_: &Ignite) -> Burning {
        Burning
    }

    let mut sim = simulation!(spread, burn);
    let [a, b, c, apart] = [(); 4].map(|()| sim.spawn(()));
    sim.emit_all([(a, Wire(b)), (b, Wire(c)), (c, Wire(a)), (apart, Wire(a))]);
    sim.emit(a, Ignite);
    let report = sim.tick().unwrap();
    assert_eq!((report.duplicates, report.passes, report.calls), (1, 1, 6));
    assert_eq!([a, b, c, apart].map(|entity| sim.state().has::<Burning>(entity)), [true, true, true, false]);
}

#[fact(set)]
#[derive(Debug)]
struct Ping(u32);

#[reduce_when(Ping)]
fn list(me: Entity, pings: Facts<Ping>, out: Publish<Note>) {
    out.publish(me, Note(format!("{pings:?}")));
}

#[test]
fn a_reader_runs_once_after_mutual_recursion() {
    #[fact]
    struct Pong(u32);

    #[reducer(on = Ping)]
    fn serve(ping: &Ping) -> Pong {
        Pong(ping.0)
    }

    #[reducer(on = Pong)]
    fn answer(pong: &Pong) -> Option<Ping> {
        pong.0.checked_sub(1).map(Ping)
    }

    let mut sim = simulation!(list, answer, serve);
    sim.emit(Entity::GLOBAL, Ping(2));
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["[Ping(2), Ping(1), Ping(0)]"]);
}

#[test]
fn in_a_cycle_the_duplicate_of_the_earliest_round_stays() {
    #[reducer(on = Ping)]
    fn count_down(ping: &Ping) -> Option<Ping> {
        ping.0.checked_sub(1).map(Ping)
    }

    let mut sim = simulation!(count_down, list);
    sim.emit_all([0, 2].map(|n| (Entity::GLOBAL, Ping(n))));
    assert_eq!(sim.tick().unwrap().duplicates, 1);
    assert_eq!(notes(&sim), ["[Ping(0), Ping(2), Ping(1)]"]);
}

#[cascade::feature(again = [Hit])]
mod barrels {
    use super::*;

    #[fact(set)]
    pub struct Hit(pub u32);

    #[fact(bag)]
    pub struct Damage(pub u32);

    #[output]
    pub struct Shield(pub u32);

    #[output]
    pub struct Barrel(pub Entity, pub u32);

    #[output]
    #[derive(Debug, PartialEq)]
    pub struct Taken(pub u32);

    #[reduce_when(Hit, each_pass)]
    fn absorb(hits: Facts<Hit>, shield: Option<&Shield>) -> Damage {
        let left = shield.map_or(0, |shield| shield.0).saturating_sub(hits.earlier().map(|hit| hit.0).sum());
        Damage(hits.fresh().map(|hit| hit.0).sum::<u32>().saturating_sub(left))
    }

    #[reducer(on = Damage)]
    fn explode(barrel: &Barrel, out: Emit<Hit>) {
        out.emit(barrel.0, Hit(barrel.1));
    }

    #[committer]
    fn total(damage: Facts<Damage>) -> Taken {
        Taken(damage.iter().map(|damage| damage.0).sum())
    }
}

use barrels::{Barrel, Hit, Shield, Taken};

#[test]
fn a_shield_absorbs_once_over_two_passes() {
    let mut sim = simulation!(barrels);
    let unit = sim.spawn(Shield(5));
    let barrel = sim.spawn(Barrel(unit, 4));
    sim.emit_all([(unit, Hit(8)), (barrel, Hit(1))]);
    assert_eq!(sim.tick().unwrap().passes, 2);
    assert_eq!(sim.get(unit), Some(&Taken(7)));

    sim.emit(unit, Hit(6));
    assert_eq!(sim.tick().unwrap().passes, 1);
    assert_eq!(sim.get(unit), Some(&Taken(1)));
}

#[test]
fn a_join_runs_again_only_where_facts_grew_and_one_downstream_runs_once() {
    #[reduce_when(Hit)]
    fn count(me: Entity, hits: Facts<Hit>, out: Publish<Note>) {
        out.publish(me, Note(hits.len().to_string()));
    }

    let mut sim = simulation!(barrels, count);
    let unit = sim.spawn(());
    let near = sim.spawn(Barrel(unit, 4));
    let far = sim.spawn(Barrel(near, 2));
    sim.emit_all([(far, Hit(1)), (unit, Hit(8))]);
    let report = sim.tick().unwrap();
    let (absorbed, exploded, counted, committed) = (4, 2, 3, 3);
    assert_eq!((report.passes, report.calls), (3, absorbed + exploded + counted + committed));
    assert_eq!((notes(&sim), sim.get(unit)), (vec!["1", "1", "2"], Some(&Taken(12))));
}

#[test]
fn in_passes_a_reference_is_the_newest_passs_fact() {
    #[reduce_when(Ping, each_pass)]
    fn step(ping: &Ping) -> Option<Ping> {
        ping.0.checked_sub(1).map(Ping)
    }

    #[reduce_batch_when(Ping, each_pass)]
    fn step_all(batch: Batch<(Entity, &Ping)>, out: Emit<Ping>) {
        batch.filter(|(_, ping)| ping.0 > 0).for_each(|(entity, ping)| out.emit(entity, Ping(ping.0 - 1)));
    }

    for mut sim in [simulation!(step, list, again = [Ping]), simulation!(step_all, list, again = [Ping])] {
        sim.emit(Entity::GLOBAL, Ping(2));
        assert_eq!(sim.tick().unwrap().passes, 3);
        assert_eq!(notes(&sim), ["[Ping(2), Ping(1), Ping(0)]"]);
    }
}
