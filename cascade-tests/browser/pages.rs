//! Writes the pages that `inspector.test.mjs` opens, into the folder given as the argument.

use std::{error::Error, fs, path::PathBuf};

use cascade::{Inspector, OnFailure, TickOptions, history::Level, prelude::*};

mod crowded;
mod crypt;
mod fight;
mod gear;
mod large;

type Outcome<T> = Result<T, Box<dyn Error>>;

/// Would run a script, or end one, if it were ever taken as markup.
const MARKUP: &str = "</script><!--<script>\"'&amp; <img src=x onerror=window.ran=1> {run} \u{2028}🐉";

#[cascade::feature]
mod shop {
    use super::*;

    #[derive(Named)]
    pub struct Script;

    #[fact]
    pub struct Paint(pub String);
    #[fact(set)]
    pub struct Pay(pub u32);
    #[output]
    pub struct Sign(pub String);
    #[output]
    pub struct Gold(pub u32);
    #[event]
    pub struct Painted<T: Named>(std::marker::PhantomData<T>);

    #[reducer(on = Paint)]
    fn charge(me: Entity, paint: &Paint, out: Publish<Painted<Script>>) -> Pay {
        out.publish(me, Painted(std::marker::PhantomData));
        Pay(paint.0.len().min(3) as u32)
    }

    #[veto(Pay)]
    fn waive(pay: &Pay) -> bool {
        pay.0 == 1
    }

    #[committer]
    fn paint(paint: &Paint) -> Sign {
        Sign(paint.0.clone())
    }

    #[committer]
    fn pay(gold: &Gold, payments: Facts<Pay>) -> Result<Gold, &'static str> {
        gold.0.checked_sub(payments.iter().map(|pay| pay.0).sum()).map(Gold).ok_or(MARKUP)
    }
}

#[cascade::schema(shop)]
struct Shop;

/// A few ticks with one of everything: markup, failures, a veto, a duplicate, a rewind and a crowd.
fn small() -> Outcome<Inspector> {
    use shop::{Gold, Paint, Pay, Sign};

    let mut sim = Simulation::new(Shop);
    let inn = sim.spawn((Gold(10), Sign("Inn".to_owned())));
    // Unrecorded, so the page has the inn's sign only from the state.
    sim.tick()?;
    let start = sim.snapshot()?;
    let mut inspector = Inspector::new(MARKUP, &mut sim);
    inspector.name(inn, MARKUP);
    let mut tick = |sim: &mut Simulation, on_failure, caption| {
        let result = sim.tick_with(&TickOptions::new().on_failure(on_failure));
        inspector.record(sim, &result, caption);
    };

    sim.emit_all([2, 2, 1].map(|coins| (inn, Pay(coins))));
    tick(&mut sim, OnFailure::Return, "rent");
    sim.emit(inn, Paint(MARKUP.to_owned()));
    tick(&mut sim, OnFailure::Return, MARKUP);
    for on_failure in [OnFailure::Return, OnFailure::Isolate] {
        sim.emit(inn, Pay(99));
        tick(&mut sim, on_failure, "debt");
        sim.tick()?;
    }
    sim.restore(&start)?;
    tick(&mut sim, OnFailure::Return, "rewound");
    (0..450).for_each(|coins| _ = sim.spawn(Gold(1_000 + coins)));
    tick(&mut sim, OnFailure::Return, "crowd");
    Ok(inspector)
}

fn main() -> Outcome<()> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("give the folder to write to")?);
    let empty = Inspector::new("Empty", &mut Simulation::new(crowded::Crowded));
    let pages = [
        ("small", small()?),
        ("large", large::run()),
        ("empty", empty),
        ("gear", gear::run()?),
        ("cards", fight::live()?),
        ("replayed", fight::recorded(Level::Replay)?),
        ("rebuilt", fight::recorded(Level::Rebuild)?),
        ("audited", fight::recorded(Level::Audit)?),
        ("diverged", fight::diverged(1..)?),
        ("diverged-early", fight::diverged(5..)?),
        ("rolled-back", fight::rolled_back()?),
        ("cards-compared", fight::compared()?),
        ("dungeon-replayed", crypt::replayed()?),
        ("dungeon-compared", crypt::compared()?),
    ];
    for (name, inspector) in pages {
        fs::write(folder.join(name).with_extension("html"), inspector.html().to_string())?;
    }
    Ok(())
}
