//! A game that uses all that a save holds and fails in every way, and a host that plays it at random.

use cascade::{
    Admission, OnFailure, OnIncomplete, Relevance, SaveFormat, TickOptions, TickStatus,
    hierarchy::{self, Parent, Reparent},
    history::Level,
    prelude::*,
};
pub use rules::*;

#[cascade::feature]
mod rules {
    use cascade::prelude::*;
    use serde::{Deserialize, Serialize};

    #[output]
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    pub struct Health(pub u32);

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Position {
        pub x: f32,
        pub y: f32,
    }

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Badge(#[index(unique)] pub u32);

    #[output]
    #[derive(Serialize, Deserialize)]
    pub struct Fuse(pub Timer<Explode>);

    #[output(policy = marker)]
    #[derive(Serialize, Deserialize)]
    pub struct Shaken;

    #[fact(bag)]
    #[derive(Serialize, Deserialize)]
    pub struct Damage(#[priority] pub u32);

    #[fact(bag)]
    #[derive(Serialize, Deserialize)]
    pub struct Heal(pub u32);

    #[fact]
    #[derive(Serialize, Deserialize)]
    pub enum Act {
        Walk { dx: f32 },
        Shoot(Entity),
        Defuse,
    }

    #[fact]
    #[derive(Serialize, Deserialize)]
    pub struct Explode(pub Entity);

    /// Never queued, so it needs no serde.
    #[fact]
    struct Step(f32);

    #[fact]
    struct Lit(Timer<Explode>);

    #[event]
    pub struct Died;

    #[reducer(on = Act)]
    fn act(
        act: &Act,
        fuse: Option<&Fuse>,
        mut rng: Rng,
        bombs: Spawn<Position>,
        later: Later<Explode>,
        lit: Emit<Lit>,
    ) -> Option<Step> {
        match *act {
            Act::Walk { dx } => return Some(Step(dx)),
            Act::Shoot(target) => {
                let bomb = bombs.spawn(Position { x: 0.1, y: rng.below(100) as f32 / 7.0 });
                lit.emit(bomb, Lit(later.after(1 + rng.below(6), bomb, Explode(target))));
            }
            Act::Defuse => fuse.into_iter().for_each(|fuse| later.cancel(fuse.0)),
        }
        None
    }

    #[reducer(on = Explode)]
    fn explode(explosion: &Explode, mut rng: Rng, damage: Emit<Damage>) -> Destroy {
        damage.emit(explosion.0, Damage(rng.below(30)));
        Destroy
    }

    #[reducer(each_tick, every = 2)]
    fn rest(_: &Health, mut rng: Rng) -> Option<Heal> {
        rng.chance(0.3).then(|| Heal(rng.below(30)))
    }

    #[reducer(on = Mutation<Health>)]
    fn bury(entity: Entity, change: &Mutation<Health>, died: Publish<Died>) -> Option<Destroy> {
        (change.next()?.0 == 0).then(|| died.publish(entity, Died)).map(|()| Destroy)
    }

    #[reducer(on = Mutation<Shaken>)]
    fn recover(_: &Mutation<Shaken>, mut rng: Rng) -> Heal {
        Heal(rng.below(20))
    }

    #[committer]
    fn wound(health: &Health, hits: Facts<Damage>, heals: Facts<Heal>) -> Health {
        let healed = heals.iter().fold(health.0, |health, heal| health.saturating_add(heal.0));
        Health(hits.iter().fold(healed, |health, hit| health.saturating_sub(hit.0)))
    }

    #[committer]
    fn shake(hits: Facts<Damage>) -> Commit<Shaken> {
        if hits.iter().any(|hit| hit.0 > 20) { Commit::Set(Shaken) } else { Commit::Remove }
    }

    /// Two steps in one tick are a conflict.
    #[committer]
    fn walk(at: &Position, step: &Step) -> Position {
        Position { x: at.x + step.0, y: at.y }
    }

    #[committer]
    fn light(lit: &Lit) -> Fuse {
        Fuse(lit.0)
    }

    /// Inputs, timers, reactions, calls and spawns all break it now and then.
    #[invariant]
    fn is_mortal(health: &Health) -> bool {
        health.0 <= 60
    }
}

#[cascade::schema(rules, hierarchy)]
pub struct Game;

pub fn new_game(seed: u64) -> Simulation {
    Simulation::builder(Game).seed(seed).build().unwrap()
}

/// A game that has run for `ticks` ticks, with inputs for the next.
pub fn played(seed: u64, ticks: u64) -> Simulation {
    let mut sim = new_game(seed);
    (0..ticks).for_each(|_| _ = play(&mut sim, seed));
    give_inputs(&mut sim, seed);
    sim
}

/// Gives inputs and runs a tick.
pub fn play(sim: &mut Simulation, seed: u64) -> Vec<TickError> {
    give_inputs(sim, seed);
    finish_tick(sim, seed)
}

/// Does what follows from the seed, the tick number and the state.
pub fn give_inputs(sim: &mut Simulation, seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed << 32 | sim.tick_number());
    (0..rng.u32(0..12)).for_each(|_| act(sim, &mut rng));
}

fn act(sim: &mut Simulation, rng: &mut fastrand::Rng) {
    let placed = Vec::from_iter(sim.state().query::<(Entity, &Position)>().into_iter().map(|(entity, _)| entity));
    let mut pick = || rng.choice(&placed).copied().unwrap_or(Entity::GLOBAL);
    let (entity, other) = (pick(), pick());
    match rng.u32(0..14) {
        0 | 1 => {
            _ = sim.try_spawn((Health(rng.u32(20..66)), Position { x: rng.f32(), y: 0.0 }, Badge(rng.u32(0..200))))
        }
        2 => _ = sim.spawn((Position { x: 1.0, y: 2.0 }, Parent(entity))),
        3 | 4 => sim.emit(entity, Damage(rng.u32(0..40))),
        5 => sim.emit(entity, Heal(rng.u32(0..40))),
        6 => (0..rng.u32(1..3)).for_each(|_| sim.emit(entity, Act::Walk { dx: rng.f32() })),
        7 | 8 => sim.emit(entity, Act::Shoot(other)),
        9 => sim.emit(entity, if rng.bool() { Act::Defuse } else { Act::Walk { dx: -0.0 } }),
        10 => {
            let timer = sim.after(rng.u32(0..5), entity, Heal(rng.u32(0..50)));
            _ = rng.u32(0..4) == 0 && sim.cancel(timer);
        }
        11 => sim
            .set_relevance(entity, [Relevance::Dormant, Relevance::Hidden(2), Relevance::Visible(1)][rng.usize(0..3)]),
        12 => sim.emit(entity, Reparent(Some(other))),
        _ => sim.destroy(entity),
    }
}

/// Calls `tick` until it commits, under random budgets, and goes on acting between the tries.
pub fn finish_tick(sim: &mut Simulation, seed: u64) -> Vec<TickError> {
    let mut rng = fastrand::Rng::with_seed(!(seed << 32 | sim.tick_number()));
    let order = [Admission::Fifo, Admission::PriorityFirst, Admission::VisibleFirst][rng.usize(0..3)];
    let mut failures = Vec::new();
    loop {
        let options = TickOptions::new().input_budget(rng.usize(1..7), order);
        let options = match rng.u32(0..6) {
            0 => options.work_budget(5),
            1 => options.work_budget(5).on_incomplete(OnIncomplete::RollBack),
            2 => options.on_failure(OnFailure::Isolate),
            _ => options,
        };
        match sim.tick_with(&options) {
            Ok(report) => {
                failures.extend(report.failures);
                if report.status == TickStatus::Committed {
                    return failures;
                }
            }
            Err(error) => failures.push(error),
        }
        if !sim.is_suspended() && rng.bool() {
            act(sim, &mut rng);
        }
    }
}

/// Records a game from its tenth tick on. Gives the bytes and the game.
pub fn recorded(seed: u64, ticks: u64, level: Level) -> (Vec<u8>, Simulation) {
    let mut sim = played(seed, 10);
    let recording = sim.record(Vec::new(), level).unwrap();
    (0..ticks).for_each(|_| _ = play(&mut sim, seed));
    (recording.finish().unwrap(), sim)
}

/// All of the state but the inputs that wait, which no recording holds.
pub fn without_inputs(sim: &mut Simulation) -> serde_json::Value {
    let save: serde_json::Value = serde_json::from_slice(&sim.save(SaveFormat::Json).unwrap()).unwrap();
    let mut world = save["world"].clone();
    world["queue"].as_array_mut().unwrap().retain(|fact| fact["waits"] == "reaction");
    world["types"].take();
    world
}
