//! `Rng`.

use std::{
    convert::Infallible,
    fmt,
    hash::{Hash, Hasher},
};

use rand_core::{Rng as _, SeedableRng, TryRng};
use rand_xoshiro::SplitMix64;

use super::{Call, Param, Ports, Source};
use crate::{
    Value, ValueHasher,
    schema::{Access, mix},
};

/// Random numbers for one call of a rule, the same on every platform.
///
/// The numbers depend only on the [seed](crate::Builder::seed), the tick, the pass, the rule's name, the subject, and
/// how many facts of the trigger's type the subject has had earlier in the tick. So two hits on one entity get
/// different numbers, another entity's facts change nothing, and a tick that runs again gets the same numbers.
///
/// It implements the traits of `rand_core`, so all of `rand` works on it. It is not fit for secrets.
///
/// ```
/// # use cascade::prelude::*;
/// # #[fact] struct Swing;
/// # #[fact] struct Hit(u32);
/// #[reducer(on = Swing)]
/// fn roll(mut rng: Rng) -> Option<Hit> {
///     rng.chance(0.8).then(|| Hit(1 + rng.below(6)))
/// }
/// ```
///
/// It can also be a field of an output, for a stream that depends on nothing but its own draws. It is
/// compared, hashed and saved as one number, and [`reseed`](crate::Simulation::reseed) does not change it.
///
/// ```
/// # use cascade::prelude::*;
/// # #[fact(set)] struct Open;
/// # #[fact] struct Loot(u32);
/// #[output]
/// struct Chest {
///     luck: Rng,
/// }
///
/// #[committer(on = Open)]
/// fn open(chest: &mut Chest) -> Loot {
///     Loot(chest.luck.below(100))
/// }
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Rng(SplitMix64);

impl Rng {
    /// Makes a generator from a seed. Use it as a field of an output, or in a test that calls a rule as a plain
    /// function.
    #[inline]
    pub fn new(seed: u64) -> Self {
        Self(SplitMix64::seed_from_u64(seed))
    }

    /// A number in `0..end`. If `end` is 0, it returns 0.
    #[inline]
    pub fn below(&mut self, end: u32) -> u32 {
        ((u128::from(self.next_u64()) * u128::from(end)) >> 64) as u32
    }

    /// One of `items`, each as likely as the others. It is `None` if `items` is empty.
    ///
    /// ```
    /// let mut rng = cascade::Rng::new(7);
    /// assert!(matches!(rng.pick(&["sword", "bow"]), Some(&("sword" | "bow"))));
    /// assert_eq!(rng.pick::<u8>(&[]), None);
    /// ```
    #[inline]
    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(((u128::from(self.next_u64()) * items.len() as u128) >> 64) as usize)
    }

    /// Returns `true` with this probability, which goes from 0 to 1.
    #[inline]
    pub fn chance(&mut self, probability: f64) -> bool {
        ((self.next_u64() >> 11) as f64) < probability * (1_u64 << 53) as f64
    }
}

impl Rng {
    /// A seed from which `Rng::new` continues this stream.
    #[inline]
    fn state(&self) -> u64 {
        u64::from_le_bytes(self.0.state())
    }
}

impl fmt::Debug for Rng {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Rng").field(&self.state()).finish()
    }
}

impl Hash for Rng {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        hasher.write_u64(self.state());
    }
}

impl Value for Rng {
    #[inline]
    fn same(&self, other: &Self) -> bool {
        self == other
    }

    #[inline]
    fn hash_value(&self, hasher: &mut ValueHasher) {
        self.hash(hasher);
    }
}

#[cfg(feature = "serde")]
impl serde::Serialize for Rng {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u64(self.state())
    }
}

#[cfg(feature = "serde")]
impl<'de> serde::Deserialize<'de> for Rng {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        u64::deserialize(deserializer).map(Self::new)
    }
}

impl TryRng for Rng {
    type Error = Infallible;

    #[inline]
    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        self.0.try_next_u32()
    }

    #[inline]
    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        self.0.try_next_u64()
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        self.0.try_fill_bytes(bytes)
    }
}

impl<'a, R> Param<'a, R> for Rng {
    const ACCESS: Access = Access::Random;
    type Source = RngSource<'a>;
}

pub struct RngSource<'a> {
    /// A hash of all that the rule's calls have in common.
    key: u64,
    /// By call index, what sets the call apart from its subject's other calls. Empty if each trigger is the first.
    places: &'a [u32],
}

impl<'a> Source<'a> for RngSource<'a> {
    type Item = Rng;

    fn bind(ports: &mut Ports<'a>) -> Self {
        let cx = ports.cx;
        let mut hasher = cx.rule.details.rng_seed.clone();
        for word in [cx.world.seed, cx.world.tick, (cx.index.pass.repeats + 1).into(), ports.take().place.into()] {
            hasher.write_u64(word);
        }
        Self { key: hasher.finish(), places: if cx.calls.has_details { &cx.calls.places } else { &[] } }
    }

    #[inline]
    fn fetch(&self, call: Call) -> Option<Rng> {
        let place = self.places.get(call.index).copied().unwrap_or(0);
        Some(Rng::new(mix(mix(self.key, call.cause.entity.to_bits()), place.into())))
    }
}
