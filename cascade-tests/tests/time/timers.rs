//! Facts that wait for a later tick.

use cascade::{
    Admission, Blamed, Guardrail, Guardrails, OnIncomplete, Refusal, Relevance, Schema, TickOptions, TickStatus,
    prelude::*,
};
use cascade_tests::{Note, blamed, guarded, notes, schema, simulation, tripped};

#[fact(set)]
struct Ring(u32);

/// Sets a timer for `Ring(tone)`.
#[fact]
struct Wind {
    ticks: u32,
    tone: u32,
}

#[fact]
struct Stop(Timer<Ring>);

#[event]
struct Wound(Timer<Ring>);

/// The tone on which `listen` panics.
const CRACKED: u32 = 13;

#[reducer(on = Wind)]
fn wind(me: Entity, wind: &Wind, later: Later<Ring>, out: Publish<Wound>) {
    out.publish(me, Wound(later.after(wind.ticks, me, Ring(wind.tone))));
}

#[reducer(on = Stop)]
fn stop(stop: &Stop, later: Later<Ring>) {
    later.cancel(stop.0);
}

#[reduce_when(Ring)]
fn listen(me: Entity, rings: Facts<Ring>, out: Publish<Note>) {
    for ring in rings {
        out.publish(me, Note(ring.0.to_string()));
    }
}

#[reducer(on = Ring)]
fn crack(ring: &Ring) {
    assert_ne!(ring.0, CRACKED);
}

fn clocks() -> Schema {
    schema!(wind, stop, listen, crack)
}

fn clock() -> (Simulation, Entity) {
    let mut sim = Simulation::new(clocks());
    let clock = sim.spawn(());
    (sim, clock)
}

/// The tones of each of the next `N` ticks.
fn tones<const N: usize>(sim: &mut Simulation) -> [String; N] {
    [(); N].map(|()| {
        sim.tick().unwrap();
        notes(sim).join(" ")
    })
}

#[test]
fn a_rules_timer_fires_once_that_many_ticks_later_and_zero_counts_as_one() {
    let (mut sim, clock) = clock();
    sim.emit_all([3, 0, 1].map(|ticks| (clock, Wind { ticks, tone: ticks })));
    assert_eq!(tones(&mut sim), ["", "0 1", "", "3", ""]);
    assert_eq!(sim.timer_count(), 0);
}

#[test]
fn a_hosts_timer_counts_from_the_tick_that_an_input_would_be_for() {
    let (mut sim, clock) = clock();
    let timers = [3, 0, 1, u32::MAX].map(|ticks| sim.after(ticks, clock, Ring(ticks)));
    assert_eq!(timers.map(|timer| sim.due(timer)), [2, 0, 0, u64::from(u32::MAX) - 1].map(Some));
    assert_eq!(tones(&mut sim), ["0 1", "", "3", ""]);
    assert_eq!(sim.due(timers[0]), None);
}

#[test]
fn timers_come_after_calls_and_before_inputs_in_the_order_they_were_set() {
    #[reducer(each_tick)]
    fn hum() -> Ring {
        Ring(1)
    }

    #[reducer(on = Wind)]
    fn click(wind: &Wind) -> Option<Ring> {
        (wind.ticks == 0).then_some(Ring(wind.tone))
    }

    let mut sim = simulation!(wind, listen, hum, click);
    let clock = sim.spawn(());
    sim.after(2, clock, Ring(9));
    sim.emit(clock, Wind { ticks: 1, tone: 8 });
    sim.tick().unwrap();
    sim.emit(clock, Ring(2));
    sim.after(1, clock, Wind { ticks: 0, tone: 7 });
    sim.after(1, clock, Ring(6));
    assert_eq!(tones(&mut sim), ["1 9 8 7 6 2"]);
}

#[test]
fn the_host_and_rules_cancel_each_others_timers() {
    let (mut sim, clock) = clock();
    let of_host = sim.after(3, clock, Ring(1));
    sim.emit_all([2, 3].map(|tone| (clock, Wind { ticks: 2, tone })));
    sim.emit(clock, Stop(of_host));
    sim.tick().unwrap();
    let of_rule = sim.events::<Wound>().next().unwrap().1.0;
    assert_eq!([of_rule, of_rule, of_host].map(|timer| sim.cancel(timer)), [true, false, false]);
    assert_eq!(tones(&mut sim), ["", "3"]);
}

#[test]
fn a_timer_can_be_cancelled_in_the_tick_that_sets_it() {
    #[reducer(on = Wind)]
    fn hesitate(me: Entity, later: Later<Ring>) -> Stop {
        Stop(later.after(1, me, Ring(1)))
    }

    let mut sim = simulation!(hesitate, stop, listen);
    sim.emit(Entity::GLOBAL, Wind { ticks: 1, tone: 1 });
    assert_eq!(tones(&mut sim), ["", ""]);
}

#[test]
fn cancelling_is_too_late_in_the_tick_that_fires_and_never_hits_a_newer_timer() {
    let (mut sim, clock) = clock();
    let old = sim.after(1, clock, Ring(1));
    sim.emit(clock, Stop(old));
    assert_eq!(tones(&mut sim), ["1"]);
    sim.after(2, clock, Ring(2));
    sim.emit(clock, Stop(old));
    assert_eq!(tones(&mut sim), ["", "2"]);
}

#[test]
fn the_timers_of_an_entity_end_with_it_and_come_back_with_it() {
    let (mut sim, clock) = clock();
    let other = sim.spawn(());
    let timers = [(3, clock), (3, other), (9, clock)].map(|(ticks, entity)| sim.after(ticks, entity, Ring(ticks)));
    sim.tick().unwrap();
    let (before, hash) = (sim.snapshot().unwrap(), sim.state_hash().unwrap());
    sim.destroy(clock);
    sim.tick().unwrap();
    assert_eq!((timers.map(|timer| sim.due(timer)), sim.timer_count()), ([None, Some(2), None], 1));
    assert_eq!(sim.spawn(()).slot(), clock.slot());
    assert_eq!((sim.tick().unwrap().rejected, notes(&sim)), (0, vec!["3"]));

    sim.restore(&before).unwrap();
    assert_eq!((timers.map(|timer| sim.due(timer)), sim.state_hash()), ([2, 2, 8].map(Some), Ok(hash)));
}

#[test]
fn a_timer_that_is_set_for_the_dying_or_the_dead_is_never_pending() {
    #[reducer(on = Wind)]
    fn overwind() -> Destroy {
        Destroy
    }

    #[reducer(on = Stop)]
    fn haunt(later: Later<Ring>) {
        later.after(5, Entity::from_bits(1).unwrap(), Ring(2));
    }

    let mut sim = simulation!(wind, overwind, haunt);
    let clock = sim.spawn(());
    sim.emit(clock, Wind { ticks: 5, tone: 1 });
    sim.tick().unwrap();
    assert_eq!(sim.timer_count(), 0);
    let timer = sim.after(5, clock, Ring(3));
    assert_eq!(sim.due(timer), None);

    // The next holder of the slot keeps its own.
    let heir = sim.spawn(());
    let kept = sim.after(5, heir, Ring(4));
    sim.after(5, Entity::from_bits(u64::from(u32::MAX - 1)).unwrap(), Ring(5));
    sim.emit(Entity::GLOBAL, Stop(timer));
    sim.tick().unwrap();
    assert_eq!((heir.slot(), sim.due(kept), sim.timer_count()), (clock.slot(), Some(5), 1));
}

#[test]
fn the_timers_of_a_spawn_that_an_error_undoes_end() {
    #[output]
    struct Broken;

    #[invariant]
    fn is_whole(_: &Broken) -> bool {
        false
    }

    let mut sim = simulation!(listen, is_whole);
    let clock = sim.spawn(Broken);
    sim.after(5, clock, Ring(1));
    sim.tick().unwrap_err();
    assert_eq!(sim.timer_count(), 0);
}

#[test]
fn timers_ignore_dormancy_and_the_input_budget() {
    let (mut sim, clock) = clock();
    sim.set_relevance(clock, Relevance::Dormant);
    (1..=3).for_each(|tone| _ = sim.after(1, clock, Ring(tone)));
    sim.tick_with(&TickOptions::new().input_budget(1, Admission::RelevantFirst)).unwrap();
    assert_eq!(notes(&sim), ["1", "2", "3"]);
}

#[test]
fn a_faulty_timer_is_blamed_alone_and_the_others_fire_once_in_the_retry() {
    let (mut sim, clock) = clock();
    [1, CRACKED, 2].into_iter().for_each(|tone| _ = sim.after(1, clock, Ring(tone)));
    sim.emit(clock, Wind { ticks: 1, tone: 3 });
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.blamed(), [Blamed::Timer(fact)] if fact.get::<Ring>().unwrap().0 == CRACKED));
    sim.cancel_retry(error.retries()[0]);
    sim.after(1, clock, Ring(4));
    assert_eq!(tones(&mut sim), ["1 2", "4 3", ""]);
}

#[test]
fn a_failed_tick_neither_sets_nor_cancels() {
    let (mut sim, clock) = clock();
    let timer = sim.after(5, clock, Ring(1));
    sim.emit(clock, Stop(timer));
    sim.emit(clock, Wind { ticks: 9, tone: 2 });
    sim.emit(clock, Ring(CRACKED));
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["Ring(13)"]);
    assert_eq!((sim.due(timer), sim.timer_count()), (Some(4), 1));
    sim.tick().unwrap();
    assert_eq!((sim.due(timer), sim.timer_count()), (None, 1));
}

#[test]
fn a_tick_that_is_suspended_or_rolled_back_fires_and_sets_each_timer_once() {
    for on_incomplete in [OnIncomplete::Suspend, OnIncomplete::RollBack] {
        let (mut sim, clock) = clock();
        sim.after(1, clock, Ring(1));
        sim.emit_all([2, 3].map(|tone| (clock, Wind { ticks: 1, tone })));
        let options = |work| TickOptions::new().work_budget(work).on_incomplete(on_incomplete);
        let tries = (1..).take_while(|&work| sim.tick_with(&options(work)).unwrap().status != TickStatus::Committed);
        assert!(tries.count() > 1);
        assert_eq!(notes(&sim), ["1"]);
        assert_eq!(tones(&mut sim), ["2 3", ""]);
    }
}

#[test]
fn during_a_suspension_the_host_can_cancel_a_later_timer_and_set_none() {
    let (mut sim, clock) = clock();
    let timers = [1, 2].map(|ticks| sim.after(ticks, clock, Ring(ticks)));
    assert_eq!(sim.tick_with(&TickOptions::new().work_budget(1)).unwrap().status, TickStatus::Suspended);
    assert_eq!(sim.try_after(1, clock, Ring(3)), Err(Refusal::Suspended));
    assert_eq!(timers.map(|timer| sim.cancel(timer)), [false, true]);
    assert_eq!(tones(&mut sim), ["1", ""]);
}

#[test]
fn a_timer_for_an_unknown_fact_is_refused() {
    #[fact]
    struct Stray;

    let (mut sim, clock) = clock();
    assert_eq!(sim.try_after(1, clock, Stray), Err(Refusal::UnknownType("Stray".into())));
}

#[test]
fn the_guardrail_refuses_the_host_and_fails_a_tick() {
    let mut sim = guarded(clocks(), Guardrails { timers: 2, ..Guardrails::default() });
    let clock = sim.spawn(());
    let first = sim.after(9, clock, Ring(1));
    sim.emit_all([2, 3].map(|tone| (clock, Wind { ticks: 9, tone })));
    assert_eq!(tripped(&sim.tick().unwrap_err()), (Guardrail::Timers, 2));
    sim.tick().unwrap();
    assert_eq!(sim.try_after(9, clock, Ring(4)), Err(Refusal::Guardrail { guardrail: Guardrail::Timers, limit: 2 }));
    sim.cancel(first);
    assert!(sim.try_after(9, clock, Ring(4)).is_ok());
}

#[test]
fn a_tick_at_the_guardrail_can_replace_a_timer() {
    let mut sim = guarded(clocks(), Guardrails { timers: 1, ..Guardrails::default() });
    let old = sim.after(9, Entity::GLOBAL, Ring(1));
    sim.emit(Entity::GLOBAL, Stop(old));
    sim.emit(Entity::GLOBAL, Wind { ticks: 1, tone: 2 });
    assert_eq!(tones(&mut sim), ["", "2"]);
}

#[test]
fn a_tick_takes_the_same_work_however_many_timers_are_pending() {
    let [few, many] = [0, 100_000].map(|pending| {
        let (mut sim, clock) = clock();
        (0..pending).for_each(|tone| _ = sim.after(2 + tone % 50, clock, Ring(tone)));
        (1..=3).for_each(|tone| _ = sim.after(1, clock, Ring(tone)));
        let mut slices = 1;
        while sim.tick_with(&TickOptions::new().work_budget(1)).unwrap().status == TickStatus::Suspended {
            slices += 1;
        }
        assert_eq!(sim.timer_count(), pending as usize);
        (slices, notes(&sim).join(" "))
    });
    assert_eq!(few, many);
}
