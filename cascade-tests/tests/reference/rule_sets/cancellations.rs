//! Timers that the host and the rules set, and that either cancels, also in ticks that fail.

use cascade::{Entity, Timer};

use super::{Saw, saw};
use crate::{
    host::{Extra, Game},
    model::Refused,
};

data! {
    #[fact] struct Wind(Entity, u8);
    #[fact(bag)] struct Wound(Option<Timer<Ring>>);
    #[fact] struct Snooze();
    #[fact] struct Jam();
    #[fact] struct Silence(Option<Timer<Ring>>, Option<Timer<Chime>>);
    #[fact(bag)] struct Ring(u8);
    #[fact(set)] struct Chime(u8);
    #[output] struct Alarm(Option<Timer<Ring>>);
    #[output] struct Heard(u8);
    #[event] struct RingSet(Timer<Ring>, &'static str);
    #[event] struct ChimeSet(Timer<Chime>, &'static str);
}

/// The engine's `after` gives a handle, and the model's an `Option` of one.
fn known<F>(timer: impl Into<Option<Timer<F>>>) -> Option<Timer<F>> {
    timer.into()
}

rules! {
    #[cascade::feature]
    mod clocks {
        #[reducer(on = Wind)]
        fn wind(me: Entity, wind: &Wind, later: Later<Ring>, set: Publish<RingSet>) -> Wound {
            let timer = known(later.after(wind.1.into(), wind.0, Ring(wind.1)));
            timer.into_iter().for_each(|timer| set.publish(me, RingSet(timer, "wind")));
            Wound(timer)
        }

        #[reducer(on = Snooze)]
        fn snooze(me: Entity, alarm: &Alarm, rings: Later<Ring>, chimes: Later<Chime>, set: Publish<ChimeSet>) {
            alarm.0.into_iter().for_each(|timer| rings.cancel(timer));
            let timer = known(chimes.after(3, me, Chime(9)));
            timer.into_iter().for_each(|timer| set.publish(me, ChimeSet(timer, "snooze")));
        }

        #[reduce_when(Wound, Jam)]
        fn jam(wound: Facts<Wound>, rings: Later<Ring>) {
            wound.iter().take(1).flat_map(|wound| wound.0).for_each(|timer| rings.cancel(timer));
        }

        #[committer]
        fn keep(wound: Facts<Wound>) -> Alarm {
            Alarm(wound.latest().and_then(|wound| wound.0))
        }
    }

    #[cascade::feature]
    mod ears {
        #[reducer(on = Silence)]
        fn silence(silence: &Silence, rings: Later<Ring>, chimes: Later<Chime>) -> Ring {
            silence.0.into_iter().for_each(|timer| rings.cancel(timer));
            silence.1.into_iter().for_each(|timer| chimes.cancel(timer));
            // So that a failure can blame this input, and must then undo the cancelling.
            Ring(8)
        }

        #[committer]
        fn hear(me: Entity, rings: Facts<Ring>, chimes: Facts<Chime>, log: Publish<Saw>) -> Result<Heard, Refused> {
            log.publish(me, saw(rings.iter()));
            log.publish(me, saw(chimes.iter()));
            if rings.len() == 2 { Err(Refused) } else { Ok(Heard(rings.len() as u8)) }
        }
    }
}

#[test]
fn cancelled_timers_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Alarm(dice.timer()), Heard(0)],
        inputs: |dice| {
            let (number, silence) = (dice.below(5), Silence(dice.timer(), dice.timer()));
            values![Wind(dice.entity(), number), Snooze(), Jam(), silence, Ring(number), Chime(number)]
        },
        extras: &[Extra::Timers],
        must_reach: &[
            "host cancelled a pending timer",
            "host cancelled an ended timer",
            "host cancelled too late",
            "rule cancelled a pending timer",
            "rule cancelled a timer of the same tick",
            "rule cancelled an ended timer",
            "rule cancelled too late",
            "blamed input",
            "blamed timer or reaction",
        ],
    }
    .check();
}
