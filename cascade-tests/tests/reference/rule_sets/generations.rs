//! Entities that are spawned and destroyed in different steps of a tick, and the indexes that follow them.

use cascade::Entity;

use super::{Born, Saw, saw, sorted};
use crate::host::Game;

data! {
    #[fact(set)] struct Breed(u8);
    #[fact] struct Split(u8);
    #[fact(bag)] struct Feed(u8);
    #[fact] struct Slay(Entity);
    #[fact(bag)] struct Walk(u8);
    #[fact] struct Look();
    #[output] struct Size { #[index] class: u8 }
    #[output] struct Parent { #[index] entity: Entity }
    #[output] struct Place { #[index(spatial)] at: [u8; 2] }
    #[output] struct Litters(u8);
    #[output] struct Will(u8);
}

rules! {
    #[cascade::feature]
    mod birth {
        #[reducer(on = Breed)]
        fn bear(me: Entity, breed: &Breed, spawn: Spawn<(Parent, Size)>, born: Publish<Born>, feed: Emit<Feed>) {
            let child = spawn.spawn((Parent { entity: me }, Size { class: breed.0 }));
            born.publish(child, Born("bear"));
            feed.emit(child, Feed(breed.0));
        }

        #[committer(on = Breed)]
        fn count(litters: &mut Litters, breed: &Breed) -> Split {
            litters.0 = (litters.0 + 1) % 3;
            Split(breed.0 + litters.0)
        }

        #[reducer(on = Split)]
        fn split(
            me: Entity,
            split: &Split,
            spawn: Spawn<(Parent, Place)>,
            born: Publish<Born>,
            walk: Emit<Walk>,
            destroy: Emit<Destroy>,
        ) {
            let child = spawn.spawn((Parent { entity: me }, Place { at: [split.0, 0] }));
            born.publish(child, Born("split"));
            walk.emit(child, Walk(split.0));
            if split.0 == 2 {
                destroy.emit(child, Destroy);
            }
        }

        #[committer(on = Feed)]
        fn grow(size: &mut Option<Size>, feed: &Feed) -> (Option<Feed>, Option<Destroy>, Look) {
            let class = (size.as_ref().map_or(0, |size| size.class) + feed.0) % 7;
            *size = (class % 3 != 1).then_some(Size { class });
            (feed.0.checked_sub(1).map(Feed), (class == 6).then_some(Destroy), Look())
        }

        #[committer(on = Walk)]
        fn walk(place: &mut Option<Place>, walk: &Walk) -> (Option<Walk>, Look) {
            let [x, y] = place.as_ref().map_or([0, 0], |place| place.at);
            *place = (x + walk.0 != 3).then_some(Place { at: [y, (x + walk.0) % 3] });
            (walk.0.checked_sub(2).map(Walk), Look())
        }
    }

    #[cascade::feature]
    mod death {
        #[reducer(on = Slay)]
        fn slay(victim: &Slay, destroy: Emit<Destroy>, feed: Emit<Feed>) {
            destroy.emit(victim.0, Destroy);
            feed.emit(victim.0, Feed(1));
        }

        #[committer(on = Destroy)]
        fn orphan(will: &mut Will, me: Entity, state: State, destroy: Emit<Destroy>, look: Emit<Look>) {
            will.0 += 1;
            for child in state.index(Parent::BY_ENTITY).get(&me) {
                look.emit(child, Look());
                if state.get::<Size>(child).is_none() {
                    destroy.emit(child, Destroy);
                }
            }
        }
    }

    #[cascade::feature]
    mod sight {
        #[reducer(on = Look)]
        fn look(me: Entity, size: Option<&Size>, parent: &Parent, state: State, log: Publish<Saw>) {
            let peers = size.map(|size| Vec::from_iter(state.index(Size::BY_CLASS).get(&size.class).take(5)));
            let near = sorted(state.index(Place::NEAR_AT).within_box(&[1, 0], &[2, 1])).len();
            log.publish(me, saw([(state.is_alive(parent.entity), peers, near)]));
        }
    }

    fn sizes(state: State) -> String {
        saw((0..7).map(|class| Vec::from_iter(state.index(Size::BY_CLASS).get(&class)))).0
    }

    fn places(state: State) -> String {
        saw((0..3).map(|x| sorted(state.index(Place::NEAR_AT).within_box(&[x, 0], &[x, 1])))).0
    }
}

#[test]
fn spawns_deaths_and_indexes_across_steps_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| {
            let (class, at) = (dice.below(5), [dice.below(3), dice.below(3)]);
            values![Size { class }, Parent { entity: dice.entity() }, Place { at }, Litters(dice.below(3)), Will(0)]
        },
        inputs: |dice| {
            let (number, other) = (dice.below(4), dice.entity());
            if dice.one_in(12) {
                values![Breed(number), Slay(other)]
            } else {
                values![Feed(number), Walk(number), Look()]
            }
        },
        extras: &[],
        must_reach: &[
            "four steps",
            "edited the destroyed",
            "destroyed an earlier step's spawn",
            "removed and created again",
            "created and removed again",
            "suspended late",
            "rolled back late",
        ],
    }
    .check();
}
