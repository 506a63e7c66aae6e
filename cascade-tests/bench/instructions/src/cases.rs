//! Which cases are counted, and with which entry.

use std::time::Duration;

use cascade::TickOptions;
use entry::{
    abilities,
    cards::{copy, search},
    chain, combat, each_tick, join, key, query, radius, shop, spawn, spread, stages, stats, tree,
};
use parity::each_tick::EachTick;
use workloads::{Engine, Workload, chain::Chain};

use crate::{
    copies, minimal,
    play::{Build, Play, Player},
    steps,
};

/// Longer than any tick, even under callgrind.
const AMPLE_TIME: Duration = Duration::from_secs(3_600);
const AMPLE_WORK: u64 = 1 << 40;

pub struct NamedCase {
    /// `workload/case`, and then the variant if there is one.
    pub name: String,
    pub player: Box<dyn Play>,
}

/// The cases whose names start with one of `prefixes`, or all if there is none.
pub fn starting_with(prefixes: &[String]) -> Vec<NamedCase> {
    let mut list = Selection { prefixes, cases: Vec::new() };
    list.add::<_, minimal::Entry>();
    list.add::<_, steps::Entry>();
    list.add::<_, copies::Entry>();
    list.add::<_, chain::Entry>();
    list.add_variant::<Chain>("100k/1k", "work-budget", |setup| {
        Box::new(chain::Entry::with_options(setup, TickOptions::new().work_budget(AMPLE_WORK)))
    });
    list.add_variant::<Chain>("100k/1k", "time-budget", |setup| {
        Box::new(chain::Entry::with_options(setup, TickOptions::new().time_budget(AMPLE_TIME)))
    });
    #[cfg(feature = "wide")]
    list.add::<_, wide_cascade::Entry>();
    list.add::<_, join::Entry>();
    list.add::<_, combat::on::Entry>();
    for case in ["100k/1k", "boss"] {
        list.add_variant(case, "facts", build::<_, combat::facts::Entry>);
        list.add_variant(case, "set", build::<_, combat::set::Entry>);
    }
    list.add::<_, spread::Entry>();
    list.add::<_, abilities::Entry>();
    list.add::<_, shop::Entry>();
    list.add::<_, search::Speculating>();
    list.add_variant("search", "fork", build::<_, search::Forking>);
    list.add_variant("search", "floor", build::<_, search::Floor>);
    list.add::<_, copy::Entry>();
    list.add::<_, stages::Steps<false>>();
    list.add_variant("100k", "then", build::<_, stages::Steps<true>>);
    list.add_variant("100k", "ticks", build::<_, stages::Ticks>);
    list.add::<_, stats::Entry>();
    list.add::<_, tree::Entry>();
    list.add_small_each_tick();
    list.add::<_, query::Entry>();
    list.add::<_, key::Entry>();
    list.add::<_, radius::Entry>();
    list.add::<_, spawn::Entry<false>>();
    list.add_variant("100k/10k", "rule", build::<_, spawn::Entry<true>>);
    list.cases
}

fn build<W: Workload, E: Engine<W>>(setup: &W::Setup) -> Box<dyn Engine<W>> {
    Box::new(E::new(setup))
}

struct Selection<'a> {
    prefixes: &'a [String],
    cases: Vec<NamedCase>,
}

impl Selection<'_> {
    /// Adds every case of `W`.
    fn add<W: Workload, E: Engine<W>>(&mut self) {
        if self.may_select(W::NAME) {
            for case in W::cases() {
                self.push(format!("{}/{}", W::NAME, case.name), Player { case, build: build::<W, E> });
            }
        }
    }

    /// Adds `each-tick` with a tenth of its entities, since at full size it takes over a minute.
    fn add_small_each_tick(&mut self) {
        if self.may_select(EachTick::NAME) {
            for mut case in EachTick::cases() {
                case.setup.truncate(10_000);
                let name = format!("{}/{}", EachTick::NAME, case.name.replace("100k", "10k"));
                self.push(name, Player { case, build: build::<_, each_tick::Entry> });
            }
        }
    }

    /// Adds one case of `W` again, with another entry.
    fn add_variant<W: Workload>(&mut self, case_name: &str, variant: &str, build: Build<W>) {
        let name = format!("{}/{case_name}/{variant}", W::NAME);
        if self.may_select(&name) {
            let case = W::cases().into_iter().find(|case| case.name == case_name).expect("the workload has the case");
            self.push(name, Player { case, build });
        }
    }

    /// Whether a name that begins with `start` can be selected. Making cases is slow under callgrind.
    fn may_select(&self, start: &str) -> bool {
        self.selects(start) || self.prefixes.iter().any(|prefix| prefix.starts_with(start))
    }

    fn selects(&self, name: &str) -> bool {
        self.prefixes.is_empty() || self.prefixes.iter().any(|prefix| name.starts_with(prefix))
    }

    fn push(&mut self, name: String, player: impl Play + 'static) {
        if self.selects(&name) {
            self.cases.push(NamedCase { name, player: Box::new(player) });
        }
    }
}
