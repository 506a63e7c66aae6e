//! Memory goes back once a peak has passed, and stays while it may be needed or is reserved.

use cascade::{BuildError, Builder, Relevance, prelude::*};
use cascade_tests::schema;

use crate::counter::{allocations, growth};

const CROWD: u32 = 20_000;

/// How many quiet ticks it takes.
const PATIENCE: u32 = 1_000;

#[output]
struct Cell(#[index(unique)] u32);

#[output]
struct Position(#[index(spatial)] [i32; 2]);

#[output]
struct Moves(u32);

#[fact]
struct Go(u32);

#[fact(bag)]
struct Moved;

#[event]
struct Arrived;

#[cascade::feature]
mod walking {
    use super::*;

    #[reducer(on = Go)]
    fn arrive(me: Entity, arrived: Publish<Arrived>) {
        arrived.publish(me, Arrived);
    }

    #[committer]
    fn enter(go: &Go) -> Cell {
        Cell(go.0)
    }

    #[committer]
    fn walk(go: &Go) -> Position {
        Position([go.0 as i32, 0])
    }

    #[reducer(on = Mutation<Cell>)]
    fn notice() -> Moved {
        Moved
    }

    #[committer]
    fn count(moves: &Moves, moved: Facts<Moved>) -> Moves {
        Moves(moves.0 + moved.len() as u32)
    }
}

fn game() -> Builder {
    Simulation::builder(schema!(walking))
}

fn spawn(sim: &mut Simulation, count: u32) -> Vec<Entity> {
    (0..count).map(|cell| sim.spawn((Cell(cell), Position([cell as i32, 0]), Moves(0)))).collect()
}

/// Moves each to a cell that nobody has had.
fn step(sim: &mut Simulation, entities: &[Entity]) {
    let first = (sim.tick_number() as u32 + 1) * CROWD;
    sim.emit_all(entities.iter().copied().zip((first..).map(Go)));
    sim.tick().unwrap();
}

/// Leaves the first and the last of a crowd, each with a timer.
fn spike(sim: &mut Simulation) -> [Entity; 2] {
    let crowd = spawn(sim, CROWD);
    crowd.iter().for_each(|&entity| _ = sim.after(3 * PATIENCE, entity, Moved));
    step(sim, &crowd);
    crowd[1..crowd.len() - 1].iter().for_each(|&entity| sim.destroy(entity));
    sim.tick().unwrap();
    [crowd[0], crowd[crowd.len() - 1]]
}

#[test]
fn memory_goes_back_after_a_spike_but_for_the_slots() {
    for (is_tracing, is_idle) in [(false, false), (false, true), (true, false)] {
        let mut sim = game().tracing(is_tracing).build().unwrap();
        let (cells, mut batch, mut survivors) = (sim.subscribe::<Cell>(), Vec::new(), [Entity::GLOBAL; 2]);
        let peak = growth(|| {
            survivors = spike(&mut sim);
            cells.read_into(&mut batch);
            batch = Vec::new();
        });
        let moving = if is_idle { &[] } else { &survivors[..] };
        let left = peak + growth(|| (0..PATIENCE + 5).for_each(|_| step(&mut sim, moving)));
        assert!(peak > 400 * CROWD as isize && left < 80 * CROWD as isize, "{peak} bytes, and then {left}");
    }
}

#[test]
fn giving_memory_back_changes_nothing_else() {
    let mut sim = game().build().unwrap();
    let survivors @ [first, last] = spike(&mut sim);
    sim.set_relevance(first, Relevance::Dormant);
    // A fork has had no peak.
    let (mut fork, start) = (sim.fork(), sim.snapshot().unwrap());
    let hash = sim.state_hash().unwrap();
    for _ in 0..3 * PATIENCE {
        let [ours, theirs] = [&mut sim, &mut fork].map(|sim| {
            step(sim, &survivors);
            let (state, cell) = (sim.state(), sim.get::<Cell>(last).unwrap().0);
            assert_eq!(state.index(Cell::BY_VALUE).get(&cell), Some(last));
            assert!(state.index(Position::NEAR_VALUE).at(&[cell as i32, 0]).eq([last]));
            assert_eq!((sim.mutations::<Cell>().count(), sim.events::<Arrived>().count()), (2, 2));
            (sim.state_hash().unwrap(), sim.timer_count())
        });
        assert_eq!(ours, theirs);
    }
    assert_eq!((sim.timer_count(), sim.spawn(())), (0, fork.spawn(())));
    sim.restore(&start).unwrap();
    assert_eq!((sim.state_hash().unwrap(), sim.timer_count()), (hash, 2));
}

#[test]
fn a_game_with_a_large_tick_now_and_then_keeps_its_memory() {
    let mut sim = game().build().unwrap();
    let hero = spawn(&mut sim, 1)[0];
    let mut period = || {
        (0..CROWD).for_each(|_| sim.emit(hero, Moved));
        (0..PATIENCE - 1).for_each(|_| _ = sim.tick().unwrap());
    };
    (0..4).for_each(|_| period());
    assert_eq!(allocations(|| (0..4).for_each(|_| period())), 0);
}

#[test]
fn reserved_memory_spares_a_first_tick_its_growth_and_outlasts_a_peak() {
    let growth_of_tick = |sim: &mut Simulation, entities: &[Entity]| {
        growth(|| {
            entities.iter().for_each(|&entity| (0..2).for_each(|_| sim.emit(entity, Moved)));
            sim.tick().unwrap();
        })
    };
    let reserved = game().reserve_entities(CROWD).reserve_facts::<Moved>(2 * CROWD).reserve_mutations::<Moves>(CROWD);
    let [plain, reserved] = [game(), reserved].map(|builder| {
        let mut sim = builder.build().unwrap();
        let crowd = Vec::from_iter((0..CROWD).map(|_| sim.spawn(Moves(0))));
        sim.tick().unwrap();
        let first = growth_of_tick(&mut sim, &crowd);
        (0..5 * CROWD).for_each(|_| sim.emit(crowd[0], Moved));
        (0..=PATIENCE).for_each(|_| _ = sim.tick().unwrap());
        [first, growth_of_tick(&mut sim, &crowd)]
    });
    assert!(plain.iter().zip(reserved).all(|(plain, reserved)| 10 * reserved < *plain), "{plain:?}, {reserved:?}");
}

#[test]
fn reserving_for_an_unknown_type_is_refused() {
    #[fact]
    struct Stranger;

    let error = game().reserve_facts::<Stranger>(1).build().unwrap_err();
    assert!(matches!(error, BuildError::Reserve(_)) && error.to_string().contains("Stranger"), "{error}");
}
