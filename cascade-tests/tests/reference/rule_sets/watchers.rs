//! `on_change` for each kind of committer and spawn, the values before, and the roots behind a change.

use cascade::Entity;

use super::{Born, Saw, panic_if, saw};
use crate::host::Game;

data! {
    #[fact(set)] struct Add(u8);
    #[fact(set)] struct Boost();
    #[fact(set)] struct Paint(u8);
    #[fact(set)] struct Dye(u8);
    #[fact(set)] struct Ring(u8);
    #[fact(set)] struct Tilt(f32);
    #[fact] struct Breed(u8);
    #[fact] struct Sleep();
    #[fact(bag)] struct Alarm(u8);
    #[output] struct Size(u8);
    #[output] struct Friend(Entity);
    #[output] struct Angle(f32);
    #[output] struct Nerves(u8);
    #[output(policy = latest)] struct Colour(u8);
    #[output(policy = marker)] struct Bell();
}

rules! {
    #[cascade::feature]
    mod body {
        #[committer(on = Add)]
        fn add(size: &mut Option<Size>, add: &Add) -> Option<Add> {
            let sum = (size.as_ref().map_or(0, |size| size.0) + add.0) % 6;
            *size = (sum > 0).then_some(Size(sum));
            add.0.checked_sub(2).map(Add)
        }

        // A call that is skipped is not behind a change.
        #[committer(on = Boost, unless = Sleep)]
        fn boost(size: &mut Size, _bell: &Bell) {
            size.0 = size.0 % 5 + 1;
        }

        #[committer]
        fn paint(paints: Facts<Paint>, dyes: Facts<Dye>) -> Commit<Colour> {
            match paints.latest().map(|paint| paint.0).or(dyes.latest().map(|dye| dye.0)) {
                Some(0) => Commit::Remove,
                colour => colour.map_or(Commit::Keep, |colour| Commit::Set(Colour(colour))),
            }
        }

        #[committer]
        fn ring(rings: Facts<Ring>) -> Commit<Bell> {
            if rings.latest() == Some(&Ring(0)) { Commit::Remove } else { Commit::Set(Bell()) }
        }

        #[committer]
        fn tilt(_old: &Angle, tilts: Facts<Tilt>) -> Angle {
            Angle(tilts.latest().map_or(0.0, |tilt| tilt.0))
        }

        #[reducer(on = Breed)]
        fn breed(
            me: Entity,
            breed: &Breed,
            spawn: Spawn<(Size, Friend)>,
            born: Publish<Born>,
            add: Emit<Add>,
            destroy: Emit<Destroy>,
        ) {
            let child = spawn.spawn((Size(3), Friend(me)));
            born.publish(child, Born("breed"));
            match breed.0 {
                0 => {}
                1 => destroy.emit(child, Destroy),
                _ => add.emit(child, Add(breed.0)),
            }
        }
    }

    #[cascade::feature]
    mod eyes {
        #[reducer(on_change = Size)]
        fn measure(
            me: Entity,
            size: Option<&Size>,
            before: Previous<Size>,
            colour: Previous<Colour>,
            mut rng: Rng,
            log: Publish<Saw>,
        ) -> (Option<Dye>, Option<Destroy>) {
            log.publish(me, saw([(before.get(), size, colour.get(), rng.below(1_000))]));
            (size.map(|size| Dye(size.0 % 3)), (size.is_none() && rng.chance(0.1)).then_some(Destroy))
        }

        #[reducer(on_change = Colour, unless = Add)]
        fn admire(
            me: Entity,
            colour: &Colour,
            friend: &Friend,
            before: Previous<Colour>,
            alarm: Emit<Alarm>,
            log: Publish<Saw>,
        ) {
            log.publish(me, saw([before.get(), before.of(friend.0)]));
            alarm.emit(friend.0, Alarm(colour.0));
        }

        #[reducer(on_change = Bell)]
        fn listen(_bell: &Bell, angle: &Angle, before: Previous<Angle>, me: Entity, log: Publish<Saw>) -> Alarm {
            log.publish(me, saw([before.get(), Some(angle)]));
            Alarm(0)
        }

        #[reducer(on_change = Angle)]
        fn level(me: Entity, angle: &Angle, log: Publish<Saw>) {
            log.publish(me, saw([angle]));
        }

        #[reducer(on_change = Friend)]
        fn greet(friend: &Friend, alarm: Emit<Alarm>) {
            alarm.emit(friend.0, Alarm(4));
        }

        #[committer]
        fn startle(me: Entity, nerves: &Nerves, alarms: Facts<Alarm>, log: Publish<Saw>) -> Nerves {
            panic_if(alarms.len() == 2 && nerves.0 == 5 && me != Entity::GLOBAL);
            log.publish(me, saw(alarms.iter()));
            Nerves((nerves.0 + 1) % 7)
        }

        #[invariant]
        fn is_not_garish(me: Entity, colour: &Colour, size: &Size) -> bool {
            (colour.0, size.0) != (3, 4) || me == Entity::GLOBAL
        }
    }
}

#[test]
fn changes_and_their_roots_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| {
            let (size, friend) = (Size(dice.below(6)), Friend(dice.entity()));
            values![size, friend, Angle(dice.float()), Nerves(dice.below(7)), Colour(dice.below(4)), Bell()]
        },
        inputs: |dice| {
            let number = dice.below(4);
            if dice.one_in(30) {
                return values![Breed(number)];
            }
            values![Add(number), Add(1), Boost(), Paint(number), Dye(number), Ring(number), Tilt(dice.float()), Sleep()]
        },
        extras: &[],
        must_reach: &[
            "four steps",
            "skipped",
            "committed to a newborn",
            "blamed spawn",
            "Panic after the first step",
            "Invariant after the first step",
            "suspended late",
            "rolled back late",
        ],
    }
    .check();
}
