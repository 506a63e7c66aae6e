//! Rain falls at random, and dries up later.

use cascade::prelude::*;

cascade::register!(gather, soak);

/// How wet a place is, in litres.
#[output]
pub struct Puddle(pub f32);

/// Adds this many litres, or takes them away.
#[fact(bag)]
pub struct Rain(pub f32);

#[reducer(each_tick)]
fn gather(place: Entity, _: &Puddle, mut rng: Rng, later: Later<Rain>) -> Option<Rain> {
    rng.chance(0.4).then(|| {
        let litres = (rng.below(1000) as f32).sqrt() / 7.0;
        later.after(1 + rng.below(9), place, Rain(-litres * 0.9));
        Rain(litres)
    })
}

#[committer]
fn soak(puddle: &Puddle, rain: Facts<Rain>) -> Puddle {
    Puddle(rain.iter().fold(puddle.0, |litres, rain| litres + rain.0))
}
