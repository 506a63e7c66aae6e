//! A port of a small Entitas feature: poison, damage, death and a score. `docs/moving.md` maps the terms.
//!
//! In Entitas it is seven systems, and their order is part of the design:
//!
//! ```csharp
//! public sealed class PoisonFeature : Feature {
//!     public PoisonFeature(Contexts contexts) {
//!         Add(new CreateScoreSystem(contexts));   // Initialize: sets the unique Score
//!         Add(new ApplyStingSystem(contexts));    // Reactive on Sting: replaces Poison
//!         Add(new PoisonTickSystem(contexts));    // Execute on AllOf(Poison, Health).NoneOf(Immune)
//!         Add(new ApplyDamageSystem(contexts));   // Reactive on Damage: must follow all that add it
//!         Add(new DeathSystem(contexts));         // Reactive on Health: flags Destroyed, adds to Score
//!         Add(new HealthBarSystem(contexts));     // Reactive on Health: updates the view
//!         Add(new CleanupSystem(contexts));       // Cleanup: removes Sting and Damage, destroys
//!     }
//! }
//! ```
//!
//! Below, the rules could be in any order, and nothing is left to clean up.

use cascade::prelude::*;

use poison::{Health, Immune, Score, Sting};

#[cascade::feature]
mod poison {
    use cascade::prelude::*;

    // Components that last become outputs.

    #[output]
    pub struct Health(pub u32);

    #[output]
    pub struct Poison {
        pub ticks_left: u32,
    }

    #[output]
    pub struct Immune;

    /// A `[Unique]` component lives on `Entity::GLOBAL`.
    #[output]
    pub struct Score(pub u32);

    // Components that a cleanup system would remove become facts. An entity can have many of each.

    #[fact(set)]
    pub struct Sting {
        pub ticks: u32,
    }

    #[fact(bag)]
    pub struct Damage(pub u32);

    /// A committer runs only for an entity that has one of its facts, so this wakes `dose`.
    #[fact(set)]
    struct Elapsed;

    /// A bag, so that two kills in one step both count.
    #[fact(bag)]
    struct Kill;

    /// `PoisonTickSystem`. The parameters are the matcher.
    #[reducer(each_tick)]
    fn fester(_: &Poison, immune: Option<&Immune>) -> (Elapsed, Option<Damage>) {
        (Elapsed, immune.is_none().then_some(Damage(2)))
    }

    /// `DeathSystem`. It runs in the step after a change of `Health`, in the same tick.
    #[reducer(on_change = Health)]
    fn die(health: &Health, kill: Emit<Kill>) -> Option<Destroy> {
        (health.0 == 0).then(|| {
            kill.emit(Entity::GLOBAL, Kill);
            Destroy
        })
    }

    /// Every `ReplacePoison` and `RemovePoison`, from two systems, in one place.
    #[committer]
    fn dose(poison: Option<&Poison>, stings: Facts<Sting>, _: Facts<Elapsed>) -> Commit<Poison> {
        let left = poison.map_or(0, |poison| poison.ticks_left.saturating_sub(1));
        match stings.iter().map(|sting| sting.ticks).fold(left, u32::max) {
            0 => Commit::Remove,
            ticks_left => Commit::Set(Poison { ticks_left }),
        }
    }

    /// `ApplyDamageSystem`. It runs after all that can emit `Damage`, in whichever feature.
    #[committer(on = Damage)]
    fn wound(health: &mut Health, hit: &Damage) {
        health.0 = health.0.saturating_sub(hit.0);
    }

    #[committer(on = Kill)]
    fn tally(score: &mut Score) {
        score.0 += 10;
    }
}

#[cascade::schema(poison)]
struct Game;

/// `CreateScoreSystem` is a line of the host's.
fn start() -> Simulation {
    Simulation::builder(Game).global(Score(0)).build().expect("the rules take no resource")
}

/// `HealthBarSystem` is a loop of the host's.
fn health_bars(sim: &Simulation) -> impl Iterator<Item = String> {
    sim.mutations::<Health>().map(|change| match change.next() {
        Some(health) => format!("{} {}", change.entity(), "*".repeat(health.0 as usize)),
        None => format!("{} is gone", change.entity()),
    })
}

fn main() -> Result<(), TickError> {
    let mut sim = start();
    let creatures = [sim.spawn(Health(3)), sim.spawn(Health(9)), sim.spawn((Health(3), Immune))];
    sim.emit_all(creatures.map(|creature| (creature, Sting { ticks: 3 })));
    for _ in 0..4 {
        let tick = sim.tick()?.tick;
        health_bars(&sim).for_each(|bar| println!("tick {tick}: {bar}"));
    }
    println!("score {}", sim.get::<Score>(Entity::GLOBAL).map_or(0, |score| score.0));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::{poison::*, *};

    #[test]
    fn poison_hurts_all_but_the_immune_until_it_wears_off() {
        let mut sim = start();
        let (troll, snake) = (sim.spawn(Health(9)), sim.spawn((Health(3), Immune)));
        sim.emit_all([(troll, Sting { ticks: 3 }), (troll, Sting { ticks: 1 }), (snake, Sting { ticks: 3 })]);
        let healths = [(); 5].map(|()| {
            sim.tick().unwrap();
            [troll, snake].map(|creature| sim.get::<Health>(creature).unwrap().0)
        });
        assert_eq!(healths, [[9, 3], [7, 3], [5, 3], [3, 3], [3, 3]]);
        assert_eq!(sim.state().query::<&Poison>().count(), 0);
    }

    #[test]
    fn damage_from_two_sources_kills_and_scores_in_one_tick() {
        let mut sim = start();
        let rats = [(); 2].map(|()| sim.spawn((Health(3), Poison { ticks_left: 1 })));
        sim.tick().unwrap();
        assert!(health_bars(&sim).eq(["#1 *", "#2 *"]));

        sim.emit_all(rats.map(|rat| (rat, Damage(1))));
        let wolf = sim.spawn((Health(3), Poison { ticks_left: 1 }));
        sim.emit(wolf, Damage(1));
        sim.tick().unwrap();
        assert!(health_bars(&sim).eq(["#1 is gone", "#2 is gone"]));
        assert_eq!(sim.get::<Score>(Entity::GLOBAL).unwrap().0, 30);
    }
}
