//! `combat`: a fan-out and a fold. `Attack` is a set. `Damage` is a bag, as it is for the peers, or
//! a set, which cascade then deduplicates too. The committer takes one hit a call, or all at once.

macro_rules! entry {
    ($module:ident, $damage:meta, $committer:item) => {
        pub mod $module {
            use cascade::prelude::*;
            use workloads::{
                Checksum, Engine,
                combat::{self, Blast, Combat, ENTITIES, Input, Setup},
            };

            use crate::host;

            #[fact]
            struct Attack(combat::Attack);
            #[$damage]
            struct Damage(combat::Damage);

            #[output(affected_by = Damage)]
            struct Health(combat::Health);

            #[reducer(on = Attack)]
            fn blast(attacker: Entity, attack: &Attack, blast: Res<Blast>, damage: Emit<Damage>) {
                for (target, hit) in blast.hits(host::index(attacker), attack.0) {
                    damage.emit(host::handle(target), Damage(hit));
                }
            }

            $committer

            #[cascade::schema(blast, wound)]
            struct Game;

            pub struct Entry(Simulation);

            impl Engine<Combat> for Entry {
                fn new(setup: &Setup) -> Self {
                    let sim = Simulation::builder(Game).resource(setup.blast).build().unwrap();
                    Self(host::populate(sim, (0..ENTITIES).map(|_| Health(combat::Health::FULL))))
                }

                fn tick(&mut self, inputs: &[Input]) -> Checksum {
                    let (sim, mut sum) = (&mut self.0, Checksum::default());
                    for input in inputs {
                        sim.emit(host::handle(input.entity), Attack(input.attack));
                    }
                    sim.tick().unwrap();
                    host::changes::<Health>(sim).for_each(|(index, next)| next.0.record(index, &mut sum));
                    sum
                }
            }
        }
    };
}

entry!(
    on,
    fact(bag),
    #[committer(on = Damage)]
    fn wound(health: &mut Health, hit: &Damage) {
        health.0 = health.0.after(hit.0);
    }
);

entry!(
    facts,
    fact(bag),
    #[committer]
    fn wound(health: &Health, hits: Facts<Damage>) -> Health {
        Health(hits.iter().fold(health.0, |health, hit| health.after(hit.0)))
    }
);

entry!(
    set,
    fact(set),
    #[committer]
    fn wound(health: &Health, hits: Facts<Damage>) -> Health {
        Health(hits.iter().fold(health.0, |health, hit| health.after(hit.0)))
    }
);
