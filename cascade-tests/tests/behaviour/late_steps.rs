//! Failures, guardrails and budgets after a tick's first step.

use cascade::{Cause, Guardrail, Guardrails, OnIncomplete, TickOptions, TickStatus, prelude::*};
use cascade_tests::{Note, assert_mentions, blamed, changes, guarded, notes, schema, simulation, tripped};

use crate::steps::{Adds, Score, add, watch};

/// Takes this many more steps.
#[fact(set)]
struct Count(u32);

#[output]
struct Steps(u32);

#[committer(on = Count)]
fn count(steps: &mut Steps, count: &Count) -> Option<Count> {
    steps.0 += 1;
    (count.0 > 1).then(|| Count(count.0 - 1))
}

#[test]
fn an_endless_chain_is_named_by_the_steps_guardrail() {
    #[fact(set)]
    struct Serve;
    #[fact]
    struct Volley;

    #[committer(on = Serve)]
    fn serve(_: &mut Option<Score>) -> Volley {
        Volley
    }
    #[reducer(on = Volley)]
    fn volley() -> Serve {
        Serve
    }

    let mut sim = simulation!(serve, volley, count);
    let player = sim.spawn(Steps(0));
    sim.emit(player, Count(3));
    sim.emit(player, Serve);
    let error = sim.tick().unwrap_err();
    assert_eq!(
        (tripped(&error), blamed(&error)),
        ((Guardrail::Steps, Guardrails::default().steps), vec!["Serve".into()])
    );
    assert_mentions(&error, &["`steps` allows", "serve", "volley"]);
    assert_eq!(error.looping_rules().len(), 2);
    assert_eq!((sim.tick().unwrap().steps, sim.get::<Steps>(player).unwrap().0), (3, 3));
}

#[test]
fn a_long_chain_passes_once_the_limit_is_raised_to_its_length() {
    let length = Guardrails::default().steps + 1;
    let play = |steps| {
        let mut sim = guarded(schema!(count), Guardrails { steps, ..Guardrails::default() });
        let player = sim.spawn(Steps(0));
        sim.emit(player, Count(length));
        (sim.tick().map(|report| report.steps).map_err(|error| tripped(&error)), sim.get::<Steps>(player).unwrap().0)
    };
    assert_eq!(play(length - 1), (Err((Guardrail::Steps, length - 1)), 0));
    assert_eq!(play(length), (Ok(length), length));
}

/// Counts down within its step.
#[fact]
struct Fuse(u32);

#[reducer(on = Adds)]
fn light(adds: &Adds) -> Fuse {
    Fuse(adds.0[0] as u32)
}

#[reducer(on = Fuse)]
fn burn(fuse: &Fuse) -> Option<Fuse> {
    fuse.0.checked_sub(1).map(Fuse)
}

#[test]
fn depth_and_the_limits_of_an_entity_count_within_a_step_and_facts_in_the_tick() {
    let base = Guardrails::default();
    let play = |limits, fuses: &[i32]| {
        let mut sim = guarded(schema!(add, light, burn), limits);
        sim.emit(Entity::GLOBAL, Adds(fuses.to_vec()));
        sim.tick().err().map(|error| tripped(&error).0)
    };
    for (guardrail, limits) in [
        (Guardrail::Depth, Guardrails { depth: 5, ..base }),
        (Guardrail::FactsPerTypeAndEntity, Guardrails { facts_per_type_and_entity: 5, ..base }),
        (Guardrail::FactsPerEntity, Guardrails { facts_per_entity: 6, ..base }),
    ] {
        assert_eq!([play(limits, &[4; 9]), play(limits, &[4, 4, 5, 4])], [None, Some(guardrail)]);
    }
    let limits = Guardrails { facts: 18, ..base };
    assert_eq!([play(limits, &[4; 3]), play(limits, &[4; 4])], [None, Some(Guardrail::Facts)]);
}

#[test]
fn entities_timers_and_calls_add_up_over_the_steps() {
    #[reducer(on = Count)]
    fn summon(spawn: Spawn<()>, later: Later<Fuse>) {
        later.after(9, spawn.spawn(()), Fuse(0));
    }

    let base = Guardrails::default();
    for (guardrail, limits) in [
        // The counter is an entity too.
        (Guardrail::Entities, Guardrails { entities: 6, ..base }),
        (Guardrail::Timers, Guardrails { timers: 5, ..base }),
        (Guardrail::ReducerCalls, Guardrails { reducer_calls: 5, ..base }),
    ] {
        let ends = [5, 6].map(|steps| {
            let mut sim = guarded(schema!(count, summon), limits);
            let counter = sim.spawn(Steps(0));
            sim.emit(counter, Count(steps));
            sim.tick().err().map(|error| (tripped(&error).0, blamed(&error)))
        });
        assert_eq!(ends, [None, Some((guardrail, vec!["Count(6)".to_owned()]))]);
    }
}

#[test]
fn passes_count_within_a_step() {
    #[fact(bag)]
    struct Bounce(i32);

    #[reducer(on = Adds)]
    fn throw(adds: &Adds) -> Bounce {
        Bounce(adds.0[0])
    }
    #[reducer(on = Bounce)]
    fn bounce(bounce: &Bounce) -> Option<Bounce> {
        (bounce.0 > 1).then(|| Bounce(bounce.0 - 1))
    }

    let play = |bounces: &[i32]| {
        let schema = schema!(add, throw, bounce, again = [Bounce]);
        let mut sim = guarded(schema, Guardrails { passes: 3, ..Guardrails::default() });
        sim.emit(Entity::GLOBAL, Adds(bounces.to_vec()));
        sim.tick().map(|report| report.passes).map_err(|error| tripped(&error).0)
    };
    assert_eq!([play(&[3, 3, 3, 1]), play(&[3, 4])], [Ok(3), Err(Guardrail::Passes)]);
}

#[test]
fn a_late_panic_undoes_every_step_and_its_chain_leads_back_to_the_input() {
    #[reducer(on = Adds)]
    fn meddle(me: Entity, adds: &Adds, spawn: Spawn<Score>, later: Later<Adds>) -> Option<Destroy> {
        assert_ne!(adds.0[0], 13, "unlucky");
        later.after(1, spawn.spawn(Score(1)), Adds(vec![1]));
        (me != Entity::GLOBAL).then_some(Destroy)
    }

    let mut sim = simulation!(add, watch, meddle);
    let bystander = sim.spawn(Score(1));
    sim.tick().unwrap();
    sim.emit_all([(bystander, Adds(vec![1])), (Entity::GLOBAL, Adds(vec![1, 2, 13]))]);
    let error = sim.tick().unwrap_err();
    assert_eq!((blamed(&error), error.chain().len()), (vec!["Adds([1, 2, 13])".into()], 3));
    assert_eq!((sim.get(bystander), sim.get::<Score>(Entity::GLOBAL)), (Some(&Score(1)), None));
    assert_eq!((sim.state().entity_count(), sim.timer_count(), notes(&sim).len()), (1, 0, 0));
    sim.tick().unwrap();
    assert_eq!((sim.destroyed(), sim.timer_count()), (&[bystander][..], 1));
}

#[test]
fn a_unique_index_holds_in_each_step() {
    #[output]
    struct Seat(#[index(unique)] i32);

    #[committer(on = Adds)]
    fn shift(seat: &mut Seat, adds: &Adds) {
        seat.0 += adds.0[0];
    }

    let mut sim = simulation!(add, shift);
    let [walker, sitter] = [0, 2].map(|number| sim.spawn(Seat(number)));
    sim.emit(walker, Adds(vec![1, 1, 1]));
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.cause(), Cause::Clash { entities, .. } if *entities == [sitter, walker]), "{error}");
    sim.emit_all([(walker, Adds(vec![1, 1, 1])), (sitter, Adds(vec![0, -1]))]);
    (0..2).for_each(|_| _ = sim.tick().unwrap());
    assert_eq!([walker, sitter].map(|entity| sim.get::<Seat>(entity).unwrap().0), [3, 1]);
}

#[test]
fn under_latest_an_invariant_blames_an_older_input_whose_fact_came_in_a_later_step() {
    #[output(policy = latest)]
    struct Last(i32);

    #[committer]
    fn remember(adds: &Adds) -> Last {
        Last(adds.0[0])
    }
    #[invariant]
    fn is_lucky(last: &Last) -> bool {
        last.0 != 13
    }

    let mut sim = simulation!(add, remember, is_lucky);
    sim.emit_all([vec![1, 13], vec![2]].map(|adds| (Entity::GLOBAL, Adds(adds))));
    assert!(blamed(&sim.tick().unwrap_err()).contains(&"Adds([1, 13])".into()));
}

/// Four scores that change, come back, go and return in the first steps of a long tick.
fn busy() -> Simulation {
    let mut sim = simulation!(add, watch);
    let players = [(); 4].map(|()| sim.spawn(Score(1)));
    sim.tick().unwrap();
    let chains = [vec![-1, 0, 0, 5], vec![1, -1], vec![-1, 1], vec![1; 6]];
    sim.emit_all(players.into_iter().zip(chains.map(Adds)));
    sim
}

/// The scores, and the mutations and events in their order.
fn shown(sim: &Simulation) -> String {
    let scores = Vec::from_iter(sim.state().query::<&Score>());
    format!("{scores:?} {:?} {:?}", Vec::from_iter(sim.mutations::<Score>()), notes(sim))
}

#[test]
fn a_tick_that_is_suspended_at_any_point_shows_nothing_and_ends_alike() {
    let mut plain = busy();
    let before = shown(&plain);
    plain.tick().unwrap();
    assert_eq!(changes::<Score>(&plain).len(), 2);

    let mut latest_step = 0;
    for (budget, on_incomplete) in (1..60).flat_map(|n| [(n, OnIncomplete::Suspend), (n, OnIncomplete::RollBack)]) {
        let mut sim = busy();
        let report = sim.tick_with(&TickOptions::new().work_budget(budget).on_incomplete(on_incomplete)).unwrap();
        if report.status != TickStatus::Committed {
            latest_step = latest_step.max(report.steps);
            assert_eq!(shown(&sim), before, "{budget} {on_incomplete:?}");
            sim.tick().unwrap();
        }
        assert_eq!(shown(&sim), shown(&plain), "{budget} {on_incomplete:?}");
    }
    assert_eq!(latest_step, 6);
}

#[test]
fn a_suspension_does_not_change_the_order_of_a_spatial_answer() {
    #[output]
    struct Place {
        #[index(spatial, cell = 4)]
        at: [i32; 2],
    }

    #[committer(on = Adds)]
    fn walk(place: &mut Place, me: Entity, adds: &Adds, places: StateOf<Place>, out: Publish<Note>) {
        place.at[0] = (place.at[0] + adds.0[0]) % 8;
        let near = Vec::from_iter(places.index(Place::NEAR_AT).within_box(&[0, 0], &[9, 9]));
        out.publish(me, Note(format!("{near:?}")));
    }

    let [plain, suspended] = [TickOptions::new(), TickOptions::new().work_budget(3)].map(|options| {
        let mut sim = simulation!(add, walk);
        let walkers = [3, 1, 6, 2, 5, 0].map(|x| sim.spawn(Place { at: [x, 0] }));
        sim.emit_all([4, 0, 2].map(|walker| (walkers[walker], Adds(vec![1, 3, 2, 1]))));
        while sim.tick_with(&options).unwrap().status != TickStatus::Committed {}
        notes(&sim).join("\n")
    });
    assert_eq!(plain, suspended);
}

#[test]
fn what_the_host_sets_during_a_suspension_survives_it() {
    #[reducer(on = Adds)]
    fn die(adds: &Adds) -> Option<Destroy> {
        (adds.0[0] < 0).then_some(Destroy)
    }

    let mut sim = simulation!(add, die);
    let [doomed, player] = [(); 2].map(|()| sim.spawn(Score(5)));
    sim.emit_all([(doomed, Adds(vec![-1])), (player, Adds(vec![1; 9]))]);
    while sim.tick_with(&TickOptions::new().work_budget(1)).unwrap().steps < 3 {}
    let relevance = cascade::Relevance::Visible(3);
    [doomed, player].into_iter().for_each(|entity| sim.set_relevance(entity, relevance));
    sim.emit(player, Adds(vec![100]));
    sim.tick().unwrap();
    let heir = sim.spawn(());
    assert_eq!([player, heir].map(|entity| sim.relevance(entity)), [Some(relevance), Some(Default::default())]);
    assert_eq!(sim.get(player), Some(&Score(14)));
    sim.tick().unwrap();
    assert_eq!(sim.get(player), Some(&Score(114)));
}
