//! A mod: runners tire, and must rest. It depends on the contracts alone, which re-export cascade.

use cascade::prelude::*;
use modding_contracts::{Step, cascade};

// The crate itself is the feature. The limits tell a reader all that it touches, and the linker
// holds it to them. A veto counts as emitting.
cascade::register!(collapse, tire, may_emit = [Step], may_read = [Step]);

/// How many steps a runner can take in a row.
pub const ENDURANCE: u32 = 3;

/// The steps that a runner has yet to recover from. A fresh runner has none.
#[output(affected_by = Step)]
#[derive(Debug, PartialEq)]
pub struct Fatigue(pub u32);

#[veto(Step)]
fn collapse(fatigue: &Fatigue) -> bool {
    fatigue.0 >= ENDURANCE
}

/// No rule sees a vetoed step, so being stopped counts as rest.
#[committer(also_when_missing = Step)]
fn tire(fatigue: Option<&Fatigue>, steps: Facts<Step>) -> Commit<Fatigue> {
    let fatigue = fatigue.map_or(0, |fatigue| fatigue.0);
    match (steps.is_empty(), fatigue) {
        (false, _) => Commit::Set(Fatigue(fatigue + 1)),
        (true, 2..) => Commit::Set(Fatigue(fatigue - 1)),
        (true, _) => Commit::Remove,
    }
}
