//! Cycles that meet: recursion inside a pass, one `again` cycle after another, and faults in both.

use cascade::Entity;

use super::{Saw, panic_if, saw, sorted};
use crate::{
    host::{Extra, Game},
    model::Refused,
};

data! {
    #[fact] struct Shock(u8);
    #[fact(set)] struct Arc(u8);
    #[fact] struct Ground(u8);
    #[fact(set)] struct Overload(u8);
    #[fact(set)] struct Alarm(u8);
    #[fact] struct Siren(u8);
    #[output] struct Wire(Entity);
    #[output] struct Fuse(u8);
    #[output(policy = latest)] struct Level(u8);
}

rules! {
    #[cascade::feature(again = [Shock])]
    mod grid {
        #[reducer(on = Shock)]
        fn jump(shock: &Shock) -> Arc {
            Arc(shock.0)
        }

        #[reducer(on = Arc)]
        fn conduct(arc: &Arc, wire: &Wire, tick: Tick, next: Emit<Arc>) {
            panic_if(arc.0 == 5 && tick.0.is_multiple_of(2));
            next.emit(wire.0, Arc(arc.0));
        }

        #[reduce_when(Arc, each_pass)]
        fn trip(arcs: Facts<Arc>, fuse: &Fuse, ground: Option<&Ground>) -> Option<(Shock, Overload)> {
            let load = arcs.len() as u8 + fuse.0;
            panic_if(arcs.fresh().count() == 3);
            ground.is_none().then_some((Shock(load % 6), Overload(load / 2)))
        }
    }

    #[cascade::feature(again = [Alarm])]
    mod watch {
        #[reducer(on = Overload)]
        fn raise(overload: &Overload) -> Alarm {
            Alarm(overload.0)
        }

        #[reduce_batch_when(Alarm, each_pass)]
        fn escalate(posts: Batch<(Entity, Facts<Alarm>, &Fuse, Facts<Overload>)>, siren: Emit<Siren>) {
            for (post, alarms, _, overloads) in posts {
                siren.emit(post, Siren((alarms.earlier().count() + overloads.fresh().count()) as u8 % 3));
            }
        }

        #[reduce_when(Siren, each_pass)]
        fn answer(siren: &Siren) -> Alarm {
            Alarm(siren.0 + 1)
        }
    }

    #[cascade::feature]
    mod meters {
        #[reduce_batch_when(Ground)]
        fn inspect(grounded: Batch<(Entity, &Ground, &Wire, Facts<Arc>)>, log: Publish<Saw>) {
            let readings = grounded.map(|(me, ground, _, arcs)| (me, ground.0, arcs.len()));
            log.publish(Entity::GLOBAL, saw(sorted(readings)));
        }

        #[committer]
        fn read(siren: &Siren, tick: Tick) -> Result<Level, Refused> {
            if siren.0 == 2 && tick.0.is_multiple_of(3) { Err(Refused) } else { Ok(Level(siren.0)) }
        }
    }
}

#[test]
fn faults_in_nested_cycles_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Wire(dice.entity()), Fuse(dice.below(3))],
        inputs: |dice| values![Shock(dice.below(6)), Arc(dice.below(3)), Ground(dice.below(2)), Alarm(dice.below(3))],
        extras: &[Extra::SmallStorms],
        must_reach: &["three passes", "Panic", "Conflict", "Committer"],
    }
    .check();
}
