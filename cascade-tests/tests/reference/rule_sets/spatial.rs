//! Spatial indexes, in two and three dimensions. The contract does not order their answers, so all are sorted.

use super::{Born, Saw, saw, sorted};
use crate::host::{Dice, Game};

data! {
    #[fact] struct Move(Spot);
    #[fact] struct Vanish();
    #[fact] struct Look(Spot, u8);
    #[fact] struct Drop(Spot);
    #[fact] struct Dig([i8; 3]);
    #[fact] struct Listen([i8; 3], u8);
    #[output(policy = latest)] struct Body { #[index(spatial, cell = 2)] at: [f32; 2] }
    #[output(policy = latest)] struct Burrow { #[index(spatial)] at: [i8; 3] }
}

type Spot = [f32; 2];

/// Halves around the origin, so that points often lie on a bound. Now and then one is infinite or NaN.
fn spot(dice: &mut Dice) -> Spot {
    let [x, y] = [(); 2].map(|()| f32::from(dice.below(11)) / 2.0 - 2.5);
    [if dice.one_in(8) { dice.float() } else { x }, y]
}

fn hole(dice: &mut Dice) -> [i8; 3] {
    [(); 3].map(|()| dice.below(3) as i8 - 1)
}

rules! {
    #[cascade::feature]
    mod motion {
        #[committer]
        fn place(to: Option<&Move>, _vanish: Option<&Vanish>) -> Commit<Body> {
            to.map_or(Commit::Remove, |to| Commit::Set(Body { at: to.0 }))
        }

        #[committer]
        fn dig(to: &Dig) -> Burrow {
            Burrow { at: to.0 }
        }

        #[reducer(on = Drop)]
        fn drop_item(drop: &Drop, burrow: &Burrow, spawn: Spawn<(Body, Burrow)>, born: Publish<Born>) {
            born.publish(spawn.spawn((Body { at: drop.0 }, burrow.clone())), Born("drop_item"));
        }
    }

    #[cascade::feature]
    mod senses {
        #[reducer(on = Look)]
        fn look_around(me: Entity, look: &Look, state: State, log: Publish<Saw>) {
            let found = sorted(state.index(Body::NEAR_AT).within_radius(&look.0, f32::from(look.1) / 2.0));
            if found.len() > 1 {
                log.publish(me, saw(found));
            }
        }

        #[reducer(on = Look)]
        fn look_across(me: Entity, look: &Look, body: &Body, bodies: StateOf<Body>, log: Publish<Saw>) {
            let found = sorted(bodies.index(Body::NEAR_AT).within_box(&body.at, &look.0));
            if found.len() > 1 {
                log.publish(me, saw(found));
            }
        }

        #[reducer(on = Move)]
        fn bump(me: Entity, to: &Move, state: State, log: Publish<Saw>) {
            let bodies = state.index(Body::NEAR_AT);
            let [here, near] = [sorted(bodies.at(&to.0)), sorted(bodies.in_cell(&to.0))];
            if !near.is_empty() {
                log.publish(me, saw([here, near]));
            }
        }

        #[reducer(on = Listen)]
        fn listen(me: Entity, listen: &Listen, state: State, log: Publish<Saw>) {
            let found = sorted(state.index(Burrow::NEAR_AT).within_radius(&listen.0, listen.1));
            if found.len() > 1 {
                log.publish(me, saw(found));
            }
        }
    }

    fn bodies(state: State) -> String {
        let bodies = state.index(Body::NEAR_AT);
        let everywhere = sorted(bodies.within_box(&[f32::NEG_INFINITY; 2], &[f32::INFINITY; 2]));
        let cells = [[-0.5, -0.5], [0.0, 0.0], [2.0, -2.0]].map(|spot| sorted(bodies.in_cell(&spot)));
        saw([everywhere, sorted(bodies.within_radius(&[0.5, -0.5], 2.5))].into_iter().chain(cells)).0
    }

    fn burrows(state: State) -> String {
        let burrows = state.index(Burrow::NEAR_AT);
        let corner = sorted(burrows.within_box(&[-1, 0, 0], &[0, 1, 1]));
        saw([corner, sorted(burrows.at(&[0, 0, -1])), sorted(burrows.in_cell(&[1, -1, 0]))]).0
    }
}

#[test]
fn spatial_indexes_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Body { at: spot(dice) }, Burrow { at: hole(dice) }],
        inputs: |dice| {
            let (spot, hole) = (spot(dice), hole(dice));
            if dice.one_in(20) {
                return values![Vanish(), Drop(spot)];
            }
            values![Move(spot), Look(spot, dice.below(8)), Dig(hole), Listen(hole, dice.below(3))]
        },
        extras: &[],
        must_reach: &[],
    }
    .check();
}
