//! What committers emit makes the next step, and the host sees one tick.

use cascade::prelude::*;
use cascade_tests::{Note, changes, notes, simulation};

/// Adds the first number, and leaves the others for later steps.
#[fact(bag)]
pub struct Adds(pub Vec<i32>);

#[output]
#[derive(Clone, Debug, PartialEq)]
pub struct Score(pub i32);

/// Removes a score that comes to 0.
#[committer(on = Adds)]
pub fn add(score: &mut Option<Score>, adds: &Adds) -> Option<Adds> {
    *score = Some(Score(score.take().map_or(0, |score| score.0) + adds.0[0])).filter(|score| score.0 != 0);
    (adds.0.len() > 1).then(|| Adds(adds.0[1..].to_vec()))
}

#[reducer(on = Adds)]
pub fn watch(me: Entity, score: Option<&Score>, out: Publish<Note>) {
    out.publish(me, Note(score.map_or(0, |score| score.0).to_string()));
}

#[test]
fn each_step_sees_the_last_and_events_go_by_step() {
    let mut sim = simulation!(add, watch);
    let [first, second] = [10, 20].map(|points| sim.spawn(Score(points)));
    sim.emit_all([(first, Adds(vec![1, 1, 1])), (second, Adds(vec![2, 2]))]);
    let report = sim.tick().unwrap();
    assert_eq!(notes(&sim), ["10", "20", "11", "22", "12"]);
    assert_eq!((report.steps, report.accepted, report.mutations, sim.tick_number()), (3, 5, 2, 1));
    assert_eq!(sim.tick().unwrap().steps, 1);
}

#[test]
fn a_tick_publishes_net_mutations() {
    let mut sim = simulation!(add);
    let [changed, restored, recreated, removed] = [(); 4].map(|()| sim.spawn(Score(1)));
    let [created, fleeting] = [(); 2].map(|()| sim.spawn(()));
    sim.tick().unwrap();
    sim.emit_all([(changed, Adds(vec![-1, 2, 3])), (restored, Adds(vec![4, -4])), (recreated, Adds(vec![-1, 1]))]);
    sim.emit_all([(removed, Adds(vec![1, -2])), (created, Adds(vec![1, -1, 7])), (fleeting, Adds(vec![3, -3]))]);
    assert_eq!(sim.tick().unwrap().mutations, 3);
    let expected = [(changed, Some(1), Some(5)), (removed, Some(1), None), (created, None, Some(7))];
    assert_eq!(changes::<Score>(&sim), expected.map(|(on, previous, next)| (on, previous.map(Score), next.map(Score))));
}

#[test]
fn a_marker_that_comes_back_is_published() {
    #[output(policy = marker)]
    struct Total(i32);

    #[committer(on = Adds)]
    fn total(total: &mut Total, adds: &Adds) {
        total.0 += adds.0[0];
    }

    let mut sim = simulation!(add, total);
    let player = sim.spawn((Score(1), Total(1)));
    sim.tick().unwrap();
    sim.emit(player, Adds(vec![4, -4]));
    sim.tick().unwrap();
    assert_eq!((sim.mutations::<Score>().count(), sim.mutations::<Total>().count()), (0, 1));
}

#[test]
fn an_invariant_judges_only_the_end_against_the_start() {
    #[invariant]
    fn grows(score: &Score, previous: Previous<Score>) -> bool {
        previous.get().is_none_or(|previous| score.0 > previous.0)
    }

    let mut sim = simulation!(add, grows);
    let player = sim.spawn(Score(5));
    sim.tick().unwrap();
    sim.emit(player, Adds(vec![-9, 20, -10]));
    sim.tick().unwrap();
    sim.emit(player, Adds(vec![-3, 1]));
    sim.tick().unwrap_err();
    assert_eq!(sim.get(player), Some(&Score(6)));
}

#[test]
fn equal_facts_collapse_within_a_step_and_not_across_steps() {
    #[fact]
    struct Ping;

    #[reducer(on = Adds)]
    fn ping() -> [Ping; 2] {
        [Ping, Ping]
    }
    #[reducer(on = Ping)]
    fn hear(me: Entity, out: Publish<Note>) {
        out.publish(me, Note("ping".into()));
    }

    let mut sim = simulation!(add, ping, hear);
    sim.emit(Entity::GLOBAL, Adds(vec![1; 3]));
    assert_eq!((sim.tick().unwrap().duplicates, notes(&sim).len()), (3, 3));
}

#[test]
fn root_calls_are_made_in_the_first_step_only() {
    #[fact]
    struct Absent;
    #[output]
    struct Age(u32);

    #[reducer(each_tick)]
    fn greet(me: Entity, out: Publish<Note>) {
        out.publish(me, Note("hello".into()));
    }
    #[committer(also_when_missing = Absent)]
    fn age(age: &Age) -> Age {
        Age(age.0 + 1)
    }

    let mut sim = simulation!(add, greet, age);
    let player = sim.spawn(Age(0));
    sim.emit(player, Adds(vec![1; 4]));
    assert_eq!(sim.tick().unwrap().steps, 4);
    assert_eq!((notes(&sim), sim.get::<Age>(player).unwrap().0), (vec!["hello"], 1));
}

#[test]
fn the_dead_get_no_later_facts_and_their_slots_wait_for_the_commit() {
    #[output]
    struct Heir;

    #[reducer(on = Adds)]
    fn die(adds: &Adds) -> Option<Destroy> {
        (adds.0[0] < 0).then_some(Destroy)
    }
    #[reducer(on = Adds)]
    fn bear(adds: &Adds, spawn: Spawn<Heir>) {
        if adds.0[0] == 9 {
            spawn.spawn(Heir);
        }
    }

    let mut sim = simulation!(add, die, bear);
    let [doomed, parent] = [(); 2].map(|()| sim.spawn(()));
    sim.emit_all([(doomed, Adds(vec![-1, 9])), (parent, Adds(vec![1, 1, 9]))]);
    assert_eq!(sim.tick().unwrap().rejected, 1);
    let heirs = Vec::from_iter(sim.mutations::<Heir>().map(|birth| birth.entity().slot()));
    assert_eq!((heirs, sim.destroyed()), (vec![parent.slot() + 1], &[doomed][..]));
    assert_eq!(sim.spawn(()).slot(), doomed.slot());
}

#[test]
fn a_later_step_can_cancel_the_timer_of_an_earlier_one() {
    #[fact]
    struct Ring;
    #[fact(set)]
    struct Armed(Timer<Ring>);
    #[fact]
    struct Disarm(Timer<Ring>);

    #[reducer(on = Adds)]
    fn arm(me: Entity, later: Later<Ring>) -> Armed {
        later.after(3, me, Ring);
        Armed(later.after(3, me, Ring))
    }
    #[committer(on = Armed)]
    fn regret(_: &mut Option<Score>, armed: &Armed) -> Disarm {
        Disarm(armed.0)
    }
    #[reducer(on = Disarm)]
    fn disarm(disarm: &Disarm, later: Later<Ring>) {
        later.cancel(disarm.0);
    }

    let mut sim = simulation!(arm, regret, disarm);
    sim.emit(Entity::GLOBAL, Adds(vec![1]));
    assert_eq!((sim.tick().unwrap().steps, sim.timer_count()), (2, 1));
}

#[reducer(on = Adds)]
fn roll(me: Entity, mut rng: Rng, out: Publish<Note>) {
    out.publish(me, Note(rng.below(u32::MAX).to_string()));
}

#[test]
fn a_trigger_draws_by_its_place_in_the_tick_whatever_its_step() {
    let [in_one_step, in_three] = [vec![vec![1]; 3], vec![vec![1; 3]]].map(|inputs| {
        let mut sim = simulation!(add, roll);
        sim.emit_all(inputs.into_iter().map(|adds| (Entity::GLOBAL, Adds(adds))));
        sim.tick().unwrap();
        notes(&sim).join(" ")
    });
    assert_eq!(in_one_step, in_three);
}

/// Asserts that a chain of four steps gives four different notes.
#[track_caller]
fn assert_draws_anew(mut sim: Simulation) {
    sim.emit(Entity::GLOBAL, Adds(vec![1; 4]));
    sim.tick().unwrap();
    assert_eq!(std::collections::BTreeSet::from_iter(notes(&sim)).len(), 4, "{:?}", notes(&sim));
}

#[test]
fn a_reducer_a_join_and_a_committer_draw_anew_in_each_step() {
    #[output]
    struct Luck;

    #[reduce_when(Adds)]
    fn join(me: Entity, rng: Rng, out: Publish<Note>) {
        roll(me, rng, out);
    }
    #[committer]
    fn commit(me: Entity, _: Facts<Adds>, rng: Rng, out: Publish<Note>) -> Luck {
        roll(me, rng, out);
        Luck
    }

    assert_draws_anew(simulation!(add, roll));
    assert_draws_anew(simulation!(add, join));
    assert_draws_anew(simulation!(add, commit));
}

#[test]
fn a_batch_draws_anew_in_each_step() {
    #[reduce_batch_when(Adds)]
    fn batch(_: Batch<(Entity,)>, rng: Rng, out: Publish<Note>) {
        roll(Entity::GLOBAL, rng, out);
    }

    assert_draws_anew(simulation!(add, batch));
}
