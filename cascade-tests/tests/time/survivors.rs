//! The shipped features, where a veto drops a `Destroy`.

use cascade::{
    hierarchy::{self, Parent, Reparent},
    prelude::*,
    process::{Begin, Command, Completed, Job, Need, Task, Tasks},
    reservation::{Holders, Key, Keyed, Mode, Reserve, Reserved},
};

#[output]
struct Immortal;

#[event]
struct Finished;

#[veto(Destroy)]
fn spare(_: &Immortal) -> bool {
    true
}

#[reducer(on = Completed)]
fn finish(me: Entity, out: Publish<Finished>) {
    out.publish(me, Finished);
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Named)]
struct Shift;

impl Key for Shift {}

#[output]
#[derive(Clone, Debug, Named, Value)]
struct Pray {
    altar: Entity,
}

impl Task for Pray {
    type Key = Shift;

    fn work(&self) -> u32 {
        3
    }

    fn needs(&self) -> impl IntoIterator<Item = Need<Shift>> {
        [Need::entity(self.altar, Mode::Exclusive), Need::key(Shift, Mode::Exclusive)]
    }
}

#[cascade::schema(hierarchy, Tasks<Pray>, spare, finish)]
struct Game;

fn parent(sim: &Simulation, child: Entity) -> Option<Entity> {
    sim.get::<Parent>(child).map(|parent| parent.0)
}

fn holders(sim: &Simulation, target: Entity) -> Vec<Entity> {
    sim.get::<Holders>(target).into_iter().flat_map(Holders::iter).map(|held| held.owner).collect()
}

fn reserved(sim: &Simulation, owner: Entity) -> &[Entity] {
    sim.get::<Reserved>(owner).map_or(&[], Reserved::targets)
}

#[test]
fn a_spared_child_becomes_a_root_and_keeps_its_own_children() {
    let mut sim = Simulation::new(Game);
    let ship = sim.spawn(());
    let deck = sim.spawn(Parent(ship));
    let captain = sim.spawn((Parent(deck), Immortal));
    let hat = sim.spawn(Parent(captain));
    sim.tick().unwrap();

    sim.destroy(ship);
    sim.tick().unwrap();
    assert_eq!(sim.destroyed(), [ship, deck]);
    assert_eq!((parent(&sim, captain), parent(&sim, hat)), (None, Some(captain)));
    assert_eq!(sim.state().index(Parent::CHILDREN).get(&deck).count(), 0);
}

#[test]
fn a_spared_child_has_the_parent_that_it_moves_to_only_if_that_one_lives() {
    let mut sim = Simulation::new(Game);
    let (ship, raft) = (sim.spawn(()), sim.spawn(()));
    let (leaving, boarding) = (sim.spawn((Parent(ship), Immortal)), sim.spawn((Parent(raft), Immortal)));
    sim.emit_all([(leaving, Reparent(Some(raft))), (boarding, Reparent(Some(ship)))]);
    sim.destroy(ship);
    sim.tick().unwrap();
    assert_eq!((parent(&sim, leaving), parent(&sim, boarding)), (Some(raft), None));
}

#[test]
fn a_spared_child_that_is_born_to_the_dead_becomes_a_root() {
    let mut sim = Simulation::new(Game);
    let ship = sim.spawn(());
    sim.destroy(ship);
    sim.tick().unwrap();
    let ghost = sim.spawn((Parent(ship), Immortal));
    sim.tick().unwrap();
    sim.tick().unwrap();
    assert_eq!((sim.is_alive(ghost), parent(&sim, ghost)), (true, None));
}

#[test]
fn an_entity_that_is_spared_by_itself_keeps_its_parent_and_its_children() {
    let mut sim = Simulation::new(Game);
    let ship = sim.spawn(());
    let captain = sim.spawn((Parent(ship), Immortal));
    let hat = sim.spawn(Parent(captain));
    sim.destroy(captain);
    sim.tick().unwrap();
    assert_eq!((parent(&sim, captain), parent(&sim, hat)), (Some(ship), Some(captain)));
}

#[test]
fn spared_owners_and_targets_keep_their_reservations_until_those_expire() {
    let mut sim = Simulation::new(Game);
    let (old, new, altar) = (sim.spawn(Immortal), sim.spawn(Immortal), sim.spawn(Immortal));
    let lease = Reserve { ticks: Some(2), ..Reserve::new(altar, Mode::Shared) };
    sim.emit(old, lease);
    sim.tick().unwrap();

    sim.emit(new, lease);
    sim.emit_all([old, new, altar].map(|entity| (entity, Destroy)));
    sim.tick().unwrap();
    assert_eq!((reserved(&sim, old), reserved(&sim, new)), (&[altar][..], &[altar][..]));
    assert_eq!(holders(&sim, altar), [old, new]);
    sim.tick().unwrap();
    assert_eq!((holders(&sim, altar), reserved(&sim, old)), (vec![new], &[][..]));
}

#[test]
fn a_spared_child_gives_up_only_the_reservations_that_it_shares_with_the_dead() {
    let mut sim = Simulation::new(Game);
    let (ship, altar) = (sim.spawn(()), sim.spawn(()));
    let (captain, sailor) = (sim.spawn((Parent(ship), Immortal)), sim.spawn(Parent(ship)));
    let pairs = [(captain, ship), (captain, altar), (sailor, captain)];
    sim.emit_all(pairs.map(|(owner, target)| (owner, Reserve::new(target, Mode::Shared))));
    sim.tick().unwrap();
    assert_eq!((reserved(&sim, captain), holders(&sim, captain)), (&[ship, altar][..], vec![sailor]));

    sim.destroy(ship);
    sim.tick().unwrap();
    assert_eq!((reserved(&sim, captain), holders(&sim, captain)), (&[altar][..], vec![]));
}

#[test]
fn a_process_of_the_spared_starts_and_completes_on_time() {
    let mut sim = Simulation::new(Game);
    let smith = sim.spawn(Immortal);
    sim.emit(smith, Command::Start(Job { kind: 0, target: smith, work: 3 }));
    let finished = [(); 4].map(|()| {
        sim.destroy(smith);
        sim.tick().unwrap();
        sim.events::<Finished>().count()
    });
    assert_eq!(finished, [0, 0, 0, 1]);
}

#[test]
fn a_task_of_the_spared_keeps_its_target_and_its_key_until_it_completes() {
    let mut sim = Simulation::new(Game);
    let (monk, altar) = (sim.spawn(Immortal), sim.spawn(Immortal));
    sim.emit(monk, Begin(Pray { altar }));
    let ticks = [(); 4].map(|()| {
        sim.emit_all([(monk, Destroy), (altar, Destroy)]);
        sim.tick().unwrap();
        (holders(&sim, altar).len(), Keyed::holders(sim.state(), &Shift).count(), sim.events::<Finished>().count())
    });
    assert_eq!(ticks, [(1, 1, 0), (1, 1, 0), (1, 1, 0), (0, 0, 1)]);
}
