//! The memory of stacks, modifiers and changes.

use std::sync::Arc;

use cascade::{Blamed, OnIncomplete, TickOptions, TickStatus, prelude::*};
use cascade_tests::simulation;

use crate::counter::{allocations, growth};

/// A leak leaves its count too high, and a second drop too low. To clone it allocates nothing.
type Token = Arc<()>;

/// A hit for each digit, from the last.
#[fact(bag)]
struct Combo(Token, u32);

#[fact(set)]
struct Hit(Token, u32);

#[fact(bag)]
struct Answer(Token);

#[fact(bag)]
struct Flinch(Token);

#[output]
struct Bruise(Token, u32);

const DODGE: u32 = 1;
const SPLIT: u32 = 2;
const DESTROY: u32 = 6;
const PANIC_IN_MODIFIER: u32 = 7;
const WAIT: u32 = 8;
const PANIC_ON_CHANGE: u32 = 9;

#[reducer(on = Combo)]
fn strike(me: Entity, Combo(token, digits): &Combo, hit: Then<Hit>, answer: Wait<Answer>, rest: Then<Combo>) {
    hit.emit(me, Hit(token.clone(), digits % 10));
    if digits % 10 == WAIT {
        answer.on(me);
    }
    if *digits > 9 {
        rest.emit(me, Combo(token.clone(), digits / 10));
    }
    hit.emit(me, Hit(token.clone(), 0));
}

#[modifier(Hit)]
fn deflect(me: Entity, hit: Hit, again: Emit<Hit>) -> Option<Hit> {
    match hit.1 {
        DODGE => return None,
        SPLIT => again.emit(me, Hit(hit.0.clone(), 3)),
        PANIC_IN_MODIFIER => std::panic::resume_unwind(Box::new("dropped it")),
        _ => {}
    }
    Some(hit)
}

#[committer(on = Hit)]
fn bruise(bruise: &mut Bruise, hit: &Hit) {
    *bruise = Bruise(hit.0.clone(), hit.1);
}

#[reducer(on_change = Bruise)]
fn flinch(me: Entity, bruise: &Bruise, before: Previous<Bruise>, flinch: Then<Flinch>) -> Option<Destroy> {
    before.get().into_iter().for_each(|before| flinch.emit(me, Flinch(before.0.clone())));
    if bruise.1 == PANIC_ON_CHANGE {
        std::panic::resume_unwind(Box::new("dropped it"));
    }
    (bruise.1 == DESTROY).then_some(Destroy)
}

#[test]
fn warm_stacks_modifiers_and_changes_allocate_nothing_even_in_slices() {
    for options in [TickOptions::new(), TickOptions::new().work_budget(50)] {
        let (mut sim, token) = (simulation!(strike, deflect, bruise, flinch), Token::default());
        let crowd = Vec::from_iter((0..60).map(|_| sim.spawn(Bruise(token.clone(), 0))));
        let mut round = || {
            let combos = crowd.iter().chain(&crowd[..7]).zip([1_432, 121, 5_252, 34].into_iter().cycle());
            sim.emit_all(combos.map(|(&entity, digits)| (entity, Combo(token.clone(), digits))));
            sim.emit(crowd[0], Hit(token.clone(), SPLIT));
            while sim.tick_with(&options).unwrap().status != TickStatus::Committed {}
        };
        (0..12).for_each(|_| round());
        assert_eq!(allocations(|| (0..4).for_each(|_| round())), 0);
    }
}

#[test]
fn long_chains_keep_only_what_is_still_on_their_stacks() {
    #[fact(bag)]
    struct CountDown(u32);
    #[fact(bag)]
    struct Mark(u32);
    #[output]
    struct Marks(Vec<u32>);

    #[reducer(on = CountDown)]
    fn count_down(me: Entity, &CountDown(left): &CountDown, next: Then<CountDown>, mark: Then<Mark>) {
        left.checked_sub(1).into_iter().for_each(|left| next.emit(me, CountDown(left)));
        if left % 1_000 == 0 {
            mark.emit(me, Mark(left / 1_000));
        }
    }

    #[committer(on = Mark)]
    fn note(marks: &mut Marks, mark: &Mark) {
        marks.0.push(mark.0);
    }

    let mut sim = simulation!(count_down, note);
    let chains = [30_000, 7_500, 20_001].map(|length| (sim.spawn(Marks(Vec::new())), length));
    sim.emit_all(chains.map(|(entity, length)| (entity, CountDown(length))));
    let bytes = growth(|| _ = sim.tick().unwrap());
    assert!(bytes < 300_000, "{bytes} bytes");
    for (entity, length) in chains {
        assert_eq!(sim.get::<Marks>(entity).unwrap().0, Vec::from_iter(0..=length / 1_000));
    }
}

#[test]
fn each_value_on_a_stack_is_dropped_once_through_waits_failures_and_budgets() {
    let (mut handed_back, mut left_waiting, mut abandoned) = (0, 0, 0);
    for seed in 0..40 {
        // Spare owners keep the token alive through a second drop, which then shows in the count.
        let (owners, mut rng) = (vec![Token::default(); 10_000], fastrand::Rng::with_seed(seed));
        let (mut sim, token) = (simulation!(strike, deflect, bruise, flinch), || owners[0].clone());
        sim.set_tracing(seed % 4 == 0);
        let crowd = [(); 6].map(|()| sim.spawn(Bruise(token(), 0)));
        for turn in 0..40 {
            let unit = crowd[rng.usize(..6)];
            match rng.u8(..4) {
                0 => sim.emit(unit, Answer(token())),
                1 => sim.emit(unit, Hit(token(), rng.u32(..10))),
                _ => sim.emit(unit, Combo(token(), rng.u32(..10_000))),
            }
            let result = sim.tick_with(&match rng.u8(..4) {
                0 => TickOptions::new().work_budget(rng.u64(..30)).on_incomplete(OnIncomplete::RollBack),
                1 => TickOptions::new().work_budget(rng.u64(..30)),
                _ => TickOptions::new(),
            });
            match result {
                Ok(report) => abandoned += usize::from(turn == 39 && report.status == TickStatus::Suspended),
                Err(error) => handed_back += usize::from(matches!(error.blamed(), [.., Blamed::Stack(_)])),
            }
        }
        left_waiting += sim.waiting().count();
        drop(sim);
        assert_eq!(Arc::strong_count(&owners[0]), owners.len(), "seed {seed}");
    }
    assert!(handed_back > 0 && left_waiting > 0 && abandoned > 0);
}
