//! A time or work budget decides when a tick ends, and never what it does.

use std::time::Duration;

use cascade::{Cause, OnFailure, OnIncomplete, Refusal, Relevance, TickOptions, TickReport, TickStatus, prelude::*};
use cascade_tests::{Calls, Note, blamed, changes, notes, schema};

#[fact]
struct Hit(u32);

#[fact(bag)]
struct Damage(u32);

#[fact]
struct Echo(u32);

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Health(u32);

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Loot(#[index(unique)] Entity);

/// Has a rule for each stage of a tick. Each counts its calls.
#[cascade::feature]
mod arena {
    use super::*;

    #[reducer(each_tick)]
    fn bleed(_: &Health, calls: Res<Calls>) -> Damage {
        calls.count();
        Damage(1)
    }

    #[veto(Hit)]
    fn dodge(hit: &Hit, calls: Res<Calls>) -> bool {
        calls.count();
        hit.0 == 1
    }

    #[reducer(on = Hit)]
    fn hurt(hit: &Hit, calls: Res<Calls>) -> Damage {
        calls.count();
        assert!(hit.0 != 13, "unlucky");
        Damage(hit.0)
    }

    #[reducer(on = Hit)]
    fn ring(calls: Res<Calls>) -> Echo {
        calls.count();
        Echo(2)
    }

    #[reducer(on = Echo)]
    fn fade(echo: &Echo, calls: Res<Calls>) -> Echo {
        calls.count();
        Echo(echo.0 / 2)
    }

    #[reduce_when(Hit, Damage)]
    fn die(health: &Health, damage: Facts<Damage>, calls: Res<Calls>) -> Option<Destroy> {
        calls.count();
        damage.iter().any(|damage| damage.0 >= health.0).then_some(Destroy)
    }

    #[reducer(on = Destroy)]
    fn drop_loot(me: Entity, loot: Spawn<Loot>, calls: Res<Calls>) {
        calls.count();
        loot.spawn(Loot(me));
    }

    #[reduce_batch_when(Echo)]
    fn announce(batch: Batch<(Entity,)>, out: Publish<Note>, calls: Res<Calls>) {
        calls.count();
        out.publish(Entity::GLOBAL, Note(format!("{:?}", Vec::from_iter(batch))));
    }

    #[committer]
    fn wound(health: &Health, damage: Facts<Damage>, calls: Res<Calls>) -> Health {
        calls.count();
        Health(health.0.saturating_sub(damage.iter().map(|damage| damage.0).sum()))
    }
}

/// An arena with `size` fighters, whose next tick has hits for them all.
fn brawl(size: u32) -> (Simulation, Vec<Entity>) {
    let mut sim = Simulation::builder(schema!(arena)).resource(Calls::default()).build().unwrap();
    let fighters = Vec::from_iter((0..size).map(|number| sim.spawn(Health(4 + number % 9))));
    for power in [3, 1, 5, 3] {
        sim.emit_all(fighters.iter().map(|&fighter| (fighter, Hit(power))));
    }
    (sim, fighters)
}

/// All that a host can see.
fn view(sim: &Simulation) -> String {
    let outputs = Vec::from_iter(sim.state().query::<(Entity, Option<&Health>, Option<&Loot>)>());
    format!("{:?}", (sim.tick_number(), outputs, changes::<Health>(sim), changes::<Loot>(sim), notes(sim)))
}

fn work(budget: u64) -> TickOptions {
    TickOptions::new().work_budget(budget)
}

/// Resumes until the commit, and gives the reports of all slices.
fn finish(sim: &mut Simulation, options: &TickOptions) -> Vec<TickReport> {
    let (before, mut slices) = (view(sim), vec![sim.tick_with(options).unwrap()]);
    while sim.is_suspended() {
        assert_eq!((slices.last().unwrap().status, &view(sim)), (TickStatus::Suspended, &before));
        slices.push(sim.tick_with(options).unwrap());
    }
    slices
}

#[test]
fn wherever_a_tick_is_suspended_each_rule_runs_once_and_the_result_is_the_same() {
    let mut whole = brawl(6).0;
    let report = format!("{:?}", whole.tick().unwrap());
    let units = finish(&mut brawl(6).0, &work(1)).len() as u64;
    for budget in 0..=units {
        let mut sim = brawl(6).0;
        assert_eq!(format!("{:?}", finish(&mut sim, &work(budget)).last().unwrap()), report, "budget {budget}");
        assert_eq!((view(&sim), Calls::of(&sim)), (view(&whole), Calls::of(&whole)), "budget {budget}");
    }
}

#[test]
fn a_slice_of_one_unit_has_at_most_one_call_also_among_committers_and_is_no_pass() {
    let (mut sim, _) = brawl(100);
    let slices = finish(&mut sim, &work(1));
    assert!(slices.windows(2).all(|pair| pair[1].calls - pair[0].calls <= 1));
    let last = slices.last().unwrap();
    assert_eq!((last.status, last.passes, last.calls), (TickStatus::Committed, 1, Calls::of(&sim) as u64));
}

#[test]
fn a_time_budget_of_zero_still_gets_there() {
    let (mut sim, mut whole) = (brawl(20).0, brawl(20).0);
    whole.tick().unwrap();
    assert!(finish(&mut sim, &TickOptions::new().time_budget(Duration::ZERO)).len() > 1);
    assert_eq!(view(&sim), view(&whole));
}

#[test]
fn during_a_suspension_the_world_cannot_be_changed() {
    let (mut sim, _) = brawl(3);
    sim.tick_with(&work(2)).unwrap();
    assert_eq!(sim.try_spawn(()), Err(Refusal::Suspended));
    assert_eq!(sim.spawn_prefab(cascade::Prefab::new()), Err(Refusal::Suspended));
    assert_eq!(sim.try_resource_mut::<Calls>().err(), Some(Refusal::Suspended));
    assert_eq!(sim.tick().unwrap().status, TickStatus::Committed);
    assert!(sim.try_spawn(()).is_ok() && sim.try_resource_mut::<Calls>().is_ok());
}

#[test]
fn what_the_host_gives_during_a_suspension_is_for_the_next_tick() {
    let ((mut sim, fighters), (mut whole, _)) = (brawl(9), brawl(9));
    let give = |sim: &mut Simulation| {
        sim.emit(fighters[7], Damage(1));
        sim.destroy(fighters[6]);
        sim.set_relevance(fighters[8], Relevance::Dormant);
    };
    sim.tick_with(&work(2)).unwrap();
    give(&mut sim);
    assert_eq!(sim.tick().unwrap().backlog, 2);
    whole.tick().unwrap();
    assert_eq!(view(&sim), view(&whole));

    give(&mut whole);
    assert_eq!(format!("{:?}", sim.tick()), format!("{:?}", whole.tick()));
    assert_eq!(view(&sim), view(&whole));
}

#[test]
fn a_tick_that_is_rolled_back_at_any_point_keeps_every_input() {
    let mut whole = brawl(4).0;
    whole.tick().unwrap();
    let mut sim = brawl(4).0;
    let before = view(&sim);
    for budget in 1.. {
        match sim.tick_with(&work(budget).on_incomplete(OnIncomplete::RollBack)).unwrap().status {
            TickStatus::Committed if budget > 1 => break,
            status => assert_eq!((status, sim.is_suspended(), &view(&sim)), (TickStatus::RolledBack, false, &before)),
        }
    }
    assert_eq!(view(&sim), view(&whole));
}

#[test]
fn on_request_running_out_is_an_error_that_blames_nobody() {
    let (mut sim, mut whole) = (brawl(4).0, brawl(4).0);
    sim.tick_with(&work(5)).unwrap();
    let error = sim.tick_with(&work(5).on_incomplete(OnIncomplete::Error).on_failure(OnFailure::Isolate)).unwrap_err();
    assert!(matches!(error.cause(), Cause::OutOfBudget) && error.blamed().is_empty(), "{error}");
    assert_eq!(format!("{:?}", sim.tick()), format!("{:?}", whole.tick()));
    assert_eq!(view(&sim), view(&whole));
}

#[test]
fn a_failure_in_a_later_slice_undoes_the_earlier_ones() {
    let ((mut sim, fighters), (mut whole, _)) = (brawl(4), brawl(4));
    sim.emit(fighters[3], Hit(13));
    let error = std::iter::repeat_with(|| sim.tick_with(&work(3))).take(1_000).find_map(Result::err).unwrap();
    assert_eq!((blamed(&error), sim.is_suspended()), (vec!["Hit(13)".to_owned()], false));
    assert_eq!(format!("{:?}", sim.tick()), format!("{:?}", whole.tick()));
    assert_eq!(view(&sim), view(&whole));
}

#[test]
fn an_isolated_failure_is_reported_once_however_the_tick_is_sliced() {
    let mut whole = brawl(4).0;
    whole.tick().unwrap();
    for budget in 1..40 {
        let (mut sim, fighters) = brawl(4);
        sim.emit_all([(fighters[0], Hit(13)), (fighters[3], Hit(13))]);
        let slices = finish(&mut sim, &work(budget).on_failure(OnFailure::Isolate));
        let failures = slices.iter().flat_map(|slice| &slice.failures).map(|error| error.entity().unwrap());
        assert_eq!((Vec::from_iter(failures), view(&sim)), (vec![fighters[0], fighters[3]], view(&whole)));
    }
}
