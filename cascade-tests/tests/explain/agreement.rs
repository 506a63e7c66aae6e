//! On random inputs, explanations agree with what the rules themselves saw.

use std::{collections::BTreeSet, sync::Mutex};

use cascade::{Fate, TickOptions, What, explain::Source, prelude::*};
use cascade_tests::schema;

/// Each rule, with each entity that it was called for.
#[derive(Default)]
struct Diary(Mutex<BTreeSet<(&'static str, Entity)>>);

impl Diary {
    fn note(&self, rule: &'static str, entity: Entity) {
        self.0.lock().unwrap().insert((rule, entity));
    }
}

#[cascade::feature(again = [Spark])]
mod fire {
    use super::*;

    #[fact(set)]
    pub struct Spark(pub u32);
    #[fact(set)]
    pub struct Wind(pub Entity);
    #[fact]
    pub struct Rain;
    #[fact]
    pub struct Smoke;
    #[fact(bag)]
    pub struct Heat(pub u32);
    #[output]
    pub struct Fuel(pub u32);
    #[output]
    pub struct Soot;
    /// How many facts the call saw.
    #[event]
    pub struct Saw(pub usize);

    #[reducer(each_tick, every = 2, unless = Rain)]
    fn smoulder(me: Entity, _: &Soot, diary: Res<Diary>) -> Spark {
        diary.note("smoulder", me);
        Spark(0)
    }

    #[veto(Wind)]
    fn shelter(me: Entity, wind: &Wind, diary: Res<Diary>) -> bool {
        diary.note("shelter", me);
        wind.0 == me
    }

    #[reduce_when(Spark, each_pass)]
    fn spread(
        me: Entity,
        sparks: Facts<Spark>,
        winds: Facts<Wind>,
        out: Emit<Spark>,
        saw: Publish<Saw>,
        diary: Res<Diary>,
    ) {
        diary.note("spread", me);
        saw.publish(me, Saw(sparks.len() + winds.len()));
        let strongest = sparks.iter().map(|spark| spark.0).max().unwrap_or(0);
        winds.iter().for_each(|wind| out.emit(wind.0, Spark(strongest.saturating_sub(1))));
    }

    #[reducer(on = Spark, unless = Rain)]
    fn kindle(me: Entity, spark: &Spark, _: &Fuel, diary: Res<Diary>) -> (Heat, Smoke) {
        diary.note("kindle", me);
        (Heat(spark.0), Smoke)
    }

    #[reduce_when(Smoke, any(Rain, Wind))]
    fn scatter(me: Entity, fuel: &Fuel, embers: Spawn<Fuel>, diary: Res<Diary>) -> Option<Destroy> {
        diary.note("scatter", me);
        (fuel.0 < 2).then(|| embers.spawn(Fuel(4))).map(|_| Destroy)
    }

    #[committer]
    fn burn(me: Entity, fuel: &Fuel, heat: Facts<Heat>, diary: Res<Diary>) -> Commit<Fuel> {
        diary.note("burn", me);
        fuel.0.checked_sub(heat.iter().map(|heat| heat.0).sum()).map_or(Commit::Remove, |left| Commit::Set(Fuel(left)))
    }

    #[committer(also_when_missing = Smoke)]
    fn blacken(me: Entity, smoke: Option<&Smoke>, diary: Res<Diary>) -> Commit<Soot> {
        diary.note("blacken", me);
        if smoke.is_some() { Commit::Set(Soot) } else { Commit::Remove }
    }

    #[invariant]
    fn bounded(me: Entity, fuel: &Fuel, diary: Res<Diary>) -> bool {
        diary.note("bounded", me);
        fuel.0 <= 4
    }
}

use fire::{Fuel, Rain, Saw, Spark, Wind};

/// Plays random ticks in random slices, and calls `check` after each with every entity so far.
fn play(seed: u64, is_tracing: bool, mut check: impl FnMut(&Simulation, &[Entity], u64)) -> u64 {
    let mut sim = Simulation::builder(schema!(fire)).resource(Diary::default()).tracing(is_tracing).build().unwrap();
    let (mut rng, mut entities) = (fastrand::Rng::with_seed(seed), Vec::new());
    for tick in 0..20 {
        entities.push(if rng.u8(..4) > 0 { sim.spawn(Fuel(rng.u32(..5))) } else { sim.spawn(()) });
        for _ in 0..12 {
            let [entity, other] =
                [(); 2].map(|()| entities[rng.usize(entities.len().saturating_sub(6)..entities.len())]);
            match rng.u8(..20) {
                0 => sim.destroy(entity),
                1..4 => sim.emit(entity, Rain),
                4..11 => sim.emit(entity, Wind(other)),
                _ => sim.emit(entity, Spark(rng.u32(..3))),
            }
        }
        *sim.resource_mut() = Diary::default();
        let mut calls = 0;
        while sim.tick_number() == tick {
            calls = sim.tick_with(&TickOptions::new().work_budget(rng.u64(1..40))).unwrap().calls;
        }
        for born in sim.mutations::<Fuel>().map(|mutation| mutation.entity()) {
            if !entities.contains(&born) {
                entities.push(born);
            }
        }
        check(&sim, &entities, calls);
    }
    sim.state_hash().unwrap()
}

#[test]
fn why_not_knows_whether_a_rule_ran_and_has_a_reason_if_not() {
    let mut rules_run = BTreeSet::new();
    for seed in 0..10 {
        play(seed, true, |sim, entities, calls| {
            let diary = sim.resource::<Diary>().unwrap().0.lock().unwrap();
            for (rule, &entity) in sim.schema().rules().flat_map(|rule| entities.iter().map(move |it| (rule, it))) {
                let answer = sim.why_not(rule.path(), entity).unwrap();
                assert_eq!(answer.ran, diary.contains(&(rule.name(), entity)), "seed {seed}: {answer}");
                assert!(answer.ran || !answer.reasons.is_empty(), "seed {seed}: {answer}");
            }
            rules_run.extend(diary.iter().map(|&(rule, _)| rule));
            assert_eq!(sim.rule_costs().map(|cost| cost.calls).sum::<u64>(), calls);
        });
    }
    assert_eq!(rules_run.len(), schema!(fire).rules().count());
}

#[test]
fn a_tree_has_the_facts_that_the_call_saw_and_ends_in_roots() {
    let mut compared = 0;
    for seed in 0..10 {
        play(seed, true, |sim, _, _| {
            for event in sim.all_events() {
                let why = event.why().unwrap();
                let seen = why.causes.iter().filter(|cause| {
                    matches!(cause.what, What::Fact(_, Fate::Accepted) | What::Repeated(_, Fate::Accepted))
                });
                if why.omitted == 0 {
                    assert_eq!(seen.count(), event.value().get::<Saw>().unwrap().0, "seed {seed}: {why}");
                    compared += 1;
                }
            }
            for why in sim.all_mutations().map(|mutation| mutation.why().unwrap()) {
                for leaf in why.nodes().filter(|node| node.causes.is_empty() && node.omitted == 0) {
                    let is_root = leaf.source == Source::Host || matches!(leaf.what, What::Call | What::Repeated(..));
                    assert!(is_root, "seed {seed}: {why}");
                }
            }
        });
    }
    assert!(compared > 100);
}

#[test]
fn tracing_changes_no_result() {
    for seed in 0..10 {
        assert_eq!(play(seed, true, |_, _, _| {}), play(seed, false, |_, _, _| {}));
    }
}
