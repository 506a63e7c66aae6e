//! A colony: pawns fell trees and saw the logs at a mill with room for two.
//!
//! A reservation keeps two pawns from one tree, and a process does the slow work. A pawn acts on
//! what it believes: it learns that a tree is gone only if it sees it fall, or goes for it in vain.

use cascade::{
    prelude::*,
    process::{self, Stride},
    reservation::{self, Capacity},
};

use knowledge::{Beliefs, Learned, Place};
use labour::{Mill, Planks};

/// What each pawn knows of the world.
#[cascade::feature]
mod knowledge {
    use cascade::prelude::*;

    const SIGHT: u32 = 10;

    #[output]
    pub struct Place(#[index(spatial, cell = 10)] pub [i32; 2]);

    /// The trees that a pawn believes to stand, in the order in which it will try them.
    #[output]
    pub struct Beliefs(pub Vec<Entity>);

    /// What happens, on the tree.
    #[fact]
    pub struct Fell;

    /// What a pawn makes of it.
    #[fact(set)]
    #[derive(Clone, Copy, Debug, PartialEq)]
    pub enum News {
        SawFall(Entity),
        FoundGone(Entity),
        FoundTaken(Entity),
    }

    #[event]
    pub struct Learned(pub News);

    /// The only way from an event to a mind.
    #[reducer(on = Fell)]
    fn witness(tree: Entity, place: &Place, state: State, news: Emit<News>) {
        let near = state.index(Place::NEAR_VALUE).within_radius(&place.0, SIGHT);
        near.filter(|&other| state.has::<Beliefs>(other)).for_each(|pawn| news.emit(pawn, News::SawFall(tree)));
    }

    #[committer]
    fn learn(pawn: Entity, beliefs: &Beliefs, news: Facts<News>, learned: Publish<Learned>) -> Beliefs {
        let mut trees = beliefs.0.clone();
        for &news in news {
            let (News::SawFall(tree) | News::FoundGone(tree) | News::FoundTaken(tree)) = news;
            let Some(position) = trees.iter().position(|&known| known == tree) else { continue };
            trees.remove(position);
            if news == News::FoundTaken(tree) {
                trees.push(tree);
            } else {
                learned.publish(pawn, Learned(news));
            }
        }
        Beliefs(trees)
    }
}

/// Reserve, work, release.
#[cascade::feature]
mod labour {
    use cascade::{
        prelude::*,
        process::{Command, Completed, Job, Process},
        reservation::{Denial, Granted, Lost, Mode, Refused, Release, Reserve},
    };

    use super::knowledge::{Beliefs, Fell, News};

    const CHOP: u32 = 0;
    const SAW: u32 = 1;

    /// Where a pawn takes its logs.
    #[output]
    pub struct Mill(pub Entity);

    #[output]
    struct Log;

    #[output]
    pub struct Planks(pub u32);

    #[fact]
    struct Carries(bool);

    #[fact(bag)]
    struct Sawn;

    /// It takes no `State`, so it cannot know more than the pawn does.
    #[reducer(each_tick)]
    fn choose(beliefs: &Beliefs, mill: &Mill, log: Option<&Log>, busy: Option<&Process>) -> Option<Reserve> {
        match (busy, log) {
            (Some(_), _) => None,
            (None, Some(_)) => Some(Reserve::new(mill.0, Mode::Units(1))),
            (None, None) => beliefs.0.first().map(|&tree| Reserve::new(tree, Mode::Exclusive)),
        }
    }

    #[reducer(on = Granted)]
    fn begin(granted: &Granted, mill: &Mill) -> Command {
        let (kind, work) = if granted.target == mill.0 { (SAW, 20) } else { (CHOP, 12) };
        Command::Start(Job { kind, target: granted.target, work })
    }

    #[reducer(on = Refused)]
    fn turn_back(refused: &Refused) -> News {
        match refused.reason {
            Denial::Rejected => News::FoundGone(refused.target),
            Denial::Blocked | Denial::LostConflict => News::FoundTaken(refused.target),
        }
    }

    #[reducer(on = Lost)]
    fn give_up(lost: &Lost, process: &Process) -> Option<Command> {
        (process.job().target == lost.target).then_some(Command::Fail)
    }

    #[reducer(on = Completed)]
    fn finish(completed: &Completed, fell: Emit<Fell>, sawn: Emit<Sawn>) -> (Carries, Release) {
        let Job { kind, target, .. } = completed.job;
        if kind == CHOP {
            fell.emit(target, Fell);
        } else {
            sawn.emit(target, Sawn);
        }
        (Carries(kind == CHOP), Release::Target(target))
    }

    #[reducer(on = Fell)]
    fn clear() -> Destroy {
        Destroy
    }

    #[committer]
    fn carry(carries: &Carries) -> Commit<Log> {
        if carries.0 { Commit::Set(Log) } else { Commit::Remove }
    }

    #[committer]
    fn stack(planks: &Planks, sawn: Facts<Sawn>) -> Planks {
        Planks(planks.0 + sawn.len() as u32)
    }
}

#[cascade::schema(knowledge, labour, reservation, process)]
struct Game;

struct Colony {
    sim: Simulation,
    mill: Entity,
    /// Three in the wood, and a hermit who sees none of it.
    pawns: [Entity; 4],
}

impl Colony {
    const TREES: i32 = 6;
    const TICKS: u64 = 120;

    /// The hermit, being far from the camera, works in steps of `stride` ticks.
    fn new(stride: u32) -> Self {
        let mut sim = Simulation::new(Game);
        let mill = sim.spawn((Capacity(2), Planks(0)));
        let trees = Vec::from_iter((0..Self::TREES).map(|x| sim.spawn(Place([x, 0]))));
        let pawns = [(1, 1), (2, 1), (3, 1), (50, stride)]
            .map(|(y, stride)| sim.spawn((Place([0, y]), Beliefs(trees.clone()), Mill(mill), Stride(stride))));
        Self { sim, mill, pawns }
    }

    fn planks(&self) -> u32 {
        self.sim.get::<Planks>(self.mill).map_or(0, |planks| planks.0)
    }
}

fn main() -> Result<(), TickError> {
    let mut colony = Colony::new(8);
    for tick in 0..Colony::TICKS {
        colony.sim.tick()?;
        for (pawn, Learned(news)) in colony.sim.events() {
            let who = if pawn == colony.pawns[3] { "the hermit".to_owned() } else { format!("pawn {pawn}") };
            println!("tick {tick}: {who} {news:?}");
        }
    }
    println!("{} planks from {} trees", colony.planks(), Colony::TREES);
    Ok(())
}

#[cfg(test)]
mod tests {
    use cascade::process::Process;

    use super::{knowledge::News, *};

    fn run(colony: &mut Colony, mut after_tick: impl FnMut(&Colony)) {
        while colony.sim.tick_number() < Colony::TICKS {
            colony.sim.tick().unwrap();
            after_tick(colony);
        }
    }

    #[test]
    fn each_tree_becomes_one_plank_and_the_mill_takes_two_pawns_at_most() {
        let (mut colony, mut most) = (Colony::new(8), 0);
        run(&mut colony, |Colony { sim, mill, .. }| {
            let processes = sim.state().query::<&Process>();
            most = most.max(processes.iter().filter(|process| process.job().target == *mill).count());
        });
        assert_eq!((colony.planks(), most), (6, 2));
    }

    #[test]
    fn only_a_pawn_in_sight_learns_of_a_fall_and_the_hermit_finds_out_by_trying() {
        let mut colony = Colony::new(8);
        let learned = colony.sim.subscribe_events::<Learned>();
        while colony.sim.events::<Learned>().next().is_none() {
            colony.sim.tick().unwrap();
        }
        let believed = colony.pawns.map(|pawn| colony.sim.get::<Beliefs>(pawn).unwrap().0.len());
        assert_eq!(believed, [5, 5, 5, 6]);

        run(&mut colony, |_| {});
        let learned = learned.read();
        assert_eq!(learned.len(), 4 * 6);
        for (pawn, Learned(news)) in learned {
            assert_eq!(matches!(news, News::FoundGone(_)), pawn == colony.pawns[3]);
        }
    }

    #[test]
    fn coarse_steps_give_the_same_planks_in_the_same_ticks() {
        let [fine, coarse] = [1, 8].map(|stride| {
            let mut planks = Vec::new();
            run(&mut Colony::new(stride), |colony| planks.push(colony.planks()));
            planks
        });
        assert_eq!(fine, coarse);
    }

    #[test]
    fn a_pawn_whose_tree_is_destroyed_fails_and_takes_another() {
        let mut colony = Colony::new(8);
        colony.sim.tick().unwrap();
        let tree = colony.sim.get::<Process>(colony.pawns[0]).unwrap().job().target;
        colony.sim.destroy(tree);
        colony.sim.tick().unwrap();
        assert_eq!(colony.sim.get::<Process>(colony.pawns[0]), None);
        run(&mut colony, |_| {});
        assert_eq!(colony.planks(), 5);
    }
}
