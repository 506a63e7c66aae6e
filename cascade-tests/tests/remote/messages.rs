//! A replica refuses a message that is out of place, and a first message mends it.

use cascade::{
    prelude::*,
    remote::{Limits, MessageError, Protocol, Replica, Server},
};
use cascade_tests::{assert_mentions, changes, subjects};

use crate::{Link, game::*};

#[test]
fn a_missed_message_is_an_error_until_a_first_one_comes() {
    let (mut link, [ada, bo]) = duel();
    link.sim.emit_all([(ada, Act::Draw(4)), (bo, Act::Vanish)]);
    link.sim.tick().unwrap();
    link.message();
    for found in [3, 4] {
        let message = link.message();
        assert_eq!(link.replica.apply(&message), Err(MessageError::Missed { expected: 2, found }));
    }
    assert_eq!((link.replica.get(ada), link.replica.tick_number()), (Some(&Hand(vec![])), 1));

    link.server.restart(link.client);
    link.sync();
    assert_eq!(changes(&link.replica), [(ada, Some(Hand(vec![])), Some(Hand(vec![4])))]);
    assert_eq!(changes(&link.replica), [(bo, Some(Position([3, 0])), None)]);
    assert_eq!(changes::<Stance>(&link.replica), []);
    link.tick();
}

#[test]
fn a_repeated_message_is_an_error() {
    let (mut link, _) = duel();
    let second = link.tick();
    assert_eq!(link.replica.apply(&second), Err(MessageError::Repeated(2)));
    link.tick();

    link.server.restart(link.client);
    let first = link.tick();
    assert_eq!(link.replica.apply(&first), Err(MessageError::Repeated(4)));
    link.server.restart(link.client);
    link.tick();
}

#[test]
fn a_replica_takes_the_first_message_of_a_restarted_server() {
    let (mut link, [ada, _]) = duel();
    link.tick();
    link.server = Server::new(&protocol(), &mut link.sim).unwrap();
    link.client = link.server.connect(ada);
    link.sync();
    link.sim.emit(ada, Act::Draw(1));
    link.tick();
    assert_eq!(link.replica.get(ada), Some(&Hand(vec![1])));
}

#[test]
fn another_protocol_is_refused_with_all_that_follows_it() {
    let ((mut link, [ada, _]), theirs) = (duel(), views().build().unwrap());
    let mut other = Link::new(&theirs, new_game(), ada);
    let refusal = MessageError::OtherFingerprint { server: theirs.fingerprint(), replica: protocol().fingerprint() };
    assert_eq!(link.replica.apply(&other.message()), Err(refusal));
    // It has the number that the replica would have taken next.
    let second = other.message();
    assert_eq!(link.replica.apply(&second), Err(MessageError::NeedsFirst));
    assert_eq!(Replica::new(&theirs).apply(&second), Err(MessageError::NeedsFirst));

    link.server.restart(link.client);
    link.tick();
}

#[test]
fn a_replica_refuses_a_slot_past_its_limit() {
    let (mut link, _) = duel();
    let narrow = views().input::<Act>().limits(Limits { slots: 2, ..Limits::default() }).build().unwrap();
    link.server.restart(link.client);
    assert_mentions(Replica::new(&narrow).apply(&link.message()).unwrap_err(), &["#2", "`slots` of 2"]);
}

/// A rule may pass on a handle that a client has made up.
#[test]
fn an_event_may_be_on_any_handle() {
    #[fact(bag)]
    struct Point(Entity);

    #[reducer(on = Point(target))]
    fn point(target: Entity, died: Publish<Died>) {
        died.publish(target, Died);
    }

    let schema = cascade_tests::schema!(point);
    let protocol = Protocol::builder(&schema).public_event::<Died>().build().unwrap();
    let mut link = Link::new(&protocol, Simulation::new(schema), Entity::GLOBAL);
    let targets = [u64::MAX >> 1, 5 << 32].map(|bits| Entity::from_bits(bits).unwrap());
    link.sim.emit_all(targets.map(|target| (Entity::GLOBAL, Point(target))));
    link.tick();
    assert_eq!(subjects::<Died>(&link.replica), targets);
}
