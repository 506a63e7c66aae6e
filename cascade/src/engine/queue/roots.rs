//! The queued roots of a tick that has begun, as a recording notes them and a replay repeats them.

use super::{Queue, contents::in_inlets};
use crate::{
    base::{Origin, Stamp},
    engine::tick::Driver,
    storage::Borrowed,
    world::World,
};

impl Queue {
    /// Before a try: its inputs in order, each with the number of its type, and the positions of
    /// the timers and reactions that earlier tries have blamed.
    pub fn roots_of_try<'a>(
        &self,
        world: &World,
        driver: &'a mut Driver,
    ) -> (Vec<(Stamp, u32, Borrowed<'a>)>, Vec<u32>) {
        let (mut inputs, timers): (Vec<_>, Vec<_>) =
            in_inlets(world, driver).partition(|(stamp, ..)| stamp.origin() == Origin::Input);
        inputs.sort_unstable_by_key(|(stamp, ..)| stamp.root);
        let mut is_blamed = vec![true; self.timers as usize];
        timers.iter().for_each(|(stamp, ..)| is_blamed[stamp.count()] = false);
        (inputs, (0..self.timers).filter(|&position| is_blamed[position as usize]).collect())
    }

    /// Before a try, drops the timers and reactions at these positions, which are in order.
    pub fn leave_out(&mut self, world: &World, driver: &mut Driver, positions: &[u32]) {
        let keep =
            |stamp: Stamp| stamp.origin() == Origin::Input || positions.binary_search(&(stamp.count() as u32)).is_err();
        if !positions.is_empty() {
            driver.undo(world, keep, |_, _, _| self.hand_back(1));
        }
    }
}
