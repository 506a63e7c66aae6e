//! Going back in time.

use cascade::{Mutation, Refusal, TickOptions, TickStatus, prelude::*};
use cascade_tests::{changes, simulation};

#[fact]
struct Fire;

#[fact]
struct Fly;

#[fact]
struct Fade;

#[fact]
struct Jam;

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Bullet(u32);

#[cascade::feature]
mod range {
    use super::*;

    #[reducer(on = Fire)]
    fn fire(bullets: Spawn<Bullet>, later: Later<Fade>) {
        later.after(7, bullets.spawn(Bullet(0)), Fade);
    }

    #[reducer(each_tick)]
    fn fly(_: &Bullet) -> Fly {
        Fly
    }

    #[reducer(on = Fade)]
    fn fade() -> Destroy {
        Destroy
    }

    #[reducer(on = Jam)]
    fn jam() {
        panic!("jammed");
    }

    #[committer]
    fn advance(bullet: &Bullet, _: &Fly) -> Bullet {
        Bullet(bullet.0 + 1)
    }
}

/// Runs the ticks before `end`, and fires in those of `shots`.
fn play(sim: &mut Simulation, end: u64, shots: &[u64]) {
    for tick in sim.tick_number()..end {
        if shots.contains(&tick) {
            sim.emit(Entity::GLOBAL, Fire);
        }
        sim.tick().unwrap();
    }
}

fn bullets(sim: &Simulation) -> Vec<(Entity, u32)> {
    sim.state().query::<(Entity, &Bullet)>().iter().map(|(entity, bullet)| (entity, bullet.0)).collect()
}

fn values(mutations: Vec<Mutation<Bullet>>) -> Vec<(Option<Bullet>, Option<Bullet>)> {
    mutations.into_iter().map(Mutation::into_values).collect()
}

#[test]
fn a_peer_that_mispredicts_a_bullet_ends_as_one_that_never_did() {
    let (mut wrong, mut right) = (simulation!(range), simulation!(range));
    play(&mut wrong, 5, &[1]);
    let before = wrong.snapshot().unwrap();
    play(&mut wrong, 7, &[5]);
    let view = wrong.subscribe::<Bullet>();

    wrong.restore(&before).unwrap();
    let mut undone = view.read();
    undone.sort_by_key(Mutation::entity);
    assert_eq!(values(undone), [(Some(Bullet(5)), Some(Bullet(3))), (Some(Bullet(1)), None)]);
    assert_eq!((wrong.tick_number(), changes::<Bullet>(&wrong)), (before.tick(), vec![]));

    for end in [11, 16] {
        let [replayed, straight] = [&mut wrong, &mut right].map(|sim| {
            play(sim, end, &[1, 7]);
            (bullets(sim), sim.timer_count(), sim.state_hash().unwrap())
        });
        assert_eq!(replayed, straight);
    }
}

#[test]
fn a_view_that_reads_after_the_replay_sees_only_the_difference() {
    let mut sim = simulation!(range);
    play(&mut sim, 2, &[0]);
    let before = sim.snapshot().unwrap();
    play(&mut sim, 5, &[3]);
    let view = sim.subscribe::<Bullet>();
    sim.restore(&before).unwrap();
    play(&mut sim, 5, &[]);
    assert_eq!(values(view.read()), [(Some(Bullet(1)), None)]);
}

#[test]
fn a_snapshot_keeps_the_queued_inputs_and_drops_newer_ones() {
    let mut sim = simulation!(range);
    sim.emit(Entity::GLOBAL, Fire);
    let loaded = sim.snapshot().unwrap();
    for _ in 0..2 {
        sim.emit(Entity::GLOBAL, Jam);
        sim.restore(&loaded).unwrap();
        sim.tick().unwrap();
        assert_eq!(bullets(&sim).len(), 1);
    }
}

#[test]
fn a_spawn_that_was_unpublished_is_published_again() {
    let mut sim = simulation!(range);
    let (view, bullet) = (sim.subscribe::<Bullet>(), sim.spawn(Bullet(0)));
    let unpublished = sim.snapshot().unwrap();
    sim.tick().unwrap();
    view.read();
    sim.restore(&unpublished).unwrap();
    assert_eq!(values(view.read()), [(Some(Bullet(1)), None)]);
    sim.tick().unwrap();
    assert_eq!(changes(&sim), [(bullet, None, Some(Bullet(1)))]);
}

#[test]
fn restoring_drops_a_tick_that_has_failed_or_is_suspended() {
    let mut sim = simulation!(range);
    play(&mut sim, 7, &[0, 1]);
    let (before, hash) = (sim.snapshot().unwrap(), sim.state_hash());
    sim.emit(Entity::GLOBAL, Jam);
    sim.tick().unwrap_err();
    sim.restore(&before).unwrap();
    assert_eq!(sim.state_hash(), hash);

    sim.emit(Entity::GLOBAL, Fire);
    assert_eq!(sim.tick_with(&TickOptions::new().work_budget(6)).unwrap().status, TickStatus::Suspended);
    sim.restore(&before).unwrap();
    assert_eq!(sim.state_hash(), hash);
    sim.tick().unwrap();
    assert_eq!(bullets(&sim).len(), 1);
}

#[test]
fn a_snapshot_of_an_undone_tick_or_another_simulation_is_refused() {
    let mut sim = simulation!(range);
    let early = sim.snapshot().unwrap();
    play(&mut sim, 2, &[0]);
    let late = sim.snapshot().unwrap();
    sim.restore(&early).unwrap();
    play(&mut sim, 3, &[1]);
    let hash = sim.state_hash();
    for stale in [late, simulation!(range).snapshot().unwrap()] {
        assert_eq!(sim.restore(&stale), Err(Refusal::StaleSnapshot));
    }
    assert_eq!(sim.state_hash(), hash);
}
