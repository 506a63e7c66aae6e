//! bevy_replicon's entry, with all that spares it work.
//!
//! The host writes the components directly, and the apps have only the plugins that it needs. A zone is an immutable
//! filter, which is evaluated once. Every message is acknowledged before the next tick, so none is sent again. Packets
//! are large enough that none is split, and the acknowledgements' bytes are not counted.

use bevy::{prelude::*, state::app::StatesPlugin, time::TimePlugin};
use bevy_replicon::{
    prelude::*,
    test_app::{ServerTestAppExt, TestClientEntity},
};
use serde::{Deserialize, Serialize};

use crate::{CLIENTS, Engine, Point, zone};

#[derive(Component, Serialize, Deserialize)]
struct Position(Point);

#[derive(Component, PartialEq)]
#[component(immutable)]
struct Zone(u8);

impl VisibilityFilter for Zone {
    type ClientComponent = Self;
    type Scope = Entity;

    fn is_visible(&self, _: Entity, own: Option<&Self>) -> bool {
        own == Some(self)
    }
}

pub struct Replicon {
    server: App,
    entities: Vec<Entity>,
    clients: Vec<App>,
}

fn app() -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, StatesPlugin, RepliconPlugins.set(ServerPlugin::new(PostUpdate))));
    app.replicate::<Position>().add_visibility_filter::<Zone>().finish();
    app
}

impl Replicon {
    pub fn new(positions: &[Point]) -> Self {
        let mut server = app();
        let clients = Vec::from_iter((0..CLIENTS).map(|number| {
            let mut client = app();
            server.connect_client(&mut client);
            let entity = **client.world().resource::<TestClientEntity>();
            server.world_mut().entity_mut(entity).insert((Zone(zone(number)), ConnectedClient { max_size: 1 << 16 }));
            client
        }));
        let bundles = (0..).zip(positions).map(|(number, &at)| (Replicated, Position(at), Zone(zone(number))));
        let entities = bundles.map(|bundle| server.world_mut().spawn(bundle).id()).collect();
        let mut engine = Self { server, entities, clients };
        engine.serve(&[]);
        engine.deliver();
        engine
    }
}

impl Engine for Replicon {
    fn serve(&mut self, moves: &[(usize, Point)]) {
        for &(entity, to) in moves {
            self.server.world_mut().get_mut::<Position>(self.entities[entity]).unwrap().0 = to;
        }
        self.server.update();
    }

    fn deliver(&mut self) -> usize {
        let bytes = self.server.world().resource::<ServerMessages>().iter_sent().map(|(.., bytes)| bytes.len()).sum();
        for client in &mut self.clients {
            self.server.exchange_with_client(client);
            client.update();
            self.server.exchange_with_client(client);
        }
        bytes
    }

    fn seen_by(&mut self, client: usize) -> Vec<Point> {
        let world = self.clients[client].world_mut();
        world.query::<&Position>().iter(world).map(|position| position.0).collect()
    }
}
