//! Values with odd layouts, and fields whose `Clone`, `Eq`, `Hash` and `Drop` lie or panic.

use std::{
    cell::RefCell,
    hash::{Hash, Hasher},
    panic::{AssertUnwindSafe, catch_unwind},
};

use cascade::{OnFailure, TickOptions, prelude::*};
use cascade_tests::simulation;

#[test]
fn each_field_is_found_however_the_struct_is_laid_out() {
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    #[repr(align(256))]
    struct Wide(u8);

    #[fact]
    struct Mixed(u8, Box<str>, (), Wide, u128, &'static &'static str);

    // Its fields are aligned all the same.
    #[fact]
    #[repr(C, packed)]
    struct Bytes(u8, [u8; 2]);

    #[fact]
    struct Never(u8, std::convert::Infallible);

    let mut sim = simulation!(Mixed, Bytes, Never);
    let mixed = |[a, b, c, d]: [u8; 4]| Mixed(a, b.to_string().into(), (), Wide(c), d.into(), &"text");
    for numbers in [[0; 4], [0; 4], [1, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]] {
        sim.emit(Entity::GLOBAL, mixed(numbers));
        sim.emit(Entity::GLOBAL, Bytes(numbers[0], [numbers[1], numbers[2]]));
    }
    let report = sim.tick().unwrap();
    assert_eq!((report.accepted, report.duplicates), (5 + 4, 1 + 2));
}

struct Mischief {
    dice: fastrand::Rng,
    /// For each `Gremlin` that has been made, whether it has been dropped.
    is_dropped: Vec<bool>,
    /// Whether a dropped one has been used or dropped again. A panic would be caught with the others.
    is_unsound: bool,
    may_panic: bool,
    may_panic_in_drop: bool,
    panics: usize,
}

thread_local!(static MISCHIEF: RefCell<Mischief> = const { RefCell::new(Mischief {
    dice: fastrand::Rng::with_seed(1),
    is_dropped: Vec::new(),
    is_unsound: false,
    may_panic: false,
    may_panic_in_drop: false,
    panics: 0,
}) });

#[derive(Debug)]
struct Gremlin(usize);

impl Gremlin {
    fn new() -> Self {
        MISCHIEF.with_borrow_mut(|mischief| {
            mischief.is_dropped.push(false);
            Self(mischief.is_dropped.len() - 1)
        })
    }

    /// Panics, or gives a random answer.
    fn act(&self, is_drop: bool) -> bool {
        MISCHIEF.with_borrow_mut(|mischief| {
            mischief.is_unsound |= std::mem::replace(&mut mischief.is_dropped[self.0], is_drop);
            let may_panic = mischief.may_panic && (!is_drop || mischief.may_panic_in_drop);
            if may_panic && mischief.dice.u8(..) < 2 && !std::thread::panicking() {
                mischief.panics += 1;
                std::panic::resume_unwind(Box::new("mischief"));
            }
            mischief.dice.bool()
        })
    }
}

impl Clone for Gremlin {
    fn clone(&self) -> Self {
        self.act(false);
        Self::new()
    }
}

impl PartialEq for Gremlin {
    fn eq(&self, other: &Self) -> bool {
        self.act(false) & other.act(false)
    }
}

impl Eq for Gremlin {}

impl Hash for Gremlin {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.act(false).hash(hasher);
    }
}

impl Drop for Gremlin {
    fn drop(&mut self) {
        self.act(true);
    }
}

#[cascade::feature]
mod infested {
    use cascade::prelude::*;

    use super::Gremlin;

    #[fact(set)]
    pub struct Bite(pub Gremlin);

    #[fact(set)]
    struct Itch(Gremlin, Gremlin);

    #[output]
    pub struct Nest(#[index] pub Gremlin, pub Gremlin);

    #[output]
    pub struct Scar(pub Gremlin);

    #[event]
    pub struct Yelp(Gremlin);

    #[reducer(on = Bite)]
    fn swell(bite: &Bite, victim: Entity, yelp: Publish<Yelp>) -> Itch {
        yelp.publish(victim, Yelp(Gremlin::new()));
        Itch(bite.0.clone(), Gremlin::new())
    }

    #[modifier(Bite)]
    fn sharpen(_: Bite) -> Bite {
        Bite(Gremlin::new())
    }

    #[reducer(on_change = Scar)]
    fn throb(host: Entity, _: Previous<Scar>, then: Then<Itch>) {
        (0..2).for_each(|_| then.emit(host, Itch(Gremlin::new(), Gremlin::new())));
    }

    #[reducer(on = Mutation<Nest>)]
    fn hatch(host: Entity, later: Later<Bite>) {
        later.after(2, host, Bite(Gremlin::new()));
    }

    #[committer]
    fn settle(_: Facts<Itch>) -> Nest {
        Nest(Gremlin::new(), Gremlin::new())
    }

    #[committer(on = Bite)]
    fn scratch(scar: &mut Scar) {
        scar.0 = Gremlin::new();
    }
}

#[test]
fn no_value_is_used_after_its_drop_or_leaked_if_clone_eq_or_hash_panics() {
    play_with_gremlins(false);
    assert!(MISCHIEF.with_borrow(|mischief| !mischief.is_dropped.contains(&false)));
}

/// This one may leak, as std's hash map does if an entry's `Drop` panics.
#[test]
fn no_value_is_used_after_its_drop_if_drop_panics_too() {
    play_with_gremlins(true);
}

fn play_with_gremlins(may_panic_in_drop: bool) {
    use infested::*;

    MISCHIEF.with_borrow_mut(|mischief| mischief.may_panic_in_drop = may_panic_in_drop);
    let (mut dice, mut commits) = (fastrand::Rng::with_seed(2), 0);
    for _game in 0..20 {
        let mut sim = simulation!(infested);
        let (nests, yelps) = (sim.subscribe::<Nest>(), sim.subscribe_events::<Yelp>());
        let (mut entities, mut snapshot) = (vec![Entity::GLOBAL], None);
        MISCHIEF.with_borrow_mut(|mischief| mischief.may_panic = true);
        for _turn in 0..60 {
            let entity = entities[dice.usize(..entities.len())];
            // The game goes on after a panic, with whatever that has left.
            _ = catch_unwind(AssertUnwindSafe(|| match dice.u8(..12) {
                0 => entities.push(sim.spawn((Nest(Gremlin::new(), Gremlin::new()), Scar(Gremlin::new())))),
                1 => sim.destroy(entity),
                2 => snapshot = sim.snapshot().ok(),
                3 => _ = snapshot.as_ref().map(|snapshot| sim.restore(snapshot)),
                4 => _ = sim.state_hash(),
                5 => drop((nests.read(), yelps.read())),
                6 | 7 => (0..dice.u8(1..20)).for_each(|_| sim.emit(entity, Bite(Gremlin::new()))),
                8 => _ = sim.tick_with(&TickOptions::new().work_budget(3)),
                _ => commits += usize::from(sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).is_ok()),
            }));
        }
        MISCHIEF.with_borrow_mut(|mischief| mischief.may_panic = false);
    }
    let (is_unsound, panics) = MISCHIEF.with_borrow(|mischief| (mischief.is_unsound, mischief.panics));
    assert!(!is_unsound);
    assert!(panics > 30 && commits > 30, "{panics} panics and {commits} commits");
}
