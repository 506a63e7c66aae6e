//! cascade against the fastest peer of each case.

use workloads::harness::Report;

pub fn print(reports: &[Report]) {
    println!("{:<24}{:<24}{:>12}{:>12}{:>16}", "case", "fastest peer", "peer µs", "cascade µs", "peer / cascade");
    let mut ratios = Vec::new();
    for report in reports {
        let peers = report.timings.iter().filter(|timing| !["cascade", "floor"].iter().any(|own| timing.engine.starts_with(own)));
        let Some(peer) = peers.min_by(|a, b| a.median.total_cmp(&b.median)) else { continue };
        for ours in report.timings.iter().filter(|timing| timing.engine.starts_with("cascade")) {
            let (ratio, variant) = (peer.median / ours.median, &ours.engine["cascade".len()..]);
            let case = format!("{} {variant}", report.case);
            println!("{case:<24}{:<24}{:>12.3}{:>12.3}{ratio:>16.2}", peer.engine, peer.median / 1e3, ours.median / 1e3);
            if variant.is_empty() && report.inputs_per_tick > 0.0 {
                ratios.push(ratio);
            }
        }
    }
    if !ratios.is_empty() {
        let mean = (ratios.iter().map(|ratio| ratio.ln()).sum::<f64>() / ratios.len() as f64).exp();
        println!("geometric mean of {} cases, without idle ticks and variants: {mean:.2}", ratios.len());
    }
}
