//! A pattern after `on =` takes some values of a fact.

use cascade::{Cause, prelude::*};
use cascade_tests::{Note, notes, simulation};

#[fact(bag)]
enum Effect {
    Attack(i32),
    Heal { amount: i32 },
    Say(String),
    Rest,
}

#[output]
struct Health(i32);

#[committer(on = Effect::Attack(power))]
fn wound(health: &mut Health, power: i32) {
    health.0 = (health.0 - power).max(0);
}

#[committer(on = Effect::Heal { amount })]
fn heal(health: &mut Health, amount: &i32) {
    health.0 += amount;
}

#[reducer(on = Effect::Say(words))]
fn speak(me: Entity, words: &str, out: Publish<Note>) {
    out.publish(me, Note(words.to_owned()));
}

#[reducer(on = Effect::Rest | Effect::Heal { amount: 100.. })]
fn relax(me: Entity, _: &Effect, out: Publish<Note>) {
    out.publish(me, Note("ah".to_owned()));
}

#[test]
fn only_the_matching_facts_are_calls_and_committers_keep_their_order() {
    let mut sim = simulation!(wound, heal, speak, relax);
    let unit = sim.spawn(Health(5));
    let effects =
        [Effect::Attack(9), Effect::Heal { amount: 4 }, Effect::Say("ow".into()), Effect::Attack(1), Effect::Rest];
    sim.emit_all(effects.map(|effect| (unit, effect)));
    let report = sim.tick().unwrap();
    assert_eq!((sim.get::<Health>(unit).unwrap().0, notes(&sim)), (3, vec!["ow", "ah"]));
    assert_eq!((report.calls, report.skipped), (5, 0));
}

#[test]
fn other_variants_do_not_wake_a_rule() {
    let mut sim = simulation!(wound, speak, relax);
    sim.set_tracing(true);
    let units = [(); 2].map(|()| sim.spawn(Health(5)));
    sim.emit_all([(units[0], Effect::Attack(1)), (units[1], Effect::Heal { amount: 1 })]);
    assert_eq!(sim.tick().unwrap().skipped, 0);
    assert!(sim.rule_costs().map(|cost| cost.rule.name()).eq(["wound"]));
}

#[test]
fn a_rule_gets_the_variant_that_a_modifier_has_made() {
    #[modifier(Effect::Attack(power))]
    fn absorb(power: i32) -> Effect {
        Effect::Heal { amount: power }
    }

    let mut sim = simulation!(absorb, wound, heal, relax);
    let unit = sim.spawn(Health(5));
    sim.emit(unit, Effect::Attack(100));
    sim.tick().unwrap();
    assert_eq!((sim.get::<Health>(unit).unwrap().0, notes(&sim)), (105, vec!["ah"]));
}

#[test]
fn a_fact_that_does_not_match_has_no_conflict() {
    #[fact]
    struct Volume(u8);

    #[reducer(on = Effect::Say(words))]
    fn shout(me: Entity, words: &str, volume: &Volume, out: Publish<Note>) {
        out.publish(me, Note(format!("{words} {}", volume.0)));
    }

    let mut sim = simulation!(shout, wound);
    let [speaker, sleeper] = [(); 2].map(|()| sim.spawn(Health(5)));
    sim.emit_all([(speaker, Effect::Say("ho".into())), (sleeper, Effect::Rest)]);
    sim.emit_all([(speaker, Volume(1)), (sleeper, Volume(2)), (sleeper, Volume(3))]);
    sim.tick().unwrap();
    assert_eq!(notes(&sim), ["ho 1"]);

    sim.emit_all([(speaker, Effect::Rest), (sleeper, Effect::Say("hm".into()))]);
    sim.emit_all([(sleeper, Volume(2)), (sleeper, Volume(3))]);
    assert!(matches!(sim.tick().unwrap_err().cause(), Cause::Conflict { .. }));
}
