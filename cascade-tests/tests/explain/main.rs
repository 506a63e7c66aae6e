//! Explanations: why something happened, why a rule did not run, and what rules cost.

mod agreement;
mod bounds;
mod costs;
mod facts;
mod frames;
mod modifiers;
mod stacks;
mod steps;
mod trees;
mod why_not;

use cascade::{Schema, Simulation};

fn traced(schema: Schema) -> Simulation {
    Simulation::builder(schema).tracing(true).build().unwrap()
}

/// An explanation's text, with each rule by its name alone, so that no test depends on a line number.
fn brief(sim: &Simulation, explanation: impl ToString) -> String {
    sim.schema().rules().fold(explanation.to_string(), |text, rule| text.replace(&rule.to_string(), rule.name()))
}

/// Asserts that an explanation's [`brief`] text has exactly these lines.
#[track_caller]
fn assert_reads(sim: &Simulation, explanation: impl ToString, lines: &[&str]) {
    let text = brief(sim, explanation);
    assert!(text == lines.join("\n"), "it reads:\n{text}");
}

/// The rules that most tests here ask about.
#[cascade::feature]
mod combat {
    use cascade::prelude::*;

    #[fact]
    pub struct Attack(pub Entity);

    #[fact(set)]
    pub struct Damage(pub u32);

    #[fact]
    pub struct Stunned;

    #[fact]
    pub struct Dodge;

    #[output]
    pub struct Strength(pub u32);

    #[output]
    pub struct Health(pub u32);

    #[event]
    pub struct Slain;

    #[reducer(on = Attack, unless = Stunned)]
    fn strike(attack: &Attack, strength: &Strength, out: Emit<Damage>) {
        out.emit(attack.0, Damage(strength.0));
    }

    #[veto(Damage)]
    fn dodge(dodge: Option<&Dodge>) -> bool {
        dodge.is_some()
    }

    #[reduce_when(Damage)]
    fn die(me: Entity, health: &Health, hits: Facts<Damage>, slain: Publish<Slain>) -> Option<Destroy> {
        (total(hits) >= health.0).then(|| slain.publish(me, Slain)).map(|()| Destroy)
    }

    #[committer]
    fn wound(health: &Health, hits: Facts<Damage>) -> Health {
        Health(health.0 - total(hits))
    }

    fn total(hits: Facts<Damage>) -> u32 {
        hits.iter().map(|hit| hit.0).sum()
    }
}

/// Fighters `#1`, `#2` and so on, of these strengths and with 20 health, after their first tick.
fn arena<const N: usize>(strengths: [u32; N]) -> (Simulation, [cascade::Entity; N]) {
    let mut sim = traced(cascade_tests::schema!(combat));
    let fighters = strengths.map(|strength| sim.spawn((combat::Strength(strength), combat::Health(20))));
    sim.tick().unwrap();
    (sim, fighters)
}
