//! Each value that the engine is given, or clones, is dropped exactly once.

use std::sync::Arc;

use cascade::{Admission, Guardrails, OnFailure, OnIncomplete, Prefab, TickOptions, prelude::*};
use cascade_tests::{guarded, schema};

use crate::counter::growth;

/// A heap field whose owners can be counted. A leak leaves the count too high, and a second drop too low.
type Token = Arc<()>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Outcome {
    Commit,
    Remove,
    Veto,
    Spawn,
    Flood,
    PanicInReducer,
    PanicInCommitter,
    Refuse,
}

#[fact]
struct Offer(Token, Outcome);

#[fact]
enum Gift {
    Wrapped(Vec<Token>, Outcome),
    Surplus(Token, u32),
}

#[output]
struct Keepsake(#[index] Token, u64);

#[output]
struct Heirloom(#[index(unique)] Token);

#[event]
struct Thanks(Token);

#[cascade::feature]
mod gifts {
    use super::*;

    #[veto(Offer)]
    fn decline(offer: &Offer) -> bool {
        offer.1 == Outcome::Veto
    }

    #[reducer(on = Offer)]
    fn wrap(me: Entity, offer: &Offer, out: Emit<Gift>, spawn: Spawn<(Keepsake, Heirloom)>) {
        let Offer(token, outcome) = offer;
        let on = match outcome {
            Outcome::Spawn => spawn.spawn((Keepsake(token.clone(), 0), Heirloom(token.clone()))),
            _ => me,
        };
        out.emit(on, Gift::Wrapped(vec![token.clone()], *outcome));
        match outcome {
            Outcome::Flood => (0..1_000).for_each(|number| out.emit(me, Gift::Surplus(token.clone(), number))),
            _ => assert_ne!(*outcome, Outcome::PanicInReducer),
        }
    }

    #[committer]
    fn keep(me: Entity, gift: &Gift, tick: Tick, out: Publish<Thanks>) -> Result<Commit<Keepsake>, &'static str> {
        let Gift::Wrapped(tokens, outcome) = gift else { return Ok(Commit::Keep) };
        out.publish(me, Thanks(tokens[0].clone()));
        match outcome {
            Outcome::Remove => Ok(Commit::Remove),
            Outcome::Refuse => Err("no, thanks"),
            Outcome::PanicInCommitter => panic!("dropped it"),
            _ => Ok(Commit::Set(Keepsake(tokens[0].clone(), tick.0 / 2))),
        }
    }

    #[reducer(on = Mutation<Keepsake>)]
    fn admire() {}
}

fn world() -> Simulation {
    guarded(schema!(gifts), Guardrails { facts: 500, queued_inputs: 100, ..Guardrails::default() })
}

/// Runs `play`, and asserts that no clone of its token outlives the simulation.
#[track_caller]
fn assert_balanced(play: impl FnOnce(&mut Simulation, &Token)) {
    // Spare owners keep the token alive through a second drop, which then shows in the count.
    let owners = vec![Token::default(); 10_000];
    play(&mut world(), &owners[0]);
    assert_eq!(Arc::strong_count(&owners[0]), owners.len());
}

/// Gives a bystander an ordinary offer, and another entity two equal ones with this outcome.
fn offer(sim: &mut Simulation, token: &Token, outcome: Outcome) {
    let [bystander, entity] = [(); 2].map(|()| sim.spawn(Keepsake(token.clone(), 9)));
    let offers = [(bystander, Outcome::Commit), (entity, outcome), (entity, outcome)];
    sim.emit_all(offers.map(|(on, outcome)| (on, Offer(token.clone(), outcome))));
}

const FAULTS: [Outcome; 4] = [Outcome::Flood, Outcome::PanicInReducer, Outcome::PanicInCommitter, Outcome::Refuse];

#[test]
fn a_fact_goes_with_its_tick_and_an_output_with_its_last_mutation() {
    let (mut sim, token) = (world(), Token::default());
    let entity = sim.spawn(());
    for outcome in [Outcome::Commit, Outcome::Veto, Outcome::Commit, Outcome::Commit, Outcome::Remove] {
        sim.emit(entity, Offer(token.clone(), outcome));
        sim.tick().unwrap();
        assert!(Arc::strong_count(&token) > 1);
    }
    sim.tick().unwrap();
    assert_eq!(Arc::strong_count(&token), 1);
}

#[test]
fn after_a_commit() {
    for outcome in [Outcome::Commit, Outcome::Remove, Outcome::Veto, Outcome::Spawn] {
        assert_balanced(|sim, token| {
            offer(sim, token, outcome);
            sim.tick().unwrap();
        });
    }
}

#[test]
fn after_an_error_or_a_panic_with_and_without_a_retry() {
    for (fault, retries) in FAULTS.into_iter().flat_map(|fault| [(fault, false), (fault, true)]) {
        assert_balanced(|sim, token| {
            offer(sim, token, Outcome::Spawn);
            offer(sim, token, fault);
            let error = sim.tick().unwrap_err();
            if retries {
                sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap();
                drop(error.into_blamed());
            }
        });
    }
}

#[test]
fn after_a_refusal() {
    assert_balanced(|sim, token| {
        let bundle = || (Keepsake(token.clone(), 0), Heirloom(token.clone()));
        let entity = sim.spawn(bundle());
        sim.try_spawn(bundle()).unwrap_err();
        let mut prefab = Prefab::new();
        (0..2).for_each(|_| prefab.insert(Heirloom(token.clone())));
        sim.spawn_prefab(prefab.clone()).unwrap_err();
        let offers = (0..150).map(|_| sim.try_emit(entity, Offer(token.clone(), Outcome::Commit)));
        assert_eq!(offers.filter(Result::is_err).count(), 50);
    });
}

#[test]
fn when_the_simulation_is_dropped_at_any_point_of_a_tick() {
    for budget in 1.. {
        let mut is_suspended = false;
        assert_balanced(|sim, token| {
            offer(sim, token, Outcome::Spawn);
            sim.tick_with(&TickOptions::new().work_budget(budget)).unwrap();
            sim.emit(Entity::GLOBAL, Offer(token.clone(), Outcome::Commit));
            is_suspended = sim.is_suspended();
        });
        if !is_suspended {
            return assert!(budget > 5);
        }
    }
}

fn play_at_random(sim: &mut Simulation, token: &Token, seed: u64, outcomes: &[Outcome]) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let consumers = (sim.subscribe::<Keepsake>(), sim.subscribe_events::<Thanks>());
    let mut entities = Vec::new();
    for _ in 0..60 {
        entities.extend(sim.try_spawn(Keepsake(token.clone(), 0)));
        for _ in 0..rng.u8(..5) {
            let (entity, outcome) = (*rng.choice(&entities).unwrap(), *rng.choice(outcomes).unwrap());
            _ = if rng.u8(..6) == 0 {
                sim.try_emit(entity, Destroy)
            } else {
                sim.try_emit(entity, Offer(token.clone(), outcome))
            };
        }
        _ = sim.tick_with(&match rng.u8(..6) {
            0 => TickOptions::new(),
            1 => TickOptions::new().work_budget(rng.u64(..30)),
            2 => TickOptions::new().work_budget(rng.u64(..30)).on_incomplete(OnIncomplete::RollBack),
            3 => TickOptions::new().input_budget(2, Admission::Fifo),
            _ => TickOptions::new().on_failure(OnFailure::Isolate),
        });
        if rng.u8(..9) == 0 {
            drop((consumers.0.read(), consumers.1.read()));
        }
    }
    assert!(sim.tick_number() > 10);
}

const WITHOUT_UNWINDING: [Outcome; 5] =
    [Outcome::Commit, Outcome::Remove, Outcome::Veto, Outcome::Spawn, Outcome::Refuse];

#[test]
fn through_random_commits_failures_and_budgets() {
    for seed in 0..8 {
        assert_balanced(|sim, token| play_at_random(sim, token, seed, &[&WITHOUT_UNWINDING[..], &FAULTS].concat()));
    }
}

#[test]
fn a_dropped_simulation_gives_back_all_its_memory() {
    // A panic's message would stay in the test's captured output.
    let play = || play_at_random(&mut world(), &Token::default(), 0, &WITHOUT_UNWINDING);
    // The first run lets process-wide values, such as a hasher's seed, come to be.
    play();
    assert_eq!(growth(play), 0);
}
