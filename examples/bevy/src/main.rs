//! A headless Bevy game that has moved one feature, combat, to cascade.

mod arena;
mod combat;
mod seam;

use bevy_app::App;
use bevy_time::{TimePlugin, TimeUpdateStrategy};

fn main() {
    for line in play(1) {
        println!("{line}");
    }
}

/// Plays to the end without waiting for the clock, and returns the journal.
fn play(steps_per_frame: u32) -> Vec<String> {
    let mut app = App::new();
    app.add_plugins((TimePlugin, arena::plugin, seam::plugin));
    app.insert_resource(TimeUpdateStrategy::FixedTimesteps(steps_per_frame));
    while app.should_exit().is_none() {
        app.update();
    }
    std::mem::take(&mut app.world_mut().resource_mut::<arena::Journal>().0)
}

#[cfg(test)]
mod tests {
    use super::play;

    #[test]
    fn the_hero_beats_the_wolf_and_the_bramble() {
        let journal = [
            "bramble has 6 health",
            "hero has 20 health",
            "wolf has 7 health",
            "hero has 18 health",
            "wolf has 3 health",
            "a monster falls",
            "hero has 16 health",
            "bramble has 2 health",
            "hero has 13 health",
            "a monster falls",
            "hero has 10 health",
        ];
        assert_eq!(play(1), journal);
    }

    #[test]
    fn one_long_frame_ends_the_same_way() {
        assert_eq!(play(12), ["a monster falls", "a monster falls", "hero has 10 health"]);
    }
}
