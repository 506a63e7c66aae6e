//! A small game in a Bevy app, for the tests of the plugin.

pub mod rules;

use bevy_app::{App, Last};
use bevy_ecs::{prelude::*, system::RunSystemOnce};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use cascade::{
    Fact, Simulation,
    bevy::{Cascade, CascadeApp, CascadePlugin},
};

use rules::{Cry, Game, Health};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Guide;

/// An app that mirrors and relays [`Health`], and relays [`Cry`].
pub fn app() -> App {
    app_with(CascadePlugin::new(Simulation::new(Game)))
}

/// Like [`app`], with this plugin.
pub fn app_with(plugin: CascadePlugin) -> App {
    let mut app = App::new();
    app.add_plugins((TimePlugin, plugin)).mirror::<Health>().relay_mutations::<Health>().relay_events::<Cry>();
    // No time passes in Bevy's first frame.
    app.frame(0);
    app
}

/// What [`Play::record`] has kept.
#[derive(Resource)]
struct Log<T>(Vec<T>);

/// What the tests do to an app.
pub trait Play {
    /// Runs one frame that has this many fixed steps.
    fn frame(&mut self, steps: u32);

    /// Runs `action` as a system, and applies its commands.
    fn act<T: 'static>(&mut self, action: impl FnOnce(&mut Cascade) -> T + Send + Sync + 'static) -> T;

    /// Spawns a creature through the plugin.
    fn creature(&mut self, health: u32) -> Entity {
        self.act(move |cascade| cascade.spawn(Health(health)).unwrap().id())
    }

    /// Emits a fact through the plugin.
    fn emit(&mut self, entity: Entity, fact: impl Fact + Send + Sync) {
        self.act(move |cascade| cascade.emit(entity, fact).unwrap());
    }

    /// The mirrored health.
    fn health(&self, entity: Entity) -> Option<u32>;

    /// All the mirrored healths, from the least.
    fn healths(&mut self) -> Vec<u32>;

    /// Whether Bevy has the entity.
    fn exists(&self, entity: Entity) -> bool;

    /// From now on keeps something of each `M`, at the end of each frame.
    fn record<M: Message, T: Send + Sync + 'static>(&mut self, keep: fn(&M) -> T);

    /// Takes what has been recorded as `T`.
    fn recorded<T: Send + Sync + 'static>(&mut self) -> Vec<T>;
}

impl Play for App {
    fn frame(&mut self, steps: u32) {
        self.insert_resource(TimeUpdateStrategy::FixedTimesteps(steps)).update();
    }

    fn act<T: 'static>(&mut self, action: impl FnOnce(&mut Cascade) -> T + Send + Sync + 'static) -> T {
        let mut action = Some(action);
        self.world_mut().run_system_once(move |mut cascade: Cascade| action.take().unwrap()(&mut cascade)).unwrap()
    }

    fn health(&self, entity: Entity) -> Option<u32> {
        self.world().get::<Health>(entity).map(|health| health.0)
    }

    fn healths(&mut self) -> Vec<u32> {
        let mut healths = Vec::from_iter(self.world_mut().query::<&Health>().iter(self.world()).map(|health| health.0));
        healths.sort_unstable();
        healths
    }

    fn exists(&self, entity: Entity) -> bool {
        self.world().get_entity(entity).is_ok()
    }

    fn record<M: Message, T: Send + Sync + 'static>(&mut self, keep: fn(&M) -> T) {
        let read = move |mut reader: MessageReader<M>, mut log: ResMut<Log<T>>| log.0.extend(reader.read().map(keep));
        self.insert_resource(Log::<T>(Vec::new())).add_systems(Last, read);
    }

    fn recorded<T: Send + Sync + 'static>(&mut self) -> Vec<T> {
        std::mem::take(&mut self.world_mut().resource_mut::<Log<T>>().0)
    }
}
