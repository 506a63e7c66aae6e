//! Building a protocol, and fitting it to a simulation.

use cascade::{
    prelude::*,
    remote::{Protocol, ProtocolBuilder, ProtocolError, Server, ViewError},
};
use cascade_tests::{assert_mentions, schema, simulation};

use crate::game::*;

#[test]
fn what_is_read_or_sent_must_be_in_the_schema_and_listed_once() {
    let error = |builder: ProtocolBuilder| builder.build().unwrap_err();
    let (bare, unknown) = (|| Protocol::builder(schema!(Hand)), |name: &str| ProtocolError::UnknownType(name.into()));
    assert_eq!(error(bare().public::<Position>()), unknown("Position"));
    assert_eq!(error(bare().view(|_: &Hand, _: Option<&Team>| true)), unknown("Team"));
    assert_eq!(error(bare().public_event::<Died>()), unknown("Died"));
    assert_eq!(error(bare().input::<Act>()), unknown("Act"));
    assert_eq!(error(views().public::<Hand>()), ProtocolError::Twice("Hand".into()));
    assert_eq!(error(views().input::<Act>().input::<Act>()), ProtocolError::Twice("Act".into()));
    assert_mentions(error(views().public::<Hand>()), &["`Hand`", "join the two conditions in one view"]);
}

#[test]
fn the_simulation_must_have_the_schema_and_the_resources() {
    assert_eq!(Server::new(&protocol(), &mut simulation!(Hand)).unwrap_err(), ProtocolError::OtherSchema);
    assert_mentions(Server::new(&protocol(), &mut Simulation::new(Game)).unwrap_err(), &["hand_size", "MostCounted>"]);

    let (mut link, _) = duel();
    assert_eq!(link.server.update(&mut simulation!(Hand)).err(), Some(ViewError::Protocol(ProtocolError::OtherSchema)));
    link.tick();
}

#[test]
fn the_fingerprint_follows_the_schema_and_the_lists_but_not_their_order() {
    let of = |builder: ProtocolBuilder| builder.build().unwrap().fingerprint();
    let both = of(Protocol::builder(Game).public::<Hand>().public::<Team>());
    assert_eq!(both, of(Protocol::builder(Game).public::<Team>().public::<Hand>()));
    assert_ne!(both, of(Protocol::builder(Game).public::<Hand>()));
    assert_ne!(both, of(Protocol::builder(schema!(Hand, Team)).public::<Hand>().public::<Team>()));
}
