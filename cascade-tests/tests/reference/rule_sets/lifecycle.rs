//! Entities that rules spawn and destroy.

use cascade::Entity;

use super::{Born, Saw, saw};
use crate::{host::Game, model::Refused};

data! {
    #[fact] struct Breed(u8);
    #[fact] struct Slay(Entity);
    #[fact(bag)] struct Feed(u8);
    #[fact] struct Greet(Entity);
    #[output] struct Parent(Entity);
    #[output] struct Size(u8);
}

rules! {
    #[cascade::feature]
    mod birth {
        #[reducer(on = Breed, unless = Slay)]
        fn bear(
            me: Entity,
            breed: &Breed,
            _size: &Size,
            spawn: Spawn<(Parent, Size)>,
            born: Publish<Born>,
            feed: Emit<Feed>,
            slay: Emit<Destroy>,
        ) {
            let child = spawn.spawn((Parent(me), Size(breed.0)));
            born.publish(child, Born("bear"));
            match breed.0 {
                0 => {}
                1 => slay.emit(child, Destroy),
                food => feed.emit(child, Feed(food)),
            }
        }

        #[committer]
        fn grow(size: Option<&Size>, food: Facts<Feed>) -> Result<Commit<Size>, Refused> {
            match food.iter().fold(size.map_or(0, |size| size.0), |size, feed| (size + feed.0) % 9) {
                2 => Ok(Commit::Keep),
                3 => Ok(Commit::Remove),
                8 if food.len() < 3 => Err(Refused),
                size => Ok(Commit::Set(Size(size))),
            }
        }
    }

    #[cascade::feature]
    mod death {
        #[reducer(on = Slay)]
        fn slay(victim: &Slay, destroy: Emit<Destroy>) {
            destroy.emit(victim.0, Destroy);
        }

        #[reducer(on = Destroy)]
        fn drag_down(me: Entity, parents: StateOf<Parent>, destroy: Emit<Destroy>) {
            for (child, _) in parents.iter().filter(|(_, parent)| parent.0 == me) {
                destroy.emit(child, Destroy);
            }
        }

        #[reducer(on = Destroy)]
        fn haunt(me: Entity, size: &Size, spawn: Spawn<()>, born: Publish<Born>, greet: Emit<Greet>, feed: Emit<Feed>) {
            let ghost = spawn.spawn(());
            born.publish(ghost, Born("haunt"));
            greet.emit(ghost, Greet(me));
            feed.emit(ghost, Feed(size.0 % 5));
        }
    }

    #[cascade::feature]
    mod manners {
        #[reducer(on = Greet, unless = Destroy)]
        fn greet(me: Entity, other: &Greet, size: Option<&Size>, state: State, log: Publish<Saw>) {
            log.publish(other.0, saw([(state.is_alive(me), size), (state.is_alive(other.0), state.get(other.0))]));
        }

        #[reducer(on = Mutation<Size>)]
        fn notice(me: Entity, change: &Mutation<Size>, log: Publish<Saw>) {
            log.publish(me, saw([change.previous(), change.next()]));
        }
    }
}

#[test]
fn spawning_and_destroying_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Parent(dice.entity()), Size(dice.below(5))],
        inputs: |dice| {
            let (number, other) = (dice.below(5), dice.entity());
            if dice.one_in(5) { values![Breed(number), Slay(other)] } else { values![Feed(number), Greet(other)] }
        },
        extras: &[],
        must_reach: &["Committer"],
    }
    .check();
}
