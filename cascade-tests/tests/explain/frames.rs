//! Explanations keep the inputs of a late frame in their own step.

use cascade::{Entity, Simulation, TickOptions, TickStatus};

use crate::{arena, assert_reads, combat::*};

/// Plays two frames while a tick is suspended, and then the tick that has them.
fn play_late(sim: &mut Simulation, frames: [&dyn Fn(&mut Simulation); 2]) {
    sim.emit_all([1, 2, 3, 4].map(|power| (Entity::GLOBAL, Damage(power))));
    for frame in frames {
        assert_eq!(sim.tick_with(&TickOptions::new().work_budget(1)).unwrap().status, TickStatus::Suspended);
        frame(sim);
    }
    sim.tick().unwrap();
    assert_eq!(sim.tick().unwrap().steps, 2);
}

#[test]
fn why_leads_to_the_inputs_of_each_frame_and_finds_no_duplicate() {
    let (mut sim, [knight, troll]) = arena([3, 5]);
    play_late(&mut sim, [&|sim| sim.emit(knight, Attack(troll)); 2]);
    let lines = [
        "Health(20) -> Health(14) on #2, from wound",
        "├─ Damage(3) on #2, from strike",
        "│  └─ Attack(#2) on #1, from the host",
        "└─ Damage(3) on #2, from strike",
        "   └─ Attack(#2) on #1, from the host",
    ];
    assert_reads(&sim, sim.why::<Health>(troll).unwrap(), &lines);
}

#[test]
fn why_not_gives_the_reason_of_the_frame_that_had_the_trigger() {
    let (mut sim, [knight, troll]) = arena([3, 5]);
    let ghost = sim.spawn(());
    let attack = |sim: &mut Simulation| {
        sim.emit(knight, Stunned);
        sim.emit_all([knight, ghost].map(|attacker| (attacker, Attack(troll))));
    };
    play_late(&mut sim, [&|sim| sim.emit(ghost, Stunned), &attack]);
    let stunned = ["strike did not run for #1 in tick 2", "- it runs unless there is Stunned on #1, from the host"];
    assert_reads(&sim, sim.why_not("strike", knight).unwrap(), &stunned);
    let weak = ["strike did not run for #3 in tick 2", "- the entity had no `Strength`"];
    assert_reads(&sim, sim.why_not("strike", ghost).unwrap(), &weak);
}
