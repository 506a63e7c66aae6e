//! Plain recursion: through one rule, through two, and past a veto.

use cascade::Entity;

use super::{Saw, saw};
use crate::host::Game;

data! {
    #[fact] struct Strike(u8);
    #[fact(set)] struct Ignite(u8);
    #[fact(set)] struct Ping(u8);
    #[fact(set)] struct Pong(u8);
    #[fact] struct Soak();
    #[fact(bag)] struct Smoke(u8);
    #[fact] struct Relink(Entity, Entity);
    #[output(policy = latest)] struct Links(Entity, Entity);
    #[output] struct Ash(u8);
}

rules! {
    #[cascade::feature]
    mod fire {
        #[reducer(on = Strike)]
        fn kindle(strike: &Strike) -> Ignite {
            Ignite(strike.0)
        }

        #[reducer(on = Ignite, unless = Soak)]
        fn spread(fire: &Ignite, links: &Links, ignite: Emit<Ignite>) -> Smoke {
            ignite.emit(links.0, Ignite(fire.0));
            ignite.emit(links.1, Ignite(fire.0 / 2));
            Smoke(fire.0)
        }

        #[committer]
        fn burn(me: Entity, fires: Facts<Ignite>, smoke: Facts<Smoke>, log: Publish<Saw>) -> Ash {
            log.publish(me, saw(fires.iter()));
            log.publish(me, saw(smoke.iter()));
            Ash(fires.len() as u8)
        }
    }

    #[cascade::feature]
    mod echo {
        #[reducer(on = Ping)]
        fn answer(ping: &Ping, links: &Links, pong: Emit<Pong>) {
            pong.emit(links.0, Pong((ping.0 + 1) % 4));
        }

        #[reducer(on = Pong)]
        fn repeat(pong: &Pong) -> (Ping, Option<Ignite>) {
            (Ping(pong.0), (pong.0 == 3).then_some(Ignite(1)))
        }

        #[reduce_when(any(Ping, Pong))]
        fn overhear(me: Entity, pings: Facts<Ping>, pongs: Facts<Pong>, log: Publish<Saw>) {
            log.publish(me, saw(pings.iter()));
            log.publish(me, saw(pongs.iter()));
        }
    }

    #[cascade::feature]
    mod terrain {
        #[veto(Ignite)]
        fn smother(fire: &Ignite, ash: &Ash) -> bool {
            fire.0 == ash.0
        }

        #[committer]
        fn relink(to: &Relink) -> Links {
            Links(to.0, to.1)
        }
    }
}

#[test]
fn recursion_matches_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Links(dice.entity(), dice.entity())],
        inputs: |dice| {
            let (number, relink) = (dice.below(4), Relink(dice.entity(), dice.entity()));
            values![Strike(number), Ignite(number), Ping(number), Pong(number), Soak(), relink]
        },
        extras: &[],
        must_reach: &[],
    }
    .check();
}
