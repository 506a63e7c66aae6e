//! Times cascade beside the peers.

mod summary;

use std::process::ExitCode;

use entry::{
    abilities,
    cards::{copy, search},
    chain, combat, each_tick, join, key, query, radius, shop, spawn, spread, stages, stats, tree,
};
use workloads::{
    Entrant, Workload,
    harness::{Mismatch, Options, Report, run},
};

fn main() -> ExitCode {
    match run_all(&Options::from_args()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(mismatch) => {
            eprintln!("{mismatch}");
            ExitCode::FAILURE
        }
    }
}

fn run_all(options: &Options) -> Result<(), Mismatch> {
    summary::print(&run_rules(options)?, &run_gameplay(options)?, &run_parity(options)?);
    summary::print_table(&run_derived(options)?);
    summary::print_against("floor", &run_cards(options)?);
    summary::print_against("cascade-ticks", &run_stages(options)?);
    Ok(())
}

fn run_rules(options: &Options) -> Result<Vec<Report>, Mismatch> {
    let combat = [
        Entrant::of::<combat::on::Entry>("cascade"),
        Entrant::of::<combat::facts::Entry>("cascade-facts"),
        Entrant::of::<combat::set::Entry>("cascade-set"),
    ];
    let reports = [
        beside(engines::chain(), [Entrant::of::<chain::Entry>("cascade")], options)?,
        #[cfg(feature = "wide")]
        beside(engines::wide(), [Entrant::of::<wide_cascade::Entry>("cascade")], options)?,
        beside(engines::join(), [Entrant::of::<join::Entry>("cascade")], options)?,
        beside(engines::combat(), combat, options)?,
        beside(engines::spread(), [Entrant::of::<spread::Entry>("cascade")], options)?,
    ];
    Ok(reports.concat())
}

fn run_gameplay(options: &Options) -> Result<Vec<Report>, Mismatch> {
    let reports = [
        beside(gameplay::abilities::peers(), [Entrant::of::<abilities::Entry>("cascade")], options)?,
        beside(gameplay::shop::peers(), [Entrant::of::<shop::Entry>("cascade")], options)?,
    ];
    Ok(reports.concat())
}

fn run_parity(options: &Options) -> Result<Vec<Report>, Mismatch> {
    let spawn = [Entrant::of::<spawn::Entry<false>>("cascade"), Entrant::of::<spawn::Entry<true>>("cascade-rule")];
    let reports = [
        beside(parity::each_tick::peers(), [Entrant::of::<each_tick::Entry>("cascade")], options)?,
        beside(parity::query::peers(), [Entrant::of::<query::Entry>("cascade")], options)?,
        beside(parity::key::peers(), [Entrant::of::<key::Entry>("cascade")], options)?,
        beside(parity::radius::peers(), [Entrant::of::<radius::Entry>("cascade")], options)?,
        beside(parity::spawn::peers(), spawn, options)?,
    ];
    Ok(reports.concat())
}

fn run_derived(options: &Options) -> Result<Vec<Report>, Mismatch> {
    let reports = [
        beside(derived::stats::peers(), [Entrant::of::<stats::Entry>("cascade")], options)?,
        beside(derived::tree::peers(), [Entrant::of::<tree::Entry>("cascade")], options)?,
    ];
    Ok(reports.concat())
}

fn run_cards(options: &Options) -> Result<Vec<Report>, Mismatch> {
    let searches = [
        Entrant::of::<search::Floor>("floor"),
        Entrant::of::<search::Speculating>("cascade"),
        Entrant::of::<search::Forking>("cascade-fork"),
        Entrant::of::<search::Threaded>("cascade-threads"),
    ];
    let copies = [Entrant::of::<copy::Floor>("floor"), Entrant::of::<copy::Entry>("cascade")];
    Ok([run(&searches, options)?, run(&copies, options)?].concat())
}

fn run_stages(options: &Options) -> Result<Vec<Report>, Mismatch> {
    let entrants = [
        Entrant::of::<stages::Ticks>("cascade-ticks"),
        Entrant::of::<stages::Steps<false>>("cascade"),
        Entrant::of::<stages::Steps<true>>("cascade-then"),
    ];
    run(&entrants, options)
}

fn beside<W: Workload>(
    mut peers: Vec<Entrant<W>>,
    ours: impl IntoIterator<Item = Entrant<W>>,
    options: &Options,
) -> Result<Vec<Report>, Mismatch> {
    peers.extend(ours);
    run(&peers, options)
}
