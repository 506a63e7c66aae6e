//! cascade's entry. A move is an input, so the time includes a whole tick.

use cascade::{
    prelude::*,
    remote::{OfViewer, Protocol, Replica, Server},
};
use serde::{Deserialize, Serialize};

use crate::{CLIENTS, Engine, Point, zone};

#[fact(bag)]
struct Move(Point);

#[output]
#[derive(Serialize, Deserialize)]
struct Position(Point);

#[output]
struct Zone(u8);

#[committer(on = Move(to))]
fn walk(position: &mut Position, to: Point) {
    position.0 = to;
}

fn in_zone(_: &Position, zone: &Zone, own: OfViewer<Zone>) -> bool {
    zone.0 == (*own).0
}

#[cascade::schema(walk, Zone)]
struct Game;

pub struct Cascade {
    sim: Simulation,
    entities: Vec<Entity>,
    server: Server,
    /// By client: the copy of its message that a transport would make, and its replica.
    clients: Vec<(Vec<u8>, Replica)>,
}

impl Cascade {
    pub fn new(positions: &[Point]) -> Self {
        let (protocol, mut sim) = (Protocol::builder(Game).view(in_zone).build().unwrap(), Simulation::new(Game));
        let entities =
            (0..).zip(positions).map(|(number, &at)| sim.spawn((Position(at), Zone(zone(number))))).collect();
        let mut server = Server::new(&protocol, &mut sim).unwrap();
        let clients = (0..CLIENTS).map(|number| {
            server.connect(sim.spawn(Zone(zone(number))));
            (Vec::new(), Replica::new(&protocol))
        });
        let mut engine = Self { clients: clients.collect(), sim, entities, server };
        engine.serve(&[]);
        engine.deliver();
        engine
    }
}

impl Engine for Cascade {
    fn serve(&mut self, moves: &[(usize, Point)]) {
        moves.iter().for_each(|&(entity, to)| self.sim.emit(self.entities[entity], Move(to)));
        self.sim.tick().unwrap();
        for ((_, message), (copy, _)) in self.server.update(&mut self.sim).unwrap().zip(&mut self.clients) {
            message.clone_into(copy);
        }
    }

    fn deliver(&mut self) -> usize {
        self.clients.iter_mut().for_each(|(message, replica)| replica.apply(message).unwrap());
        self.clients.iter().map(|(message, _)| message.len()).sum()
    }

    fn seen_by(&mut self, client: usize) -> Vec<Point> {
        self.clients[client].1.state().query::<&Position>().into_iter().map(|position| position.0).collect()
    }
}
