//! A derived value follows what it reads, and is worked out again only then.

use cascade::{Reason, Refusal, SaveFormat, prelude::*};
use cascade_tests::{assert_mentions, changes, schema, simulation};

use crate::game::*;

fn squad() -> (Simulation, [Entity; 3]) {
    let mut sim = stats_game().tracing(true).build().unwrap();
    let [hero, other] = [100, 50].map(|base| sim.spawn(Base(base)));
    let ring = sim.spawn(Bonus { owner: hero, amount: 50 });
    sim.tick().unwrap();
    (sim, [hero, other, ring])
}

#[test]
fn every_level_follows_in_the_tick_of_the_change() {
    let (mut sim, [hero, _, ring]) = squad();
    assert_eq!((sim.get(hero), sim.get(hero)), (Some(&MaxHealth(150)), Some(&Tier(15))));
    sim.destroy(ring);
    sim.tick().unwrap();
    assert_eq!((sim.get(hero), sim.get(hero)), (Some(&MaxHealth(100)), Some(&Tier(10))));
    assert_eq!(sim.mutations::<Tier>().count(), 1);
}

#[test]
fn only_the_readers_of_a_change_are_called_and_an_equal_result_stops_there() {
    let (mut sim, [hero, other, ring]) = squad();
    assert_eq!(sim.tick().unwrap().calls, 0);
    // The committer, both owners' `max_health`, and both their `tier`.
    sim.emit(ring, Wear(Some((other, 50))));
    assert_eq!(sim.tick().unwrap().calls, 5);
    // The old owner no longer reads the ring.
    sim.emit(ring, Wear(Some((other, 60))));
    assert_eq!(sim.tick().unwrap().calls, 3);
    sim.emit(ring, Wear(Some((other, 40))));
    sim.emit(other, Train(70));
    assert_eq!(sim.tick().unwrap().calls, 3);
    assert_eq!([hero, other].map(|it| sim.get::<MaxHealth>(it).unwrap().0), [100, 110]);
}

#[test]
fn an_entity_has_the_output_exactly_while_the_rule_gives_one() {
    #[output]
    #[derive(Clone, Debug, PartialEq)]
    struct Worth(i32);

    #[derived]
    fn worth(bonus: &Bonus) -> Option<Worth> {
        (bonus.amount > 0).then_some(Worth(bonus.amount))
    }

    let mut sim = simulation!(worth, wear);
    let ring = sim.spawn(());
    let mut before = None;
    for (amount, after) in [(Some(3), Some(3)), (Some(0), None), (Some(4), Some(4)), (None, None)] {
        sim.emit(ring, Wear(amount.map(|amount| (ring, amount))));
        sim.tick().unwrap();
        assert_eq!(
            changes::<Worth>(&sim),
            [(ring, std::mem::replace(&mut before, after).map(Worth), after.map(Worth))]
        );
    }
}

#[test]
fn the_host_sees_its_spawns_overwrites_and_resources_followed_at_the_next_commit() {
    let (mut sim, [hero, ..]) = squad();
    let recruit = sim.spawn(Base(30));
    sim.overwrite(hero, Base(0));
    sim.resource_mut::<Difficulty>().0 = 5;
    assert_eq!([hero, recruit].map(|it| sim.get(it)), [Some(&Tier(15)), None]);
    sim.tick().unwrap();
    assert_eq!([hero, recruit].map(|it| sim.get(it)), [Some(&Tier(10)), Some(&Tier(6))]);
    assert_eq!(sim.tick().unwrap().calls, 0);
}

#[test]
fn a_restore_does_not_take_back_a_resource() {
    let (mut sim, [hero, ..]) = squad();
    let before = sim.snapshot().unwrap();
    sim.set_resource(Difficulty(50));
    sim.tick().unwrap();
    sim.restore(&before).unwrap();
    sim.tick().unwrap();
    assert_eq!(sim.get(hero), Some(&Tier(3)));
}

#[test]
fn a_move_calls_only_those_near_it() {
    let mut sim = simulation!(crowd, go);
    let all = Vec::from_iter((0..100).map(|x| sim.spawn(At([100 * x, 0]))));
    sim.tick().unwrap();
    sim.emit(all[0], Go([5_003, 0]));
    assert_eq!(sim.tick().unwrap().calls, 3);
    assert_eq!([0, 49, 50].map(|it| sim.get::<Crowd>(all[it]).unwrap().0), [2, 1, 2]);
}

#[test]
fn the_host_cannot_give_a_derived_output() {
    let (mut sim, [hero, ..]) = squad();
    let refusal = Refusal::Derived("Tier".into());
    assert_eq!(sim.try_spawn((Base(1), Tier(1))), Err(refusal.clone()));
    assert_eq!(sim.try_overwrite(hero, Tier(1)), Err(refusal));
}

#[test]
fn a_load_works_it_out_and_wakes_no_rule() {
    #[reducer(on_change = Tier)]
    fn promoted() {}

    let game = || Simulation::builder(schema!(stats, promoted)).resource(Difficulty(10)).build().unwrap();
    let (mut sim, [hero, ..]) = squad();
    let save = sim.save(SaveFormat::Json).unwrap();
    assert!(!str::from_utf8(&save).unwrap().contains("Tier"));
    let mut loaded = game();
    loaded.load(&save).unwrap();
    assert_eq!((loaded.get(hero), loaded.tick_number()), (Some(&Tier(15)), 1));
    let report = loaded.tick().unwrap();
    assert_eq!((report.calls, report.mutations), (0, 0));
}

#[test]
fn why_follows_a_derived_value_to_the_input_behind_it() {
    let (mut sim, [hero, other, ring]) = squad();
    sim.emit(ring, Wear(Some((hero, 70))));
    sim.tick().unwrap();
    let nodes = Vec::from_iter(sim.why::<Tier>(hero).unwrap().nodes().map(|node| node.what.to_string()));
    assert_eq!(nodes[..2], ["Tier(15) -> Tier(17)", "MaxHealth(150) -> MaxHealth(170)"]);
    assert_eq!(nodes[3..], ["Wear(Some((#1, 70)))"]);
    assert!(matches!(sim.why_not("tier", other).unwrap().reasons[..], [Reason::UpToDate]));
    assert!(matches!(sim.why_not("tier", ring).unwrap().reasons[..], [Reason::NoOutput(_)]));

    sim.set_resource(Difficulty(1));
    sim.tick().unwrap();
    assert_mentions(sim.why::<Tier>(other).unwrap(), &["a changed resource, from the host"]);
}

#[test]
fn what_a_call_reads_on_threads_of_its_own_counts_too() {
    #[output]
    struct Team([Entity; 3]);
    #[output]
    struct Strength(i32);

    #[derived]
    fn strength(team: &Team, bases: StateOf<Base>) -> Strength {
        let base = |member: Entity| bases.get(member).map_or(0, |base| base.0);
        std::thread::scope(|scope| {
            let helpers = [team.0[0], team.0[1]].map(|member| scope.spawn(move || base(member)));
            Strength(base(team.0[2]) + helpers.into_iter().map(|helper| helper.join().unwrap()).sum::<i32>())
        })
    }

    let mut sim = simulation!(strength);
    let members = [(); 4].map(|()| [(); 3].map(|()| sim.spawn(Base(0))));
    let teams = members.map(|members| sim.spawn(Team(members)));
    sim.tick().unwrap();
    for (team, members) in teams.into_iter().zip(members) {
        for (sum, member) in (1..).zip(members) {
            sim.overwrite(member, Base(1));
            assert_eq!((sim.tick().unwrap().calls, sim.get::<Strength>(team).unwrap().0), (1, sum));
        }
    }
}
