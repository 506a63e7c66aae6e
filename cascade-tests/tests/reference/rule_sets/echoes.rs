//! What a first step can do, in later steps: vetoes, cycles, joins, random numbers and timers.

use cascade::Entity;

use super::{Saw, digest, saw, sorted};
use crate::host::Game;

data! {
    #[fact] struct Shout(u8);
    #[fact(set)] struct Wave(u8, u8);
    #[fact(bag)] struct Bounce(u8);
    #[fact] struct Hush();
    #[fact(bag)] struct Hum(u8);
    #[fact(set)] struct Tap();
    #[output] struct Wall(Entity);
    #[output] struct Noise(u8);
    #[output] struct Dust(u8);
    #[output] struct Pitch(u8);
    #[output] struct Quiet(u8);
}

rules! {
    #[cascade::feature]
    mod sound {
        #[reducer(on = Shout)]
        fn shout(shout: &Shout) -> Wave {
            Wave(shout.0, 2)
        }

        #[veto(Wave)]
        fn muffle(wave: &Wave, noise: Option<&Noise>) -> bool {
            noise.is_some_and(|noise| noise.0 == wave.0 + wave.1)
        }

        #[reducer(on = Wave, unless = Hush)]
        fn travel(wave: &Wave, wall: &Wall, next: Emit<Wave>) {
            next.emit(wall.0, Wave(wave.0, wave.1 / 2));
        }

        // Its `Wave` waits for the next step, where that of `travel` waits for the next round.
        #[committer(on = Wave)]
        fn resound(noise: &mut Noise, wave: &Wave) -> (Option<Wave>, Option<Hush>, Bounce) {
            noise.0 = digest([noise.0, wave.0, wave.1]) % 7;
            let echo = wave.0.checked_sub(1).filter(|_| wave.1 > 0).map(|loudness| Wave(loudness, 1));
            (echo, (noise.0 == 0).then_some(Hush()), Bounce(wave.1))
        }

        #[reduce_when(Wave, any(Hush, Bounce))]
        fn listen(me: Entity, waves: Facts<Wave>, noise: Option<&Noise>, log: Publish<Saw>) {
            log.publish(me, saw([(Vec::from_iter(waves.iter()), noise)]));
        }

        #[reduce_batch_when(Hush)]
        fn survey(hushed: Batch<(Entity, &Hush, &Noise, Option<&Wall>)>, log: Publish<Saw>) {
            log.publish(Entity::GLOBAL, saw(sorted(hushed.map(|(entity, _, noise, _)| (entity, noise.0)))));
        }
    }

    #[cascade::feature(again = [Bounce])]
    mod walls {
        #[reducer(on = Bounce)]
        fn bounce(bounce: &Bounce) -> Option<Bounce> {
            bounce.0.checked_sub(1).map(Bounce)
        }

        #[committer(on = Bounce, unless = Hush)]
        fn shake(dust: &mut Option<Dust>, me: Entity, bounce: &Bounce, log: Publish<Saw>) -> Option<Tap> {
            let depth = digest([dust.as_ref().map_or(0, |dust| dust.0), bounce.0]) % 11;
            log.publish(me, saw([depth]));
            *dust = Some(Dust(depth));
            (depth == 0).then_some(Tap())
        }

        #[reducer(on = Tap)]
        fn delay(me: Entity, noise: &Noise, later: Later<Bounce>, hum: Later<Hum>) {
            later.after(u32::from(noise.0 % 3), me, Bounce(noise.0 % 4));
            hum.after(1, me, Hum(noise.0 % 3));
        }
    }

    #[cascade::feature]
    mod chance {
        #[committer(on = Hum)]
        fn hum(pitch: &mut Pitch, me: Entity, hum: &Hum, mut rng: Rng, log: Publish<Saw>) -> Option<Hum> {
            pitch.0 = rng.below(200) as u8;
            log.publish(me, saw([pitch.0]));
            hum.0.checked_sub(1).map(Hum)
        }

        #[veto(Hum)]
        fn falter(mut rng: Rng) -> bool {
            rng.chance(0.1)
        }

        #[reducer(on = Hum)]
        fn overhear(me: Entity, mut rng: Rng, log: Publish<Saw>) {
            log.publish(me, saw([rng.below(u32::MAX)]));
        }

        #[committer(also_when_missing = Tap)]
        fn settle(quiet: Option<&Quiet>, taps: Facts<Tap>) -> Quiet {
            Quiet(quiet.filter(|_| taps.is_empty()).map_or(0, |quiet| (quiet.0 + 1) % 4))
        }
    }
}

#[test]
fn vetoes_cycles_joins_dice_and_timers_in_later_steps_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Wall(dice.entity()), Noise(dice.below(7)), Pitch(0), Quiet(dice.below(3))],
        inputs: |dice| {
            let number = dice.below(4);
            values![Shout(number), Wave(number, 1), Bounce(number), Hum(number), Hum(number), Hush()]
        },
        extras: &[],
        must_reach: &["four steps", "three passes", "drew in a later step", "suspended late", "rolled back late"],
    }
    .check();
}
