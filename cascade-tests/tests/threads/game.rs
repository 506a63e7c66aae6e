//! A game with every kind of rule and of failure. Its arithmetic only makes each result depend on
//! all that led to it.

use cascade::prelude::*;

#[fact(set)]
pub struct Strike {
    pub target: Entity,
    pub power: u32,
}

#[fact]
pub struct Aim(pub u32);

#[fact(bag)]
struct Hit(u32);

#[fact]
struct Spark(u32);

#[fact]
struct Echo(String);

#[fact]
struct Doubled(u32);

#[fact(set)]
struct Grown(u32);

#[output]
pub struct Health(pub u32);

#[output(policy = latest)]
struct Scar(String);

#[output]
pub struct Age(pub u32);

#[event]
struct Heard(String);

/// Powers that make something go wrong.
pub const PANICS: u32 = 1_000;
pub const IS_REFUSED: u32 = 1_001;
pub const IS_UNSOUND: u32 = 1_002;
pub const FLOODS: u32 = 1_003;

fn digest(items: impl IntoIterator<Item = u32>) -> u32 {
    items.into_iter().fold(1, |digest: u32, item| digest.wrapping_mul(31).wrapping_add(item)) % 997
}

#[cascade::feature]
pub mod brawl {
    use super::*;

    #[reducer(on = Strike)]
    fn strike(strike: &Strike, mut rng: Rng, hits: Emit<Hit>, heard: Publish<Heard>) -> Hit {
        if strike.power == PANICS {
            // Without the hook, which would print.
            std::panic::resume_unwind(Box::new("a bad strike"));
        }
        let count = if strike.power == FLOODS { 3_000 } else { strike.power % 3 };
        (0..count).for_each(|_| hits.emit(strike.target, Hit(rng.below(50))));
        heard.publish(strike.target, Heard(strike.power.to_string()));
        Hit(strike.power)
    }

    #[reducer(on = Strike, unless = Aim)]
    fn kindle(strike: &Strike, _: &Health) -> Option<Spark> {
        (strike.power < 10).then_some(Spark(strike.power))
    }

    #[reducer(on = Spark)]
    fn spread(spark: &Spark) -> Option<Spark> {
        spark.0.checked_sub(2).map(Spark)
    }

    #[reducer(on = Spark)]
    fn crackle(spark: &Spark) -> (Option<Spark>, Echo) {
        (spark.0.checked_sub(3).map(Spark), Echo(spark.0.to_string()))
    }

    #[veto(Hit)]
    fn parry(me: Entity, hit: &Hit, echoes: Emit<Echo>) -> bool {
        if hit.0 == 7 {
            echoes.emit(me, Echo("clang".into()));
        }
        hit.0 % 10 == 7
    }

    #[reducer(on = Hit)]
    fn groan(me: Entity, hit: &Hit, heard: Publish<Heard>) {
        heard.publish(me, Heard(hit.0.to_string()));
    }

    /// Two aims are a conflict.
    #[reduce_when(Aim, Strike)]
    fn focus(aim: &Aim, strikes: Facts<Strike>) -> Doubled {
        Doubled(digest(strikes.iter().map(|strike| strike.power + aim.0)))
    }

    #[reduce_batch_when(Doubled)]
    fn rank(all: Batch<(Entity, &Doubled)>, heard: Publish<Heard>) {
        heard.publish(Entity::GLOBAL, Heard(digest(all.map(|(_, doubled)| doubled.0)).to_string()));
    }

    /// Its handles have no output that would show in its ports.
    #[reducer(on = Aim)]
    fn conjure(aim: &Aim, spawn: Spawn<()>, heard: Publish<Heard>) {
        if aim.0 == 0 {
            heard.publish(spawn.spawn(()), Heard("puff".into()));
        }
    }

    #[reducer(each_tick)]
    fn grow(age: &Age, mut rng: Rng) -> Option<Grown> {
        rng.chance(0.5).then_some(Grown(age.0))
    }

    /// It is not shared, and adds roots between those of two rules that are.
    #[reducer(each_tick, every = 3)]
    fn hum(me: Entity, _: &Age, later: Later<Grown>) -> Grown {
        Grown(later.after(2, me, Grown(5)).eq(&later.after(1, me, Grown(6))).into())
    }

    #[reducer(each_tick, every = 2)]
    fn itch(health: &Health) -> Grown {
        Grown(health.0 + 7)
    }

    #[committer]
    fn wound(health: &Health, hits: Facts<Hit>) -> Result<Commit<Health>, String> {
        match digest(hits.iter().map(|hit| hit.0).chain([health.0])) {
            _ if hits.iter().any(|hit| hit.0 == IS_REFUSED) => Err("a bad hit".into()),
            _ if hits.iter().any(|hit| hit.0 == IS_UNSOUND) => Ok(Commit::Set(Health(IS_UNSOUND))),
            ..10 => Ok(Commit::Remove),
            next => Ok(Commit::Set(Health(next))),
        }
    }

    #[committer]
    fn scar(echo: &Echo) -> Scar {
        Scar(echo.0.clone())
    }

    #[committer(also_when_missing = Grown)]
    fn age(me: Entity, age: &Age, grown: Facts<Grown>, heard: Publish<Heard>) -> Age {
        heard.publish(me, Heard(age.0.to_string()));
        Age(digest(grown.iter().map(|grown| grown.0).chain([age.0])))
    }

    #[invariant]
    fn is_sound(health: &Health) -> bool {
        health.0 != IS_UNSOUND
    }
}
