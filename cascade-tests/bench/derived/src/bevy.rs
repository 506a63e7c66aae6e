//! What the Bevy peers share.

use bevy_ecs::{prelude::*, schedule::SingleThreadedExecutor, system::ScheduleSystem};
use workloads::Checksum;

pub type Handles = handles::Handles<Entity>;

/// Where the systems record their changes.
#[derive(Resource)]
pub struct Record {
    pub handles: Handles,
    pub sum: Checksum,
}

/// Systems that run in order on the calling thread.
pub struct Systems(Schedule);

impl Systems {
    /// Runs them once, since the initial values do not count as changes.
    pub fn start<M>(world: &mut World, handles: Handles, systems: impl IntoScheduleConfigs<ScheduleSystem, M>) -> Self {
        let mut schedule = Schedule::default();
        schedule.set_executor(SingleThreadedExecutor::new());
        schedule.add_systems(systems.chain());
        world.insert_resource(Record { handles, sum: Checksum::default() });
        let mut systems = Self(schedule);
        systems.run(world);
        systems
    }

    pub fn run(&mut self, world: &mut World) -> Checksum {
        self.0.run(world);
        std::mem::take(&mut world.resource_mut::<Record>().sum)
    }
}
