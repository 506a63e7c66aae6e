use std::{collections::HashSet, mem::discriminant};

use cascade::{
    Relevance,
    process::{Process, Status, Stride},
    reservation::Reserved,
};

use super::{
    chore::Chore,
    labour::Log,
    woods::{Learned, News},
    *,
};

#[test]
fn a_thousand_pawns_do_every_chore_and_lose_no_log() {
    let (mut colony, mut felled) = (Colony::new(50), 0);
    let (mut begun, mut interrupted) = (HashSet::new(), HashSet::new());
    for _ in 0..250 {
        colony.tick().unwrap();
        felled += colony.sim.mutations::<Standing>().filter(|it| it.next().is_some_and(|it| !it.0)).count() as u32;
        for (chore, process) in colony.sim.state().query::<(&Chore, &Process)>().iter() {
            let kinds = if process.status() == Status::Interrupted { &mut interrupted } else { &mut begun };
            kinds.insert(discriminant(chore));
        }
    }
    // An alarm ends a walk, and wakes no sleeper.
    assert_eq!((colony.pawns.len(), begun.len(), interrupted.len()), (1_000, 5, 3));
    let state = colony.sim.state();
    let logs =
        state.query::<&Log>().iter().count() as u32 + state.query::<&Stock>().iter().map(|it| it.logs).sum::<u32>();
    assert_eq!(logs + colony.planks(), felled);
    assert!(colony.planks() > 500, "{} planks are too few", colony.planks());
}

#[test]
fn a_mill_takes_four_sawyers_and_an_idle_pawn_reserves_nothing() {
    let (mut colony, mut most) = (Colony::new(1), 0);
    for _ in 0..600 {
        colony.tick().unwrap();
        let state = colony.sim.state();
        let is_sawing = |&(chore, process): &(&Chore, &Process)| {
            matches!(chore, Chore::Saw { .. }) && process.status() == Status::Running
        };
        most = most.max(state.query::<(&Chore, &Process)>().iter().filter(is_sawing).count());
        assert!(colony.pawns.iter().all(|&pawn| state.has::<Chore>(pawn) || !state.has::<Reserved>(pawn)));
    }
    assert_eq!(most, 4);
}

#[test]
fn only_a_pawn_in_sight_learns_of_a_fall_and_the_others_find_out_by_trying() {
    let (mut colony, mut in_vain) = (Colony::new(1), 0);
    for _ in 0..600 {
        colony.tick().unwrap();
        for (pawn, Learned(news)) in colony.sim.events() {
            let x = |entity| colony.sim.get::<Place>(entity).unwrap().0[0];
            match *news {
                News::SawFall(tree) => assert!(x(pawn).abs_diff(x(tree)) < 10),
                News::FoundDown(_) => in_vain += 1,
                News::FoundTaken(_) => {}
            }
        }
    }
    assert!(in_vain > 0);
}

#[test]
fn any_level_of_detail_gives_the_same_chores_in_the_same_ticks() {
    let [mut steady, mut changing] = [Colony::new(2), Colony::new(2)];
    for tick in 0..600 {
        let pawn = changing.pawns[tick % 40];
        changing.sim.overwrite(pawn, Stride(tick as u32 % 7));
        changing.sim.set_relevance(pawn, [Relevance::Dormant, Relevance::Visible(0), Relevance::Hidden(0)][tick % 3]);
        let [ours, theirs] = [&mut steady, &mut changing].map(|colony| {
            colony.tick().unwrap();
            (colony.planks(), Vec::from_iter(colony.pawns.iter().map(|&pawn| colony.sim.get::<Chore>(pawn).copied())))
        });
        assert_eq!(ours, theirs, "tick {tick}");
    }
}
