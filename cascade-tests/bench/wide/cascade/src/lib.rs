//! `wide` in cascade: three reducers and a committer for each feature. The host asks which outputs
//! have changed, and calls only their consumers.

use cascade::{Entity, OutputId, Prefab, Simulation};
use workloads::wide::{Input, Setup, Wide, features_of, initial};
use workloads::{Checksum, Engine};

type Consumer = fn(&Simulation, &mut Checksum);

struct Feature {
    id: fn(&Simulation) -> Option<OutputId>,
    attach: fn(&mut Prefab, u32),
    feed: fn(&mut Simulation, Entity, u32),
    consume: Consumer,
}

macro_rules! features {
    ($($module:ident $index:literal)*) => {
        $(mod $module {
            const FEATURE: u32 = $index;
            include!("feature.rs");
        })*
        static FEATURES: &[Feature] = &[$($module::HOOKS),*];

        #[cascade::schema($($module),*)]
        struct Game;
    };
}

workloads::for_each_feature!(features);

/// Entities are spawned in a row, so a handle is arithmetic, as it is for the peers.
#[inline]
fn handle(index: u32) -> Entity {
    Entity::from_bits(u64::from(index + 1)).expect("the index is small")
}

#[inline]
fn index(entity: Entity) -> u32 {
    entity.slot() - 1
}

pub struct Entry {
    sim: Simulation,
    /// By the index of the output's id.
    consumers: Vec<Consumer>,
}

impl Engine<Wide> for Entry {
    fn new(setup: &Setup) -> Self {
        let mut sim = Simulation::new(Game);
        for index in 0..setup.entities {
            let mut prefab = Prefab::new();
            for feature in features_of(index) {
                (FEATURES[feature as usize].attach)(&mut prefab, initial(feature, index));
            }
            assert_eq!(sim.spawn_prefab(prefab), Ok(handle(index)));
        }
        // The initial outputs do not count as changes.
        sim.tick().unwrap();

        let mut features: Vec<_> = FEATURES.iter().collect();
        features.sort_by_key(|feature| (feature.id)(&sim).map(OutputId::index));
        let consumers = features.iter().map(|feature| feature.consume).collect();
        Self { sim, consumers }
    }

    fn tick(&mut self, inputs: &[Input]) -> Checksum {
        let mut sum = Checksum::default();
        for input in inputs {
            (FEATURES[input.feature as usize].feed)(&mut self.sim, handle(input.entity), input.v);
        }
        self.sim.tick().unwrap();
        for output in self.sim.changed_outputs() {
            self.consumers[output.index()](&self.sim, &mut sum);
        }
        sum
    }
}
