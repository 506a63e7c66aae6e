//! Committers with `on =`, within one step.

use cascade::{Cause, prelude::*};
use cascade_tests::{Note, assert_mentions, blamed, changes, notes, simulation};

#[fact(bag)]
struct Add(i32);

#[fact(bag)]
struct Double;

#[fact]
struct Frozen;

#[output]
#[derive(Clone, Debug, PartialEq)]
struct Score(i32);

#[committer(on = Add, unless = Frozen)]
fn add(me: Entity, score: &mut Score, add: &Add, out: Publish<Note>) {
    score.0 += add.0;
    out.publish(me, Note(score.0.to_string()));
}

#[committer(on = Double)]
fn double(score: &mut Score) {
    score.0 *= 2;
}

#[test]
fn each_call_gets_the_running_value_and_the_tick_publishes_one_mutation() {
    let mut sim = simulation!(add);
    let player = sim.spawn(Score(0));
    sim.tick().unwrap();
    sim.emit_all([1, 10, 1].map(|points| (player, Add(points))));
    let report = sim.tick().unwrap();
    assert_eq!(notes(&sim), ["1", "11", "12"]);
    assert_eq!(changes::<Score>(&sim), [(player, Some(Score(0)), Some(Score(12)))]);
    assert_eq!((report.calls, report.steps), (3, 1));
}

#[test]
fn the_committers_of_one_output_interleave_by_the_age_of_their_facts() {
    #[fact]
    struct Bonus;

    #[reducer(on = Bonus)]
    fn pay() -> (Double, Add) {
        (Double, Add(3))
    }

    let mut sim = simulation!(add, double, pay);
    let player = sim.spawn(Score(1));
    sim.emit(player, Bonus);
    sim.emit(player, Add(1));
    sim.emit(player, Double);
    sim.tick().unwrap();
    assert_eq!(sim.get(player), Some(&Score((2 + 3 + 1) * 2)));
}

/// Some entities get facts of one rule only, and others of several.
#[test]
fn many_entities_each_get_their_facts_oldest_first_from_whatever_rule() {
    #[fact(bag)]
    struct Tip(i32);

    #[fact(bag)]
    struct Wage(i32);

    #[reducer(on = Tip)]
    fn pocket(tip: &Tip) -> Add {
        Add(tip.0)
    }

    #[reducer(on = Wage)]
    fn earn(wage: &Wage) -> Add {
        Add(wage.0)
    }

    let mut sim = simulation!(add, double, pocket, earn);
    let mut dice = fastrand::Rng::with_seed(7);
    for (count, inputs) in [(3, 20), (300, 100), (300, 1_000), (5_000, 3_000)] {
        let players: Vec<Entity> = (0..count).map(|_| sim.spawn(Score(0))).collect();
        let (mut scores, mut expected_notes) = (vec![0; count], Vec::new());
        for _ in 0..inputs {
            let (player, points) = (dice.usize(..count), dice.i32(1..10));
            let kind = dice.u8(..4);
            match kind {
                0 => sim.emit(players[player], Double),
                1 => sim.emit(players[player], Add(points)),
                2 => sim.emit(players[player], Tip(points)),
                _ => sim.emit(players[player], Wage(points)),
            }
            scores[player] += if kind == 0 { scores[player] } else { points };
            expected_notes.extend((kind != 0).then(|| scores[player].to_string()));
        }
        sim.tick().unwrap();
        assert_eq!(notes(&sim), expected_notes);
        assert!(players.iter().map(|&player| sim.get::<Score>(player).unwrap().0).eq(scores));
    }
}

#[test]
fn what_the_committers_of_one_root_publish_keeps_its_order_across_entities() {
    #[fact]
    struct Round(Vec<Entity>);

    #[fact(bag)]
    struct Fine(i32);

    #[committer(on = Fine)]
    fn fine(me: Entity, score: &mut Score, fine: &Fine, out: Publish<Note>) {
        score.0 -= fine.0;
        out.publish(me, Note(score.0.to_string()));
    }

    #[reducer(on = Round)]
    fn deal(round: &Round, add: Emit<Add>, fine: Emit<Fine>) {
        for (points, &player) in (1..).zip(&round.0) {
            if points % 2 == 0 { add.emit(player, Add(points)) } else { fine.emit(player, Fine(points)) }
        }
    }

    let mut sim = simulation!(add, fine, deal);
    let players: Vec<Entity> = (0..100).map(|_| sim.spawn(Score(0))).collect();
    sim.emit(players[0], Round(players.clone()));
    sim.tick().unwrap();
    let expected: Vec<String> = (1..=100).map(|n: i32| if n % 2 == 0 { n } else { -n }.to_string()).collect();
    assert_eq!(notes(&sim), expected);
}

#[test]
fn unless_stops_one_committer_and_not_its_peer() {
    let mut sim = simulation!(add, double);
    let [frozen, other] = [(); 2].map(|()| sim.spawn(Score(1)));
    for player in [frozen, other] {
        sim.emit(player, Add(1));
        sim.emit(player, Double);
    }
    sim.emit(frozen, Frozen);
    assert_eq!(sim.tick().unwrap().skipped, 0);
    assert_eq!([frozen, other].map(|player| sim.get::<Score>(player).unwrap().0), [2, 4]);
}

#[test]
fn an_entity_without_the_output_is_skipped_for_each_fact() {
    let mut sim = simulation!(add);
    let stone = sim.spawn(());
    sim.emit_all([(stone, Add(1)), (stone, Add(1))]);
    let report = sim.tick().unwrap();
    assert_eq!((report.calls, report.skipped, sim.get::<Score>(stone)), (0, 2, None));
}

/// Removes a score that comes to 0.
#[committer(on = Add)]
fn tally(score: &mut Option<Score>, add: &Add) {
    *score = Some(Score(score.take().map_or(0, |score| score.0) + add.0)).filter(|score| score.0 != 0);
}

#[test]
fn an_option_creates_and_removes_and_only_the_net_change_counts() {
    let mut sim = simulation!(tally);
    let [created, fleeting] = [(); 2].map(|()| sim.spawn(()));
    let [removed, replaced, restored] = [(); 3].map(|()| sim.spawn(Score(1)));
    sim.tick().unwrap();
    sim.emit_all(
        [(created, 2), (fleeting, 2), (removed, -1), (replaced, -1), (restored, -1)].map(|(on, n)| (on, Add(n))),
    );
    sim.emit_all([(fleeting, -2), (replaced, 5), (restored, 1)].map(|(on, points)| (on, Add(points))));
    sim.tick().unwrap();
    let expected = [(created, None, Some(2)), (removed, Some(1), None), (replaced, Some(1), Some(5))];
    assert_eq!(changes::<Score>(&sim), expected.map(|(on, previous, next)| (on, previous.map(Score), next.map(Score))));
}

#[test]
fn a_newborns_running_value_starts_as_its_bundles() {
    #[fact]
    struct Join(i32);

    #[reducer(on = Join)]
    fn join(join: &Join, spawn: Spawn<Score>, add: Emit<Add>) {
        add.emit(spawn.spawn(Score(100)), Add(join.0));
    }

    let mut sim = simulation!(join, tally);
    sim.emit_all([0, 7].map(|points| (Entity::GLOBAL, Join(points))));
    sim.tick().unwrap();
    assert_eq!(Vec::from_iter(changes::<Score>(&sim).into_iter().map(|change| change.2.unwrap().0)), [100, 107]);
}

#[test]
fn all_other_reads_give_the_value_before_the_step() {
    #[output]
    struct Seen(i32);

    #[committer(on = Add)]
    fn compare(me: Entity, running: &mut Score, before: &Score, state: State, out: Publish<Note>) {
        running.0 += 1;
        out.publish(me, Note(format!("{} {} {}", running.0, before.0, state.get::<Score>(me).unwrap().0)));
    }
    #[committer(on = Add)]
    fn watch(seen: &mut Seen, score: &Score) {
        seen.0 = score.0;
    }

    let mut sim = simulation!(compare, watch);
    let player = sim.spawn((Score(5), Seen(0)));
    sim.emit_all([(player, Add(1)), (player, Add(1))]);
    sim.tick().unwrap();
    assert_eq!((notes(&sim), sim.get::<Seen>(player).unwrap().0), (vec!["6 5 5", "7 5 5"], 5));
}

#[test]
fn it_runs_for_an_entity_that_is_destroyed_and_only_the_write_is_dropped() {
    #[fact]
    struct Quit;

    #[reducer(on = Quit)]
    fn quit() -> (Destroy, Add) {
        (Destroy, Add(4))
    }

    let mut sim = simulation!(add, quit);
    let player = sim.spawn(Score(1));
    sim.tick().unwrap();
    sim.emit(player, Quit);
    sim.tick().unwrap();
    assert_eq!((notes(&sim), changes::<Score>(&sim)), (vec!["5"], vec![(player, Some(Score(1)), None)]));
}

#[test]
fn an_err_undoes_the_earlier_calls_and_blames_its_own_fact() {
    #[committer(on = Add)]
    fn spend(score: &mut Score, add: &Add) -> Result<(), &'static str> {
        score.0 += add.0;
        if score.0 < 0 { Err("overdrawn") } else { Ok(()) }
    }

    let mut sim = simulation!(spend);
    let player = sim.spawn(Score(5));
    sim.emit_all([-2, -9, -1].map(|points| (player, Add(points))));
    let error = sim.tick().unwrap_err();
    assert!(matches!(error.cause(), Cause::Committer(_)));
    assert_mentions(&error, &["overdrawn", "spend"]);
    assert_eq!((blamed(&error), sim.get(player)), (vec!["Add(-9)".to_owned()], Some(&Score(5))));
    sim.tick().unwrap();
    assert_eq!(sim.get(player), Some(&Score(2)));
}

#[test]
fn an_invariant_does_not_blame_a_fact_whose_call_was_not_made() {
    #[invariant]
    fn is_small(score: &Score) -> bool {
        score.0 < 10
    }

    let mut sim = simulation!(add, double, is_small);
    let player = sim.spawn(Score(6));
    sim.emit(player, Add(1));
    sim.emit(player, Frozen);
    sim.emit(player, Double);
    assert_eq!(blamed(&sim.tick().unwrap_err()), ["Double"]);
}

#[test]
fn it_can_be_on_a_reaction() {
    #[output]
    struct Best(i32);

    #[committer(on = Mutation<Score>)]
    fn record(best: &mut Best, change: &Mutation<Score>) {
        best.0 = best.0.max(change.next().map_or(0, |score| score.0));
    }

    let mut sim = simulation!(add, record);
    let player = sim.spawn((Score(1), Best(0)));
    let bests = [4, -2, 0].map(|points| {
        sim.emit(player, Add(points));
        sim.tick().unwrap();
        sim.get::<Best>(player).unwrap().0
    });
    assert_eq!(bests, [0, 5, 5]);
}
