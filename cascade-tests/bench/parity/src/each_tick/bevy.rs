//! A system for each rule, which writes in place, and a consumer after it. A change is announced
//! with a message or, if `SCAN`, left to change detection. Neither pays for the other.

use bevy_ecs::{change_detection::ContiguousRef, prelude::*, schedule::SingleThreadedExecutor};
use workloads::{Checksum, Engine};

use super::{EachTick, advance, record};
use crate::Handles;

#[derive(Component)]
struct Pace(super::Pace);

#[derive(Component)]
struct Meter<const RULE: u32>(u32);

/// One type serves every rule, so that its buffer stays in the cache.
#[derive(Message)]
struct Advanced(Entity, u32);

#[derive(Resource)]
struct Host {
    handles: Handles,
    tick: u32,
    sum: Checksum,
}

fn run_rule<const RULE: u32, const SCAN: bool>(
    mut meters: Query<(Entity, &Pace, &mut Meter<RULE>)>,
    host: Res<Host>,
    messages: ResMut<Messages<Advanced>>,
) {
    let (tick, messages) = (host.tick, messages.into_inner());
    meters.iter_mut().for_each(|(entity, pace, mut meter)| {
        let Some(next) = advance(RULE, tick, pace.0, meter.0) else { return };
        if SCAN {
            meter.0 = next;
        } else {
            meter.bypass_change_detection().0 = next;
            messages.write(Advanced(entity, next));
        }
    });
}

fn read_messages<const RULE: u32>(mut messages: ResMut<Messages<Advanced>>, mut host: ResMut<Host>) {
    let (handles, mut sum) = (host.handles, host.sum);
    for &Advanced(entity, next) in messages.iter_current_update_messages() {
        record(RULE, handles.index(entity), next, &mut sum);
    }
    messages.clear();
    host.sum = sum;
}

/// The contiguous form of a `Changed` filter.
fn scan<const RULE: u32>(meters: Query<(Entity, Ref<Meter<RULE>>)>, mut host: ResMut<Host>) {
    let (handles, mut sum) = (host.handles, host.sum);
    for (entities, column) in meters.contiguous_iter().expect("meters are stored in tables") {
        let (meters, ticks) = ContiguousRef::split(column);
        for ((&entity, meter), changed) in entities.iter().zip(meters).zip(ticks.is_changed_iter()) {
            if changed {
                record(RULE, handles.index(entity), meter.0, &mut sum);
            }
        }
    }
    host.sum = sum;
}

pub struct Peer<const SCAN: bool> {
    world: World,
    schedule: Schedule,
}

impl<const SCAN: bool> Engine<EachTick> for Peer<SCAN> {
    fn new(paces: &Vec<super::Pace>) -> Self {
        let mut world = World::new();
        let entities: Vec<_> = world.spawn_batch(paces.iter().copied().map(Pace)).collect();
        world.insert_resource(Host { handles: entities.iter().copied().collect(), tick: 0, sum: Checksum::default() });
        world.init_resource::<Messages<Advanced>>();

        let mut rules = Vec::new();
        macro_rules! add {
            ($($_:ident $rule:literal)*) => {$(
                world.insert_batch(entities.iter().map(|&entity| (entity, Meter::<$rule>(0))));
                let consumer = if SCAN { scan::<$rule>.into_configs() } else { read_messages::<$rule>.into_configs() };
                rules.push((run_rule::<$rule, SCAN>, consumer).chain());
            )*};
        }
        crate::for_each_rule!(add);
        let mut schedule = Schedule::default();
        schedule.set_executor(SingleThreadedExecutor::new());
        schedule
            .add_systems(rules.into_iter().reduce(|earlier, rule| (earlier, rule).chain()).expect("there are rules"));

        schedule.run(&mut world);
        Self { world, schedule }
    }

    fn tick(&mut self, _: &[()]) -> Checksum {
        let mut host = self.world.resource_mut::<Host>();
        host.tick += 1;
        host.sum = Checksum::default();
        self.schedule.run(&mut self.world);
        self.world.resource::<Host>().sum
    }
}
