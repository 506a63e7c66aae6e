//! What the model does not cover: several requests in one step, other ways to lose a reservation, and costs.

use cascade::{
    Lint,
    prelude::*,
    process::{Begin, Command, Ended, Ending, Interruption, Job, Need, Outcome, Task, Tasks},
    reservation::{Denial, Holders, Mode, Release, Reserve, Reserved},
};
use cascade_tests::schema;

use super::game::*;

/// It has the tool for 3 ticks, which is not enough.
#[output]
#[derive(Clone, Debug, Named, Value)]
struct Borrow(Entity);

impl Task for Borrow {
    type Key = ();

    fn work(&self) -> u32 {
        9
    }

    fn needs(&self) -> impl IntoIterator<Item = Need<()>> {
        [Need::Entity(Reserve { ticks: Some(3), ..Reserve::new(self.0, Mode::Exclusive) })]
    }
}

#[event]
struct Returned(Ending);

#[reducer(on = Ended<Borrow>)]
fn give_back(me: Entity, ended: &Ended<Borrow>, out: Publish<Returned>) {
    out.publish(me, Returned(ended.ending));
}

/// Spawns a pawn that begins this at once.
#[fact]
struct Hire(Chore);

#[reducer(on = Hire)]
fn hire(hire: &Hire, spawn: Spawn<Skill>, begin: Emit<Begin<Chore>>) {
    begin.emit(spawn.spawn(Skill(1)), Begin(hire.0));
}

struct Shop {
    sim: Simulation,
    pawn: Entity,
    tool: Entity,
    /// Five ticks' work with the tool and at a bench.
    chore: Chore,
}

impl Shop {
    fn new() -> Self {
        let mut sim = build(schema!(workshop, Tasks<Borrow>, give_back, hire));
        let (pawn, tool) = (sim.spawn(Skill(1)), sim.spawn(()));
        let chore = Chore { work: 10, tool: Some(tool), bench: Some(Bench(0)), ..Chore::default() };
        Self { sim, pawn, tool, chore }
    }

    fn begin(&mut self) {
        self.sim.emit(self.pawn, Begin(self.chore));
        self.sim.tick().unwrap();
    }

    /// Runs a tick, and gives the endings of chores and of borrowings.
    fn tick(&mut self) -> Vec<Ending> {
        self.sim.tick().unwrap();
        let chores = seen(&self.sim).into_iter().filter_map(|(_, seen)| match seen {
            Seen::Ended(_, ending) => Some(ending),
            Seen::Outcome(_) => None,
        });
        chores.chain(self.sim.events::<Returned>().map(|(_, returned)| returned.0)).collect()
    }

    fn reserved(&self) -> &[Entity] {
        self.sim.get::<Reserved>(self.pawn).map_or(&[], Reserved::targets)
    }
}

#[test]
fn a_task_runs_no_rule_while_it_works_or_waits_for_its_condition() {
    let mut shop = Shop::new();
    shop.chore = Chore { work: 100, needs_light: true, ..shop.chore };
    shop.begin();
    for (is_dark, done) in [(true, 2), (false, 42)] {
        shop.sim.overwrite(Entity::GLOBAL, Dark(is_dark));
        shop.tick();
        assert!((0..20).all(|_| shop.sim.tick().unwrap().calls == 0));
        assert_eq!(progress(&shop.sim, shop.pawn), Some((shop.chore, done)));
    }
}

#[test]
fn the_largest_work_and_rate_do_not_overflow() {
    let mut shop = Shop::new();
    shop.chore.work = u32::MAX;
    shop.sim.overwrite(shop.pawn, Skill(u32::MAX - 2));
    shop.begin();
    assert_eq!([shop.tick(), shop.tick()], [vec![], vec![Ending::Completed]]);
    assert_eq!(shop.sim.get::<Worked>(shop.pawn).unwrap().0, u32::MAX);
}

#[test]
fn a_task_that_is_displaced_or_whose_reservation_is_released_fails_and_frees_the_rest() {
    for is_displaced in [true, false] {
        let mut shop = Shop::new();
        shop.begin();
        if is_displaced {
            shop.sim.emit(Entity::GLOBAL, Reserve { priority: 1, ..Reserve::new(shop.tool, Mode::Shared) });
        } else {
            shop.sim.emit(shop.pawn, Release::Target(shop.tool));
        }
        assert_eq!(shop.tick(), [Ending::Lost(shop.tool)]);
        assert_eq!(shop.reserved(), []);
    }
}

#[test]
fn a_task_fails_when_a_reservation_expires() {
    let mut shop = Shop::new();
    shop.sim.emit(shop.pawn, Begin(Borrow(shop.tool)));
    assert_eq!([(); 4].map(|()| shop.tick().pop()), [None, None, None, Some(Ending::Lost(shop.tool))]);
}

#[test]
fn a_task_fails_if_its_target_dies_in_the_step_of_the_grant() {
    let mut shop = Shop::new();
    shop.sim.emit(shop.pawn, Begin(Borrow(shop.tool)));
    shop.sim.destroy(shop.tool);
    assert_eq!(shop.tick(), [Ending::Lost(shop.tool)]);
}

#[test]
fn a_destroyed_pawn_leaves_no_reservation_key_or_timer() {
    let mut shop = Shop::new();
    shop.begin();
    shop.sim.destroy(shop.pawn);
    shop.tick();
    assert!(!shop.sim.state().has::<Holders>(shop.tool));
    shop.tick();
    assert_eq!((shop.sim.state().entity_count(), shop.sim.timer_count()), (1, 0));
}

#[test]
fn a_task_that_ends_in_its_first_step_frees_only_its_own_reservations() {
    let mut shop = Shop::new();
    let bed = shop.sim.spawn(());
    shop.sim.emit(shop.pawn, Reserve::new(bed, Mode::Exclusive));
    shop.sim.emit(shop.pawn, Begin(shop.chore));
    shop.sim.emit(shop.pawn, Command::Abort);
    assert_eq!(shop.tick(), [Ending::Aborted]);
    assert_eq!(shop.reserved(), [bed]);
}

#[test]
fn of_the_begins_of_one_step_the_oldest_of_any_type_wins() {
    for is_chore_first in [true, false] {
        let mut shop = Shop::new();
        if is_chore_first {
            shop.sim.emit(shop.pawn, Begin(shop.chore));
        }
        shop.sim.emit(shop.pawn, Begin(Borrow(shop.tool)));
        shop.sim.emit(shop.pawn, Begin(shop.chore));
        assert_eq!(shop.tick(), vec![Ending::Busy; 1 + usize::from(is_chore_first)]);
        let state = shop.sim.state();
        assert_eq!((state.has::<Chore>(shop.pawn), state.has::<Borrow>(shop.pawn)), (is_chore_first, !is_chore_first));
    }
}

#[test]
fn a_plain_job_keeps_a_task_out_and_ends_without_releasing_anything() {
    let mut shop = Shop::new();
    shop.sim.emit(shop.pawn, Reserve::new(shop.tool, Mode::Exclusive));
    shop.sim.emit(shop.pawn, Command::Start(Job { kind: 0, target: shop.tool, work: 2 }));
    shop.tick();
    shop.sim.emit(shop.pawn, Begin(shop.chore));
    assert_eq!([shop.tick(), shop.tick()], [vec![Ending::Busy], vec![]]);
    assert_eq!(shop.reserved(), [shop.tool]);
}

#[test]
fn a_vetoed_request_counts_as_rejected() {
    #[veto(Reserve)]
    fn forbid() -> bool {
        true
    }

    let mut shop = Shop { sim: build(schema!(workshop, forbid, Returned)), ..Shop::new() };
    assert_eq!([shop.sim.spawn(()), shop.sim.spawn(())], [shop.pawn, shop.tool]);
    shop.sim.emit(shop.pawn, Begin(shop.chore));
    assert_eq!(shop.tick(), [Ending::Refused(Denial::Rejected)]);
    assert_eq!(shop.reserved(), []);
}

#[test]
fn a_resumption_that_is_overtaken_in_its_step_is_answered() {
    let mut shop = Shop::new();
    shop.chore.interruption = Interruption::Yield;
    shop.begin();
    let job = Job { kind: Job::TASK, target: shop.pawn, work: 10 };
    let commands = [Command::Interrupt, Command::Resume, Command::Interrupt, Command::Resume];
    shop.sim.emit_all(commands.map(|command| (shop.pawn, command)));
    shop.tick();
    let outcomes = [Outcome::Interrupted, Outcome::Blocked, Outcome::Interrupted, Outcome::Resumed];
    assert_eq!(seen(&shop.sim), outcomes.map(|outcome| (shop.pawn, Seen::Outcome(outcome(job)))));
    assert_eq!(shop.reserved().len(), 2);
}

#[test]
fn a_newborn_can_begin_a_task() {
    let mut shop = Shop::new();
    shop.sim.emit(Entity::GLOBAL, Hire(shop.chore));
    assert!((0..5).all(|_| shop.tick().is_empty() && shop.sim.state().has::<Holders>(shop.tool)));
    assert_eq!(shop.tick(), [Ending::Completed]);
    assert!(!shop.sim.state().has::<Holders>(shop.tool));
}

/// It needs both, with priority 1.
#[output]
#[derive(Clone, Debug, Named, Value)]
struct Seize(Entity, Entity);

impl Task for Seize {
    type Key = ();

    fn work(&self) -> u32 {
        9
    }

    fn needs(&self) -> impl IntoIterator<Item = Need<()>> {
        [self.0, self.1].map(|target| Need::Entity(Reserve { priority: 1, ..Reserve::new(target, Mode::Exclusive) }))
    }
}

#[reducer(on = Ended<Seize>)]
fn give_up(me: Entity, ended: &Ended<Seize>, out: Publish<Returned>) {
    out.publish(me, Returned(ended.ending));
}

fn owners(sim: &Simulation, target: Entity) -> Vec<Entity> {
    sim.get::<Holders>(target).into_iter().flat_map(Holders::iter).map(|held| held.owner).collect()
}

#[test]
fn a_stage_displaces_a_holder_only_if_it_gets_all_its_needs() {
    for denial in [None, Some(Denial::Rejected), Some(Denial::Blocked), Some(Denial::LostConflict)] {
        let mut sim = Simulation::new(schema!(Tasks<Seize>, give_up));
        let [holder, pawn, king, axe, tree] = [(); 5].map(|()| sim.spawn(()));
        let royal = Reserve { priority: 2, ..Reserve::new(tree, Mode::Exclusive) };
        sim.emit(holder, Reserve::new(axe, Mode::Exclusive));
        sim.emit_all((denial == Some(Denial::Blocked)).then_some((king, royal)));
        sim.emit_all((denial == Some(Denial::Rejected)).then_some((tree, Destroy)));
        sim.tick().unwrap();

        sim.emit(pawn, Begin(Seize(axe, tree)));
        sim.emit_all((denial == Some(Denial::LostConflict)).then_some((king, royal)));
        assert_eq!(sim.tick().unwrap().rejected, 0);
        assert_eq!(sim.events::<Returned>().next().map(|(_, returned)| returned.0), denial.map(Ending::Refused));
        assert_eq!(owners(&sim, axe), [if denial.is_some() { holder } else { pawn }], "{denial:?}");
    }
}

#[test]
fn a_stage_that_is_blocked_takes_nothing_from_a_rival_of_its_step() {
    let mut sim = Simulation::new(schema!(Tasks<Seize>));
    let [first, second, axe, oak, elm] = [(); 5].map(|()| sim.spawn(()));
    sim.emit(Entity::GLOBAL, Reserve { priority: 2, ..Reserve::new(oak, Mode::Exclusive) });
    sim.tick().unwrap();
    sim.emit_all([(first, Begin(Seize(axe, oak))), (second, Begin(Seize(axe, elm)))]);
    sim.tick().unwrap();
    assert_eq!([axe, elm].map(|target| owners(&sim, target)), [[second]; 2]);
}

#[test]
fn no_lint_is_about_the_shipped_features_alone() {
    let lints = schema!(cascade::hierarchy, workshop, Tasks<Borrow>, hire).lints();
    assert!(matches!(&lints[..], [Lint::UncountedTrigger { rule, .. }] if rule.name() == "hire"), "{lints:?}");
}
