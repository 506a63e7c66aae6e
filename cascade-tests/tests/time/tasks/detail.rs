//! Tasks that follow one another and compete, at changing levels of detail and with late timers.

use cascade::{
    OnFailure, Relevance, TickOptions,
    prelude::*,
    process::{Advanced, Begin, Command, Completed, Ended, Ending, Proceed, Stride},
    reservation::{Denial, Reserved},
};
use cascade_tests::schema;
use fastrand::Rng as Dice;

use super::game::*;

/// The stages that a pawn is still to ask for, last first.
#[output]
struct Agenda(Vec<Chore>);

#[fact(set)]
struct Took;

#[cascade::feature(include = [workshop])]
mod busy {
    use super::*;

    #[reducer(on = Completed)]
    fn go_on(agenda: &Agenda) -> Option<(Proceed<Chore>, Took)> {
        agenda.0.last().filter(|next| next.work % 2 == 0).map(|&next| (Proceed(next), Took))
    }

    #[reducer(on = Ended<Chore>)]
    fn begin(agenda: &Agenda) -> Option<(Begin<Chore>, Took)> {
        agenda.0.last().map(|&next| (Begin(next), Took))
    }

    #[committer(on = Took)]
    fn cross_off(agenda: &mut Agenda) {
        agenda.0.pop();
    }
}

fn populate(sim: &mut Simulation, seed: u64, chores: usize) -> [Entity; 8] {
    let (mut dice, tools) = (Dice::with_seed(seed), [(); 3].map(|()| sim.spawn(())));
    [(); 8].map(|()| {
        let agenda = Agenda((0..chores).map(|_| Chore::random(&mut dice, &tools)).collect());
        let pawn = sim.spawn((Skill(3), Stride(1), agenda));
        sim.emit(pawn, Begin(Chore::default()));
        pawn
    })
}

#[test]
fn at_random_the_level_of_detail_changes_no_event_and_no_winner() {
    let mut conflicts = 0;
    for seed in 0..20 {
        let mut dice = Dice::with_seed(seed);
        let [mut near, mut far] = [(); 2].map(|()| build(schema!(busy)));
        let [pawns, _] = [&mut near, &mut far].map(|sim| populate(sim, seed, 40));
        for tick in 0..120 {
            let [one, other] = [(); 2].map(|()| pawns[dice.usize(..8)]);
            far.overwrite(one, Stride(dice.u32(..12)));
            far.set_relevance(one, [Relevance::Dormant, Relevance::Visible(1)][dice.usize(..2)]);
            let command = [Command::Interrupt, Command::Resume, Command::Resume][dice.usize(..3)];
            let [fine, coarse] = [&mut near, &mut far].map(|sim| {
                sim.emit(other, command);
                sim.tick().unwrap();
                (seen(sim), pawns.map(|pawn| progress(sim, pawn)))
            });
            assert_eq!(fine, coarse, "seed {seed}, tick {tick}");
            let lost = |seen: &&(_, Seen)| matches!(seen.1, Seen::Ended(_, Ending::Refused(Denial::LostConflict)));
            conflicts += fine.0.iter().filter(lost).count();
        }
    }
    assert!(conflicts > 40, "{conflicts} conflicts are too tame");
}

#[test]
fn at_random_an_outage_leaves_no_task_or_reservation_stuck_and_loses_no_work() {
    #[reduce_when(any(Advanced, Completed))]
    fn stumble(tick: Tick) {
        if (4..11).contains(&tick.0) {
            // Unlike `panic!`, it prints nothing.
            std::panic::resume_unwind(Box::new("outage"));
        }
    }

    #[output]
    struct Earned(u32);

    #[committer]
    fn earn(earned: Option<&Earned>, completed: &Completed) -> Earned {
        Earned(earned.map_or(0, |earned| earned.0) + completed.job.work)
    }

    let mut failures = 0;
    for seed in 0..10 {
        let mut sim = build(schema!(busy, stumble, earn));
        let pawns = populate(&mut sim, seed, 6);
        for _ in 0..100 {
            failures += sim.tick_with(&TickOptions::new().on_failure(OnFailure::Isolate)).unwrap().failures.len();
        }
        for pawn in pawns {
            assert!(progress(&sim, pawn).is_none() && !sim.state().has::<Reserved>(pawn), "seed {seed}");
            assert!(sim.get::<Agenda>(pawn).unwrap().0.is_empty(), "seed {seed}");
            assert_eq!(sim.get::<Worked>(pawn).map_or(0, |it| it.0), sim.get::<Earned>(pawn).unwrap().0, "seed {seed}");
        }
        assert_eq!((sim.state().entity_count(), sim.timer_count()), (11, 0), "seed {seed}");
    }
    assert!(failures > 25, "{failures} failures are too tame");
}
