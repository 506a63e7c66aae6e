//! A server and a replica allocate nothing once warm, while small values come into view, change and leave it.

use cascade::{
    SaveFormat,
    prelude::*,
    remote::{Near, Protocol, Replica, Server, encode_input},
};
use cascade_tests::simulation;
use serde::{Deserialize, Serialize};

use crate::warm::assert_settles;

#[fact(bag)]
#[derive(Serialize, Deserialize)]
struct Pace(i32);

#[output]
#[derive(Serialize, Deserialize)]
struct Place(#[index(spatial, cell = 8)] [i32; 2]);

#[event]
#[derive(Serialize, Deserialize)]
struct Paced(i32);

#[committer(on = Pace(by))]
fn pace(me: Entity, place: &mut Place, by: i32, paced: Publish<Paced>) {
    place.0[0] += by;
    paced.publish(me, Paced(by));
}

#[test]
fn inputs_views_and_events() {
    let mut sim = simulation!(pace);
    let protocol = Protocol::builder(sim.schema()).view_near(Near::new(Place::NEAR_VALUE, 10), |_: &Place| true);
    let protocol = protocol.public_event::<Paced>().input::<Pace>().build().unwrap();
    let viewer = Vec::from_iter((0..100).map(|x| sim.spawn(Place([x, 0]))))[50];
    let (mut server, mut replica) = (Server::new(&protocol, &mut sim).unwrap(), Replica::new(&protocol));
    let client = server.connect(viewer);
    let inputs = [3, -3].map(|by| encode_input(viewer, &Pace(by), SaveFormat::Binary).unwrap());
    assert_settles(|| {
        let input = &inputs[sim.tick_number() as usize % 2];
        server.receive(&mut sim, client, input).unwrap();
        sim.tick().unwrap();
        server.update(&mut sim).unwrap().for_each(|(_, message)| replica.apply(message).unwrap());
        (replica.destroyed().len() * replica.events::<Paced>().count()) as u64
    });
}
