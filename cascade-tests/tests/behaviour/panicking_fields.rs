//! A field's own `Clone` or `PartialEq` panics while a committer with `on =` is at work.

use cascade::{OnFailure, TickOptions, prelude::*};

#[fact(bag)]
struct Poke;

#[test]
fn a_clone_that_panics_leaves_the_value_as_it_was() {
    #[derive(Debug, PartialEq, Eq, Hash)]
    struct Fragile(String);
    impl Clone for Fragile {
        fn clone(&self) -> Self {
            panic!("{} cannot be cloned", self.0)
        }
    }
    #[output]
    struct Vase(Fragile, u32);

    #[committer(on = Poke)]
    fn poke(vase: &mut Vase) {
        vase.1 += 1;
    }
    #[cascade::schema(poke)]
    struct Game;

    let mut sim = Simulation::new(Game);
    let vase = sim.spawn(Vase(Fragile("glass".into()), 0));
    sim.tick().unwrap();
    sim.emit_all([(vase, Poke), (vase, Poke)]);
    let report = sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();
    assert_eq!((report.failures.len(), sim.get::<Vase>(vase).unwrap().1), (2, 0));
}

#[test]
fn a_comparison_that_panics_leaves_equal_values_as_they_were() {
    /// All are equal, but one that is past 100 cannot be compared.
    #[derive(Clone, Debug)]
    struct Hidden(u32);
    impl PartialEq for Hidden {
        fn eq(&self, other: &Self) -> bool {
            assert!(self.0.max(other.0) <= 100);
            true
        }
    }
    #[output]
    struct Secret(#[value(partial_eq)] Hidden);

    #[committer(on = Poke)]
    fn poke(secret: &mut Secret) {
        secret.0.0 += 1;
    }
    #[cascade::schema(poke)]
    struct Game;

    let mut sim = Simulation::new(Game);
    let entities = [0, 100].map(|number| sim.spawn(Secret(Hidden(number))));
    sim.tick().unwrap();
    sim.emit_all(entities.map(|entity| (entity, Poke)));
    assert!(sim.tick().is_err());
    assert_eq!(entities.map(|entity| sim.get::<Secret>(entity).unwrap().0.0), [0, 100]);
}
