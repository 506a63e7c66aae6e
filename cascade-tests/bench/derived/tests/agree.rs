//! Every peer publishes what the reference does.

use workloads::harness::{Options, run};

#[test]
fn stats() {
    run(&derived::stats::peers(), &Options::check()).unwrap();
}

#[test]
fn tree() {
    run(&derived::tree::peers(), &Options::check()).unwrap();
}
