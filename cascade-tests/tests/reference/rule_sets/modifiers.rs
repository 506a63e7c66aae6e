//! Chains of modifiers and patterns: before vetoes and joins, in rounds and passes, and when a tick fails.

use cascade::Entity;

use super::{Saw, digest, panic_if, saw};
use crate::host::{Extra, Game};

data! {
    #[fact(set)] enum Hit { Cut(u8), Burn(u8) }
    #[fact] struct Swing(Entity, u8);
    #[fact(set)] struct Clang();
    #[fact] struct Dodge();
    #[fact(set)] enum Fire { Spark(u8), Flame(u8) }
    #[fact(bag)] enum Wave { High(u8), Low(u8) }
    #[output] struct Armour(u8);
    #[output] struct Ward(Entity);
    #[output] struct Scars(u8);
    #[output] struct Soot(u8);
}

rules! {
    #[cascade::feature]
    mod combat {
        #[reducer(on = Swing)]
        fn swing(swing: &Swing, hit: Emit<Hit>, again: Then<Hit>) {
            hit.emit(swing.0, Hit::Cut(swing.1));
            again.emit(swing.0, Hit::Burn(swing.1));
        }

        #[modifier(Hit::Cut(_), priority = 10, unless = Dodge)]
        fn blunt(hit: &Hit, armour: &Armour, clang: Emit<Clang>) -> Hit {
            let Hit::Cut(power) = *hit else { unreachable!() };
            clang.emit(Entity::GLOBAL, Clang());
            if power > armour.0 { Hit::Cut(power - armour.0) } else { Hit::Burn(1) }
        }

        #[modifier(Hit)]
        fn share(hit: &Hit, ward: &Ward, mut rng: Rng, again: Emit<Hit>) -> Option<Hit> {
            again.emit(ward.0, hit.clone());
            rng.chance(0.7).then(|| hit.clone())
        }

        #[modifier(Hit::Burn(_))]
        fn temper(me: Entity, hit: &Hit, scars: Option<&Scars>, mut rng: Rng, fire: Then<Fire>) -> Hit {
            panic_if(*hit == Hit::Burn(3) && scars.is_some_and(|scars| scars.0.is_multiple_of(16)));
            fire.emit(me, Fire::Spark(1));
            if rng.chance(0.3) { Hit::Cut(2) } else { hit.clone() }
        }

        #[veto(Hit::Cut(0))]
        fn graze(mut rng: Rng) -> bool {
            rng.chance(0.8)
        }

        #[reducer(on = Hit::Cut(2))]
        fn wince(me: Entity, mut rng: Rng, log: Publish<Saw>) {
            log.publish(me, saw([rng.below(1_000)]));
        }

        #[modifier(Clang)]
        fn muffle(mut rng: Rng) -> Option<Clang> {
            rng.chance(0.8).then_some(Clang())
        }

        #[reduce_when(any(Hit, Clang))]
        fn tell(me: Entity, hits: Facts<Hit>, clangs: Facts<Clang>, log: Publish<Saw>) {
            log.publish(me, saw([(Vec::from_iter(hits.iter()), clangs.len())]));
        }

        #[committer(on = Hit::Cut(_))]
        fn cut(scars: &mut Scars, hit: &Hit) {
            scars.0 = digest([scars.0, u8::from(*hit == Hit::Cut(1))]);
        }

        #[committer(on = Hit::Burn(1..))]
        fn burn(scars: &mut Scars) -> Wave {
            scars.0 = digest([scars.0, 7]);
            Wave::High(scars.0 % 3)
        }
    }

    #[cascade::feature]
    mod fire {
        #[reducer(on = Fire::Flame(_))]
        fn spread(fire: &Fire, ward: &Ward, next: Emit<Fire>) {
            let Fire::Flame(heat) = *fire else { unreachable!() };
            next.emit(ward.0, Fire::Spark(heat / 2));
        }

        #[modifier(Fire::Spark(1..), priority = 1)]
        fn kindle(me: Entity, fire: &Fire, more: Emit<Fire>) -> Fire {
            let Fire::Spark(heat) = *fire else { unreachable!() };
            if heat == 2 {
                more.emit(me, Fire::Flame(3));
            }
            Fire::Flame(heat)
        }

        #[modifier(Fire)]
        fn damp(fire: &Fire, armour: &Armour) -> Option<Fire> {
            (*fire != Fire::Flame(armour.0)).then(|| fire.clone())
        }

        #[veto(Fire)]
        fn smother(fire: &Fire, soot: &Soot) -> bool {
            *fire == Fire::Spark(soot.0 % 2)
        }

        #[committer(on = Fire)]
        fn blacken(soot: &mut Soot, me: Entity, fire: &Fire, mut rng: Rng, log: Publish<Saw>) {
            panic_if(*fire == Fire::Flame(5));
            soot.0 = rng.below(200) as u8;
            log.publish(me, saw([fire]));
        }
    }

    #[cascade::feature(again = [Wave])]
    mod sea {
        #[reducer(on = Wave::High(1..))]
        fn roll(me: Entity, wave: &Wave, log: Publish<Saw>) -> Wave {
            let Wave::High(height) = *wave else { unreachable!() };
            log.publish(me, saw([height]));
            Wave::Low(height - 1)
        }

        #[modifier(Wave::Low(1..))]
        fn swell(me: Entity, wave: &Wave, foam: Emit<Wave>) -> Wave {
            let Wave::Low(height) = *wave else { unreachable!() };
            foam.emit(me, Wave::Low(0));
            Wave::High(height)
        }

        #[committer(on = Wave::Low(_))]
        fn rust(armour: &mut Armour) {
            armour.0 = (armour.0 + 1) % 4;
        }
    }
}

#[test]
fn modifiers_and_patterns_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Armour(dice.below(3)), Ward(dice.entity()), Scars(dice.below(9)), Soot(0)],
        inputs: |dice| {
            let (number, heat) = (dice.below(4), if dice.one_in(40) { 5 } else { dice.below(5) });
            let swing = Swing(dice.entity(), number);
            values![swing, Hit::Cut(number), Hit::Burn(number), Dodge(), Fire::Spark(heat), Wave::Low(number)]
        },
        extras: &[Extra::Timers],
        must_reach: &["four steps", "three passes", "blamed input", "Panic after the first step", "suspended late"],
    }
    .check();
}
