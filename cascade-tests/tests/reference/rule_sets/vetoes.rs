//! Vetoes: several on one fact, on sets, bags and `Destroy`, with `unless`, and emitting.

use cascade::Entity;

use super::{Saw, saw};
use crate::{host::Game, model::Weather};

data! {
    #[fact] struct Cast(Entity, u8);
    #[fact(set)] struct Curse(u8);
    #[fact] struct Pierce();
    #[fact(bag)] struct Pain(u8);
    #[fact(set)] struct Spark(u8);
    #[output] struct Ward(u8);
    #[output] struct Marks(u8);
}

rules! {
    #[cascade::feature]
    mod spells {
        #[reducer(on = Cast)]
        fn cast(spell: &Cast, curse: Emit<Curse>) {
            curse.emit(spell.0, Curse(spell.1));
        }

        #[reducer(on = Curse)]
        fn torment(curse: &Curse) -> [Pain; 2] {
            [Pain(curse.0), Pain(1)]
        }

        #[reduce_when(Curse, Spark, unless = Pain)]
        fn implode() -> Destroy {
            Destroy
        }

        #[committer]
        fn scar(me: Entity, pains: Facts<Pain>, sparks: Facts<Spark>, log: Publish<Saw>) -> Marks {
            log.publish(me, saw(pains.iter()));
            log.publish(me, saw(sparks.iter()));
            Marks(pains.len() as u8)
        }
    }

    #[cascade::feature]
    mod wards {
        #[veto(Curse, unless = Pierce)]
        fn deflect(me: Entity, curse: &Curse, ward: &Ward, spark: Emit<Spark>) -> bool {
            spark.emit(me, Spark(curse.0));
            curse.0 <= ward.0
        }

        #[veto(Destroy, unless = Pierce)]
        fn preserve(ward: &Ward, curses: Facts<Curse>) -> bool {
            ward.0 == 0 || curses.len() == 1
        }
    }

    #[cascade::feature]
    mod climate {
        #[veto(Curse)]
        fn dampen(me: Entity, curse: &Curse, weather: Res<Weather>, log: Publish<Saw>) -> bool {
            log.publish(me, saw([curse]));
            curse.0 == weather.0
        }

        #[veto(Pain)]
        fn numb(pain: &Pain, sparks: Facts<Spark>) -> bool {
            usize::from(pain.0) <= sparks.len()
        }
    }
}

#[test]
fn vetoes_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Ward(dice.below(3))],
        inputs: |dice| {
            let number = dice.below(5);
            values![Cast(dice.entity(), number), Curse(number), Curse(1), Pain(number), Pierce()]
        },
        extras: &[],
        must_reach: &["inputs of the spared", "ended after a frame with a survivor"],
    }
    .check();
}
