//! Reducers: chains on one entity and across entities, each form of return value, and floats.

use cascade::Entity;

use super::{Saw, digest, saw};
use crate::{host::Game, model::Weather};

data! {
    #[fact] struct Walk(u8);
    #[fact] struct Step(u8);
    #[fact(set)] struct Arrived(u8);
    #[fact] struct Blocked(u8);
    #[fact] struct Attack(Entity, u8);
    #[fact(bag)] struct Damage(u8);
    #[fact(set)] struct Noise(u8);
    #[fact] struct Heat(f32);
    #[fact(set)] struct Glow(f32);
    #[output] struct Position(u8);
    #[output] struct Health(u8);
    #[output] struct Armour(u8);
    #[output] struct Loudness(u8);
    #[output] struct Warmth(f32);
}

rules! {
    #[cascade::feature]
    mod movement {
        #[reducer(on = Walk)]
        fn plan(walk: &Walk, at: &Position) -> Step {
            Step((at.0 + walk.0) % 5)
        }

        #[reducer(on = Step)]
        fn collide(step: &Step, weather: Res<Weather>) -> Result<Arrived, Blocked> {
            if step.0 == weather.0 { Err(Blocked(step.0)) } else { Ok(Arrived(step.0 / 2)) }
        }

        #[reducer(on = Blocked)]
        fn bump(blocked: &Blocked) -> (Damage, Option<Noise>) {
            (Damage(1), (blocked.0 > 0).then_some(Noise(blocked.0)))
        }

        #[reducer(on = Arrived)]
        fn stamp(arrived: &Arrived) -> [Noise; 3] {
            [Noise(arrived.0), Noise(1), Noise(0)]
        }

        #[committer]
        fn place(arrivals: Facts<Arrived>) -> Position {
            Position(digest(arrivals.iter().map(|arrived| arrived.0)) % 5)
        }
    }

    #[cascade::feature]
    mod combat {
        #[reducer(on = Attack)]
        fn strike(attack: &Attack, state: State, damage: Emit<Damage>, noise: Emit<Noise>) {
            damage.emit(attack.0, Damage(attack.1 + state.get::<Armour>(attack.0).map_or(0, |armour| armour.0)));
            noise.emit(Entity::GLOBAL, Noise(u8::from(state.is_alive(attack.0))));
        }

        #[reducer(on = Attack)]
        fn recoil(attack: &Attack, armour: Option<&Armour>) -> ArrayVec<Damage, 3> {
            (0..attack.1).map(|blow| Damage(blow + u8::from(armour.is_some()))).collect()
        }

        #[reducer(on = Damage)]
        fn groan(me: Entity, damage: &Damage, log: Publish<Saw>) -> Option<Noise> {
            log.publish(me, saw([damage]));
            (damage.0 > 1).then_some(Noise(damage.0))
        }

        #[committer]
        fn wound(health: &Health, hits: Facts<Damage>) -> Health {
            Health(health.0 ^ digest(hits.iter().map(|hit| hit.0)))
        }
    }

    #[cascade::feature]
    mod senses {
        #[committer]
        fn listen(me: Entity, noises: Facts<Noise>, log: Publish<Saw>) -> Loudness {
            log.publish(me, saw(noises.iter().chain(noises.of(Entity::GLOBAL).latest())));
            Loudness(noises.len() as u8)
        }

        #[reducer(on = Heat)]
        fn radiate(heat: &Heat) -> [Glow; 2] {
            [Glow(heat.0 * 0.0), Glow(-heat.0)]
        }

        #[committer]
        fn warm(me: Entity, glows: Facts<Glow>, log: Publish<Saw>) -> Warmth {
            log.publish(me, saw(glows.iter()));
            Warmth(glows.latest().map_or(1.0, |glow| glow.0))
        }
    }
}

#[test]
fn chains_of_reducers_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Position(dice.below(5)), Health(9), Armour(dice.below(2)), Warmth(dice.float())],
        inputs: |dice| {
            let number = dice.below(4);
            values![Walk(number), Step(number), Attack(dice.entity(), number), Damage(number), Heat(dice.float())]
        },
        extras: &[],
        must_reach: &["skipped"],
    }
    .check();
}
