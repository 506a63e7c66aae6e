//! `Then` from each kind of rule, with priorities, patterns, dice, timers, spawns and deaths.

use cascade::Entity;

use super::{Born, Saw, digest, saw, sorted};
use crate::host::{Extra, Game};

data! {
    #[fact] struct Play(Entity, u8);
    #[fact(bag)] enum Effect { Attack(u8), Guard(u8), Summon(u8), Echo(u8) }
    #[fact(bag)] struct Wound(u8);
    #[fact(set)] struct Mark(u8);
    #[fact(set)] struct Cheer();
    #[fact(set)] struct Ripple(u8);
    #[output] struct Block(u8);
    #[output] struct Health { #[index] left: u8 }
    #[output] struct Foe(Entity);
    #[output] struct Marks(u8);
}

rules! {
    #[cascade::feature]
    mod cards {
        #[reducer(on = Play)]
        fn play(me: Entity, card: &Play, effect: Then<Effect>, mark: Then<Mark>, now: Emit<Cheer>) {
            effect.emit(card.0, Effect::Attack(card.1));
            mark.emit(card.0, Mark(card.1 % 2));
            effect.emit(me, Effect::Echo(card.1));
            now.emit(card.0, Cheer());
            now.emit(me, Cheer());
        }

        #[reducer(on = Play, priority = -2)]
        fn discard(me: Entity, card: &Play, effect: Then<Effect>) {
            effect.emit(me, Effect::Guard(card.1));
        }

        #[reducer(on = Effect::Echo(1..), unless = Cheer)]
        fn echo(me: Entity, echo: &Effect, mut rng: Rng, effect: Then<Effect>, later: Later<Mark>) {
            let Effect::Echo(left) = *echo else { unreachable!() };
            effect.emit(me, Effect::Attack(rng.below(3) as u8));
            effect.emit(me, Effect::Echo(left - 1));
            later.after(rng.below(3), me, Mark(left));
        }

        #[reducer(on = Effect::Summon(_))]
        fn summon(me: Entity, spawn: Spawn<(Health, Foe)>, born: Publish<Born>, now: Emit<Wound>, then: Then<Effect>) {
            let spirit = spawn.spawn((Health { left: 3 }, Foe(me)));
            born.publish(spirit, Born("summon"));
            now.emit(spirit, Wound(1));
            then.emit(spirit, Effect::Attack(1));
        }

        #[reducer(on = Effect)]
        fn narrate(me: Entity, effect: &Effect, block: Option<&Block>, mut rng: Rng, log: Publish<Saw>) {
            log.publish(me, saw([(effect, block, rng.below(1_000))]));
        }
    }

    #[cascade::feature]
    mod combat {
        #[committer(on = Effect::Attack(_))]
        fn absorb(block: &mut Option<Block>, me: Entity, attack: &Effect, mark: Then<Mark>) -> Option<Wound> {
            let Effect::Attack(power) = *attack else { unreachable!() };
            let held = block.take().map_or(0, |block| block.0);
            *block = (held > power).then(|| Block(held - power));
            mark.emit(me, Mark(held));
            (power > held).then(|| Wound(power - held))
        }

        #[committer(on = Effect::Guard(_))]
        fn guard(block: &mut Option<Block>) {
            *block = Some(Block(block.as_ref().map_or(1, |block| block.0 % 3 + 1)));
        }

        #[committer(on = Wound)]
        fn bleed(health: &mut Health, wound: &Wound) {
            health.left = (health.left + 23 - wound.0) % 23;
        }

        #[reducer(on_change = Health, priority = 1)]
        fn die(me: Entity, health: &Health, foe: &Foe, cheer: Then<Cheer>, destroy: Then<Destroy>) {
            cheer.emit(foe.0, Cheer());
            if health.left == 0 {
                destroy.emit(me, Destroy);
            }
        }

        #[reducer(on_change = Block)]
        fn crumble(me: Entity, block: Option<&Block>, ripple: Then<Ripple>) {
            ripple.emit(me, Ripple(block.map_or(2, |block| block.0 % 2)));
        }

        #[reducer(on_change = Health)]
        fn flinch(me: Entity, health: &Health, state: State, mark: Then<Mark>) {
            mark.emit(me, Mark(state.index(Health::BY_LEFT).get(&health.left).count() as u8));
        }
    }

    #[cascade::feature]
    mod crowd {
        #[reducer(each_tick, every = 3)]
        fn idle(me: Entity, marks: &Marks, ripple: Then<Ripple>) {
            ripple.emit(me, Ripple(marks.0 % 3));
        }

        // A fact from a stack starts the cycle.
        #[reducer(on = Ripple)]
        fn spread(ripple: &Ripple, foe: &Foe, next: Emit<Ripple>, mark: Emit<Mark>) {
            next.emit(foe.0, Ripple(ripple.0 / 2));
            mark.emit(foe.0, Mark(1));
        }

        #[reduce_when(any(Cheer, Wound), priority = 1)]
        fn heckle(me: Entity, wounds: Facts<Wound>, mut rng: Rng, mark: Then<Mark>) {
            mark.emit(me, Mark(wounds.len() as u8 ^ rng.below(2) as u8));
        }

        #[reduce_batch_when(Cheer)]
        fn applaud(fans: Batch<(Entity, &Cheer, Option<&Foe>, Option<&Block>)>, mark: Then<Mark>) {
            let fans = sorted(fans.map(|(fan, ..)| fan));
            fans.iter().for_each(|&fan| mark.emit(fan, Mark(7)));
            mark.emit(Entity::GLOBAL, Mark(fans.len() as u8));
        }

        #[committer]
        fn tally(old: Option<&Marks>, me: Entity, marks: Facts<Mark>, mut rng: Rng, log: Publish<Saw>) -> Marks {
            log.publish(me, saw([(Vec::from_iter(marks.iter()), rng.below(1_000))]));
            Marks(digest(marks.iter().map(|mark| mark.0).chain(old.map(|old| old.0))))
        }
    }
}

#[test]
fn stacks_match_the_model() {
    Game {
        program: program(),
        outputs: |dice| values![Block(dice.below(3)), Health { left: dice.below(23) }, Foe(dice.entity()), Marks(0)],
        inputs: |dice| {
            let number = dice.below(3);
            if dice.one_in(40) {
                return values![Effect::Summon(0)];
            }
            values![Play(dice.entity(), number), Effect::Attack(number), Effect::Guard(0), Mark(number), Ripple(number)]
        },
        extras: &[Extra::Timers],
        must_reach: &[
            "four steps",
            "drew in a later step",
            "committed to a newborn",
            "suspended late",
            "rolled back late",
        ],
    }
    .check();
}
