//! An entity that a veto saves from the host's `Destroy` keeps its other inputs.

use cascade::{Admission, Guardrails, OnFailure, TickOptions, TickStatus, prelude::*};

#[output]
struct Immortal;

#[output]
struct Gold(u32);

#[fact(bag)]
struct Earn(u32);

/// Saves this other entity.
#[fact]
struct Pray(Entity);

#[fact]
struct Blessed;

#[fact]
struct Renounce;

#[fact]
struct Explode;

/// Makes so many sparks.
#[fact]
struct Storm(u32);

#[fact(bag)]
struct Spark;

#[event]
struct Earned(u32);

#[cascade::feature]
mod fate {
    use super::*;

    #[veto(Destroy, unless = Renounce)]
    fn spare(immortal: Option<&Immortal>, blessed: Option<&Blessed>) -> bool {
        immortal.is_some() || blessed.is_some()
    }

    #[reducer(on = Pray)]
    fn bless(prayer: &Pray, blessed: Emit<Blessed>) {
        blessed.emit(prayer.0, Blessed);
    }

    #[reducer(on = Earn)]
    fn boast(me: Entity, earn: &Earn, earned: Publish<Earned>) {
        earned.publish(me, Earned(earn.0));
    }

    #[reducer(on = Explode)]
    fn explode() {
        panic!("boom");
    }

    #[reducer(on = Storm)]
    fn storm(me: Entity, storm: &Storm, sparks: Emit<Spark>) {
        (0..storm.0).for_each(|_| sparks.emit(me, Spark));
    }

    #[committer(on = Earn)]
    fn earn(gold: &mut Gold, earn: &Earn) {
        gold.0 += earn.0;
    }
}

#[cascade::schema(fate)]
struct Game;

fn earned(sim: &Simulation) -> Vec<u32> {
    sim.events::<Earned>().map(|(_, earned)| earned.0).collect()
}

fn gold(sim: &Simulation, entity: Entity) -> Option<u32> {
    sim.get::<Gold>(entity).map(|gold| gold.0)
}

#[test]
fn the_spared_get_their_inputs_in_order_and_the_destroyed_do_not() {
    let budgets =
        [TickOptions::new(), TickOptions::new().work_budget(1), TickOptions::new().input_budget(4, Admission::Fifo)];
    for options in budgets {
        let mut sim = Simulation::new(Game);
        let (god, man, bystander) = (sim.spawn((Gold(0), Immortal)), sim.spawn(Gold(0)), sim.spawn(Gold(0)));
        sim.emit_all([(god, Earn(1)), (man, Earn(2)), (bystander, Earn(3))]);
        sim.emit_all([(god, Destroy), (man, Destroy)]);
        sim.emit(god, Earn(4));
        let mut reports = std::iter::repeat_with(|| sim.tick_with(&options).unwrap());
        let report = reports.find(|report| report.status == TickStatus::Committed).unwrap();

        assert_eq!((report.rejected, report.vetoed, report.steps), (1, 1, 1));
        assert_eq!(earned(&sim), [1, 3, 4]);
        assert_eq!([god, man, bystander].map(|entity| gold(&sim, entity)), [Some(5), None, Some(3)]);
    }
}

#[test]
fn a_modifier_that_drops_the_destroy_spares_too() {
    #[modifier(Destroy)]
    fn forgive(_: Destroy) -> Option<Destroy> {
        None
    }

    let mut sim = cascade_tests::simulation!(fate, forgive);
    let man = sim.spawn(Gold(0));
    sim.destroy(man);
    sim.emit(man, Earn(1));
    sim.tick().unwrap();
    assert_eq!(gold(&sim, man), Some(1));
}

#[test]
fn the_inputs_of_a_survivor_can_save_the_next() {
    let mut sim = Simulation::new(Game);
    let [god, saint, sinner] = [sim.spawn(Immortal), sim.spawn(()), sim.spawn(Gold(0))];
    sim.emit_all([god, saint, sinner].map(|entity| (entity, Destroy)));
    sim.emit_all([(god, Pray(saint)), (saint, Pray(sinner))]);
    sim.emit(sinner, Earn(1));
    assert_eq!(sim.tick().unwrap().rejected, 0);
    assert_eq!(gold(&sim, sinner), Some(1));
}

#[test]
fn an_entity_cannot_save_itself_by_an_input_even_if_it_was_spared_before() {
    let mut sim = Simulation::new(Game);
    let (priest, man) = (sim.spawn(()), sim.spawn(Gold(0)));
    let survives = [priest, man].map(|praying| {
        sim.destroy(man);
        sim.emit(praying, Pray(man));
        sim.emit(man, Earn(1));
        sim.tick().unwrap();
        (sim.is_alive(man), earned(&sim))
    });
    assert_eq!(survives, [(true, vec![1]), (false, vec![])]);
}

#[test]
fn the_veto_has_the_last_word_once_it_sees_the_inputs() {
    let mut sim = Simulation::new(Game);
    let god = sim.spawn(Immortal);
    sim.destroy(god);
    sim.emit(god, Renounce);
    sim.tick().unwrap();
    assert!(!sim.is_alive(god));
}

#[test]
fn an_input_of_the_spared_that_fails_is_blamed_alone() {
    let mut sim = Simulation::new(Game);
    let god = sim.spawn((Gold(0), Immortal));
    sim.destroy(god);
    sim.emit(god, Explode);
    sim.emit(god, Earn(1));
    let report = sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();
    assert_eq!((report.failures.len(), gold(&sim, god)), (1, Some(1)));
}

/// The engine gives back the memory of so large a try before it starts the next.
#[test]
fn a_huge_tick_remembers_whom_it_has_spared() {
    let most = 1 << 21;
    let limits =
        Guardrails { facts: most, facts_per_entity: most, facts_per_type_and_entity: most, ..Default::default() };
    let mut sim = Simulation::builder(Game).guardrails(limits).build().unwrap();
    let god = sim.spawn((Gold(0), Immortal));
    sim.destroy(god);
    sim.emit(god, Earn(1));
    sim.emit(Entity::GLOBAL, Storm(most / 2 + 1));
    sim.tick().unwrap();
    assert_eq!(gold(&sim, god), Some(1));
}
