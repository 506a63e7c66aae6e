//! cascade against the fastest peer of each case.

use workloads::harness::{Report, Timing};

const OURS: &str = "cascade";

/// Only `rules` count toward the means. A line whose cases did not run is left out.
pub fn print(rules: &[Report], gameplay: &[Report], parity: &[Report]) {
    print_table(rules);
    let busy = rules.iter().filter(|report| report.inputs_per_tick > 0.0);
    print_mean("fastest peer / cascade, without idle ticks and variants", busy, fastest_peer);
    let chains = rules.iter().filter(|report| report.case.starts_with("chain/"));
    print_mean("bevy-components / cascade on chain", chains, |report| timing(report, "bevy-components"));
    for idle in rules.iter().filter(|report| report.inputs_per_tick == 0.0) {
        let Some(ours) = timing(idle, OURS) else { continue };
        for floor in idle.timings.iter().filter(|timing| timing.engine.starts_with("floor")) {
            println!("cascade / {} on {}: {:.2}", floor.engine, idle.case, ours.median / floor.median);
        }
    }
    print_table(gameplay);
    print_table(parity);
}

/// For the workloads without a peer: each other entry's time over that of `base`.
pub fn print_against(base: &str, reports: &[Report]) {
    for report in reports {
        let Some(theirs) = timing(report, base) else { continue };
        for ours in report.timings.iter().filter(|timing| timing.engine != base) {
            println!("{} / {base} on {}: {:.2}", ours.engine, report.case, ours.median / theirs.median);
        }
    }
}

pub fn print_table(reports: &[Report]) {
    if reports.is_empty() {
        return;
    }
    println!("\n{:<24}{:<24}{:>12}{:>12}{:>16}", "case", "fastest peer", "peer µs", "cascade µs", "peer / cascade");
    for report in reports {
        let Some(peer) = fastest_peer(report) else { continue };
        for ours in &report.timings {
            let Some(variant) = ours.engine.strip_prefix(OURS) else { continue };
            let (case, theirs, ours) = (format!("{} {variant}", report.case), peer.median / 1e3, ours.median / 1e3);
            println!("{case:<24}{:<24}{theirs:>12.3}{ours:>12.3}{:>16.2}", peer.engine, theirs / ours);
        }
    }
}

fn print_mean<'a>(title: &str, reports: impl Iterator<Item = &'a Report>, peer: fn(&Report) -> Option<&Timing>) {
    let ratios: Vec<_> = reports.filter_map(|it| Some(peer(it)?.median / timing(it, OURS)?.median)).collect();
    if !ratios.is_empty() {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("{title}, geometric mean of {} cases: {mean:.2}", ratios.len());
    }
}

fn fastest_peer(report: &Report) -> Option<&Timing> {
    let is_peer = |timing: &&Timing| !timing.engine.starts_with(OURS) && !timing.engine.starts_with("floor");
    report.timings.iter().filter(is_peer).min_by(|a, b| a.median.total_cmp(&b.median))
}

fn timing<'a>(report: &'a Report, engine: &str) -> Option<&'a Timing> {
    report.timings.iter().find(|timing| timing.engine == engine)
}
