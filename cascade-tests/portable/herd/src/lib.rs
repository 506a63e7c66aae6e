//! Animals drink the rain, breed and die.

use cascade::prelude::*;
use portable_weather::{Puddle, Rain};

cascade::register!(drink, breed, grow);

/// Its fields are of the kinds whose layout or arithmetic could differ between builds.
#[output]
pub struct Animal {
    /// Its mother's name and a suffix.
    pub name: String,
    /// How often it has drunk.
    pub drinks: usize,
    /// It turns negative.
    pub patience: isize,
    /// In kilograms.
    pub weight: f64,
    /// Its mother, if it was born in the game.
    pub mother: Option<Entity>,
    /// What it remembers.
    pub memory: Memory,
}

/// It is hashed by std's `Hash`, and not as a `Value`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Memory {
    /// It has not drunk.
    Blank,
    /// Its earlier `drinks`, its earlier `patience`, and its name.
    Of(Vec<usize>, [isize; 3], String),
}

impl Animal {
    /// One that has not drunk yet.
    pub fn newborn(name: String, mother: Option<Entity>) -> Self {
        Self { name, drinks: 0, patience: 1, weight: 3.1, mother, memory: Memory::Blank }
    }
}

#[fact]
struct Drank(f64);

#[reduce_when(Rain)]
fn drink(rain: Facts<Rain>) -> Option<Drank> {
    let litres = rain.latest()?.0;
    (litres > 0.0).then_some(Drank(litres.into()))
}

#[reducer(on = Drank)]
fn breed(mother: Entity, animal: &Animal, mut rng: Rng, herd: Spawn<(Animal, Puddle)>, death: Later<Destroy>) {
    if rng.chance(0.25) {
        let name = format!("{}·{}", animal.name, rng.below(100));
        let calf = herd.spawn((Animal::newborn(name, Some(mother)), Puddle(0.0)));
        death.after(4 + rng.below(12), calf, Destroy);
    }
}

#[committer]
fn grow(animal: &Animal, drank: &Drank) -> Animal {
    Animal {
        name: animal.name.clone(),
        drinks: animal.drinks + 1,
        patience: animal.patience - 1,
        weight: animal.weight * 1.01 + drank.0 / 3.0,
        mother: animal.mother,
        memory: Memory::Of((0..animal.drinks).collect(), [animal.patience; 3], animal.name.clone()),
    }
}
