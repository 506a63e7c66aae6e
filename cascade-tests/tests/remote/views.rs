//! What a viewer sees, and when the server looks again.

use cascade::{
    SaveFormat,
    history::{History, Level},
    prelude::*,
    remote::{Near, OfViewer, Protocol, ViewError},
};
use cascade_tests::{Calls, assert_mentions, changes, schema, subjects};

use crate::{EMPTY, Link, game::*};

#[test]
fn a_viewer_sees_its_own_hand_and_the_size_of_others() {
    let (mut link, [ada, bo]) = duel();
    link.sim.emit_all([(ada, Act::Draw(7)), (bo, Act::Draw(8)), (bo, Act::Draw(9))]);
    link.tick();
    let replica = &link.replica;
    assert_eq!((replica.viewer(), replica.get(ada), replica.get::<Hand>(bo)), (Some(ada), Some(&Hand(vec![7])), None));
    assert_eq!(
        changes(replica),
        [(ada, Some(HandSize(0)), Some(HandSize(1))), (bo, Some(HandSize(0)), Some(HandSize(2)))]
    );
    assert!(replica.events::<Took>().map(|(entity, took)| (entity, took.0)).eq([
        (ada, Some(7)),
        (bo, None),
        (bo, None)
    ]));
    assert!(replica.output_id::<Secret>().is_none() && !replica.schema().has_event::<Drew>());
}

#[test]
fn a_change_that_leaves_the_view_equal_sends_nothing() {
    let (mut link, [_, bo]) = duel();
    link.sim.emit(bo, Act::Draw(1));
    assert!(link.tick().len() > EMPTY);
    link.sim.emit_all([(bo, Act::Swap(2)), (bo, Act::Join(Some(2)))]);
    link.sim.overwrite(bo, Secret(5));
    assert_eq!(link.tick().len(), EMPTY);

    link.sim.emit(bo, Act::Walk { to: [1, 1] });
    link.sim.tick().unwrap();
    link.sim.emit(bo, Act::Walk { to: [3, 0] });
    assert_eq!(link.tick().len(), EMPTY);
}

#[test]
fn what_leaves_the_view_is_removed_and_what_comes_back_is_whole() {
    let (mut link, [ada, bo]) = duel();
    let positions = link.replica.subscribe::<Position>();
    link.sim.emit(ada, Act::Walk { to: [-3, 0] });
    link.tick();
    assert_eq!(changes::<Position>(&link.replica)[1], (bo, Some(Position([3, 0])), None));

    link.sim.emit(bo, Act::Walk { to: [4, 0] });
    assert_eq!(link.tick().len(), EMPTY);
    link.sim.overwrite(ada, Sight(7));
    link.tick();
    assert_eq!(changes(&link.replica), [(bo, None, Some(Position([4, 0])))]);
    assert!(link.replica.state().index(Position::NEAR_VALUE).at(&[4, 0]).eq([bo]));
    let unread = positions.read().into_iter().find(|change| change.entity() == bo).unwrap();
    assert_eq!((unread.previous(), unread.next()), (Some(&Position([3, 0])), Some(&Position([4, 0]))));
}

#[test]
fn an_event_is_judged_by_the_state_of_its_own_tick() {
    let (mut link, [ada, bo]) = duel();
    let far = link.sim.spawn(body([50, 0], 1));
    link.tick();
    link.sim.emit_all([(bo, Destroy), (far, Destroy)]);
    link.sim.tick().unwrap();
    link.sim.emit(ada, Act::Walk { to: [50, 0] });
    link.tick();
    assert_eq!(subjects::<Died>(&link.replica), [bo]);
}

#[test]
fn a_slot_can_pass_to_another_entity_within_one_message() {
    let (mut link, [_, bo]) = duel();
    link.sim.destroy(bo);
    link.sim.tick().unwrap();
    let heir = link.sim.spawn(body([3, 0], 1));
    link.tick();
    assert_eq!((heir.slot(), link.replica.destroyed()), (bo.slot(), &[bo][..]));
    assert_eq!(changes(&link.replica), [(bo, Some(Position([3, 0])), None), (heir, None, Some(Position([3, 0])))]);
}

#[test]
fn a_server_follows_a_simulation_that_takes_the_place_of_its_own() {
    let (mut link, [ada, bo]) = duel();
    let mut other = link.sim.fork();
    other.emit(bo, Act::Walk { to: [1, 1] });
    other.tick().unwrap();
    std::mem::swap(&mut link.sim, &mut other);
    link.sync();
    assert_eq!(changes(&link.replica), [(bo, Some(Position([3, 0])), Some(Position([1, 1])))]);

    other.emit(ada, Act::Draw(1));
    other.tick().unwrap();
    assert_eq!(link.sync().len(), EMPTY);
    other.fork_into(&mut link.sim);
    link.sync();
    assert_eq!((link.replica.get(ada), link.replica.get(bo)), (Some(&Hand(vec![1])), Some(&Position([3, 0]))));
}

#[test]
fn a_derived_output_is_shown_like_any_other() {
    #[derived]
    fn size(hand: &Hand) -> HandSize {
        HandSize(hand.0.len())
    }
    let mut sim = Simulation::new(schema!(size));
    let (protocol, ada) =
        (Protocol::builder(sim.schema()).public::<HandSize>().build().unwrap(), sim.spawn(Hand(vec![1])));
    let mut link = Link::new(&protocol, sim, ada);
    link.tick();
    let save = link.sim.save(SaveFormat::Binary).unwrap();
    link.sim.overwrite(ada, Hand(vec![1, 2]));
    link.tick();
    assert_eq!(changes(&link.replica), [(ada, Some(HandSize(1)), Some(HandSize(2)))]);
    link.sim.load(&save).unwrap();
    link.sync();
    assert_eq!(changes(&link.replica), [(ada, Some(HandSize(2)), Some(HandSize(1)))]);
}

#[test]
fn a_spectator_can_watch_a_rebuild() {
    let (Link { mut sim, .. }, [ada, bo]) = duel();
    let recording = sim.record(Vec::new(), Level::Rebuild).unwrap();
    sim.destroy(bo);
    sim.tick().unwrap();

    let mut link = Link::new(&protocol(), new_game(), ada);
    let deaths = link.replica.subscribe_events::<Died>();
    History::open(&recording.finish().unwrap()[..]).unwrap().rebuild(&mut link.sim).unwrap();
    link.sync();
    assert!(link.replica.is_alive(ada) && !link.replica.is_alive(bo));
    assert!(deaths.read().iter().map(|&(dead, _)| dead).eq([bo]));
}

#[test]
fn the_view_is_called_only_for_what_may_look_different() {
    fn counted(_: &Position, _: OfViewer<Team>, calls: Res<Calls>) -> bool {
        calls.count();
        true
    }
    let protocol = Protocol::builder(Game).view_near(Near::new(Position::NEAR_VALUE, 10), counted).build().unwrap();
    let mut sim = Simulation::builder(Game).resource(Calls::default()).build().unwrap();
    let line = Vec::from_iter((0..1000).map(|x| sim.spawn(body([x, 0], 0))));
    let mut link = Link::new(&protocol, sim, line[500]);
    let mut calls_after = |entity, act| {
        let before = Calls::of(&link.sim);
        link.sim.emit(entity, act);
        link.tick();
        Calls::of(&link.sim) - before
    };
    assert_eq!(calls_after(line[0], Act::Draw(1)), 21);
    assert_eq!(calls_after(line[501], Act::Draw(1)), 0);
    assert_eq!(calls_after(line[0], Act::Walk { to: [1, 1] }), 0);
    assert_eq!(calls_after(line[501], Act::Walk { to: [501, 1] }), 1);
    // The viewer itself, and the one that comes into range.
    assert_eq!(calls_after(line[500], Act::Walk { to: [501, 0] }), 2);
    assert_eq!(calls_after(line[500], Act::Join(Some(1))), 21);
}

#[test]
fn a_viewer_hears_its_own_death_and_then_sees_nothing_near() {
    let near = Near::new(Position::NEAR_VALUE, 10);
    let protocol = Protocol::builder(Game).view_near(near.clone(), |_: &Position| true);
    let protocol = protocol.view_near(near, |_: &Died| true).build().unwrap();
    let mut sim = new_game();
    let [ada, bo, _far] = [0, 3, 50].map(|x| sim.spawn(body([x, 0], 0)));
    let mut link = Link::new(&protocol, sim, ada);
    link.tick();
    assert!(link.replica.state().query::<Entity>().with::<Position>().iter().eq([ada, bo]));

    link.sim.destroy(ada);
    link.tick();
    assert!(link.replica.events::<Died>().map(|(dead, _)| dead).eq([ada]));
    assert_eq!((link.replica.viewer(), link.replica.state().entity_count()), (Some(ada), 0));
}

#[test]
fn an_event_is_seen_where_its_entity_died_however_briefly_that_lived() {
    #[fact(set)]
    struct Throw([i32; 2]);
    #[fact(set)]
    struct Fly([i32; 2]);

    #[reducer(on = Throw)]
    fn throw(throw: &Throw, bomb: Spawn<Position>, fly: Emit<Fly>) {
        fly.emit(bomb.spawn(Position([90, 90])), Fly(throw.0));
    }
    #[committer(on = Fly)]
    fn fly(position: &mut Position, fly: &Fly) -> Destroy {
        position.0 = fly.0;
        Destroy
    }
    #[reducer(on = Destroy)]
    fn burst(me: Entity, died: Publish<Died>) {
        died.publish(me, Died);
    }
    #[cascade::schema(throw, fly, burst)]
    struct Bombs;

    let near = Near::new(Position::NEAR_VALUE, 10);
    let protocol = Protocol::builder(Bombs).view_near(near, |_: &Died| true).build().unwrap();
    let mut sim = Simulation::new(Bombs);
    let [ada, near, far] = [0, 1, 50].map(|x| sim.spawn(Position([x, 0])));
    let mut link = Link::new(&protocol, sim, ada);
    link.tick();
    let mut heard = |act: &dyn Fn(&mut Simulation)| {
        act(&mut link.sim);
        link.tick();
        assert_eq!(link.sim.events::<Died>().count(), 1);
        link.replica.events::<Died>().count() == 1
    };

    for (x, is_near) in [(3, true), (30, false)] {
        assert_eq!(heard(&|sim| sim.emit(ada, Throw([x, 0]))), is_near);
        let spawn_and_destroy = |sim: &mut Simulation| {
            let bomb = sim.spawn(Position([x, 0]));
            sim.destroy(bomb);
        };
        assert_eq!(heard(&spawn_and_destroy), is_near);
        let spawn_and_move = |sim: &mut Simulation| {
            let bomb = sim.spawn(Position([33 - x, 0]));
            sim.emit(bomb, Fly([x, 0]));
        };
        assert_eq!(heard(&spawn_and_move), is_near);
    }
    assert!(heard(&|sim| sim.emit(far, Fly([3, 0]))));
    assert!(!heard(&|sim| sim.emit(near, Fly([30, 0]))));
}

#[test]
fn a_view_that_panics_is_an_error_and_the_next_update_mends_every_client() {
    fn touchy(hand: &Hand) -> bool {
        assert!(hand.0 != [13], "an unlucky hand");
        true
    }
    fn jumpy(drew: &Drew) -> Took {
        Took(Some(100 / drew.0))
    }
    let (protocol, mut sim) = (Protocol::builder(Game).view(touchy).view(jumpy).build().unwrap(), new_game());
    let [ada, bo] = [0, 1].map(|team| sim.spawn(body([0, 0], team)));
    let mut link = Link::new(&protocol, sim, ada);
    link.tick();
    let mut error_after = |acts: &[(Entity, Act)]| -> Option<ViewError> {
        link.sim.emit_all(acts.iter().cloned());
        link.sim.tick().unwrap();
        link.server.update(&mut link.sim).err()
    };
    assert_mentions(error_after(&[(ada, Act::Draw(1)), (bo, Act::Draw(13))]).unwrap(), &["touchy", "an unlucky hand"]);
    assert_mentions(error_after(&[(bo, Act::Swap(2)), (bo, Act::Draw(0))]).unwrap(), &["jumpy", "divide by zero"]);
    link.sync();
    assert_eq!((link.replica.get(ada), link.replica.get(bo)), (Some(&Hand(vec![1])), Some(&Hand(vec![2, 0]))));
    assert_eq!(subjects::<Took>(&link.replica), [ada, bo]);
}
