//! What a recording says of each tick. No type here has serde's traits.

use cascade::{
    Admission, OnFailure, TickOptions,
    history::{History, Level, RecordedTick},
    prelude::*,
};
use rules::*;

#[cascade::feature]
mod rules {
    use cascade::prelude::*;

    #[fact]
    pub struct Attack(pub Entity);

    #[fact]
    pub struct Damage(pub u32);

    #[fact]
    pub struct Echo(pub u32);

    #[output]
    pub struct Bell;

    #[event]
    pub struct Heard(pub &'static str);

    #[reducer(on = Attack)]
    fn strike(attack: &Attack, damage: Emit<Damage>) {
        damage.emit(attack.0, Damage(3));
    }

    #[reducer(on = Damage)]
    fn cry(entity: Entity, damage: &Damage, heard: Publish<Heard>) {
        heard.publish(entity, Heard("ouch"));
        assert!(damage.0 < 100);
    }

    #[reducer(on = Echo)]
    fn echo(entity: Entity, echo: &Echo, heard: Publish<Heard>) -> Option<Echo> {
        if echo.0 == 0 {
            heard.publish(entity, Heard("silence"));
        }
        echo.0.checked_sub(1).map(Echo)
    }

    #[reducer(each_tick)]
    fn ring(entity: Entity, _: &Bell, heard: Publish<Heard>) {
        heard.publish(entity, Heard("dong"));
    }
}

#[cascade::schema(rules)]
struct Game;

fn audit(play: impl FnOnce(&mut Simulation)) -> Vec<RecordedTick> {
    let mut sim = Simulation::new(Game);
    let recording = sim.record(Vec::new(), Level::Audit).unwrap();
    play(&mut sim);
    History::open(&recording.finish().unwrap()[..]).unwrap().collect::<Result<_, _>>().unwrap()
}

#[test]
fn each_event_has_its_chain_back_to_a_call_a_timer_or_an_input() {
    let ticks = audit(|sim| {
        let (hero, troll) = (sim.spawn(Bell), sim.spawn(()));
        sim.after(1, hero, Damage(1));
        sim.emit(troll, Echo(0));
        sim.emit(hero, Attack(troll));
        sim.tick().unwrap();
    });
    let log = [
        "tick 0",
        "  input Echo(0) on #2",
        "  input Attack(#2) on #1",
        r#"  event Heard("dong") on #1, from `ring` -> `ring`"#,
        r#"  event Heard("ouch") on #1, from Damage(1) on #1 -> `cry`"#,
        r#"  event Heard("silence") on #2, from Echo(0) on #2 -> `echo`"#,
        r#"  event Heard("ouch") on #2, from Attack(#2) on #1 -> `strike`: Damage(3) on #2 -> `cry`"#,
    ];
    assert_eq!(ticks[0].to_string().replace("persistence::audit::rules::", ""), log.join("\n"));
    assert!(ticks[0].events.iter().map(|event| event.input).eq([None, None, Some(0), Some(1)]));
}

#[test]
fn a_long_chain_keeps_its_two_ends() {
    let ticks = audit(|sim| {
        sim.emit(Entity::GLOBAL, Echo(100));
        sim.tick().unwrap();
    });
    let event = &ticks[0].events[0];
    assert_eq!((event.chain[0].fact.as_deref(), event.chain.len() + event.omitted), (Some("Echo(100)"), 102));
    assert!(event.to_string().contains("Echo(95) on #global -> 90 more -> "));
}

#[test]
fn an_input_is_recorded_with_the_tick_that_it_is_part_of() {
    let ticks = audit(|sim| {
        for damage in [1, 100, 2] {
            let entity = sim.spawn(());
            sim.emit(entity, Damage(damage));
        }
        let options = TickOptions::new().input_budget(2, Admission::Fifo).on_failure(OnFailure::Isolate);
        (0..2).for_each(|_| _ = sim.tick_with(&options).unwrap());
    });
    let summary =
        ticks.iter().map(|tick| (Vec::from_iter(tick.inputs.iter().map(|input| &*input.text)), tick.events.len()));
    assert_eq!(Vec::from_iter(summary), [(vec!["Damage(1)"], 1), (vec!["Damage(2)"], 1)]);
}
