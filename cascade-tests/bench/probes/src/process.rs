//! Memory as the operating system counts it, and a fresh process for each case that needs one.

use std::{env, fs, process::Command};

use crate::table;

/// Tells a child which case to run.
const CASE: &str = "PROBE_CASE";

/// A label, and what gives the cells of its row.
pub type Case = (&'static str, fn() -> Vec<String>);

/// Prints a table whose every row comes from a process of its own, since peak memory never falls.
pub fn table_of_children(title: &str, columns: &[&str], cases: &[Case]) {
    if let Ok(chosen) = env::var(CASE) {
        let (label, run) = cases.iter().find(|case| case.0 == chosen).expect("the parent names a case");
        return table::row(label, &run());
    }
    table::header(title, columns);
    let program = env::current_exe().expect("the program can find itself");
    for (label, _) in cases {
        let status = Command::new(&program).args(env::args().skip(1)).env(CASE, label).status();
        assert!(status.expect("the program can start itself").success(), "`{label}` failed");
    }
}

pub fn peak_bytes() -> Option<f64> {
    bytes("VmHWM:")
}

pub fn peak_megabytes() -> String {
    megabytes(peak_bytes())
}

pub fn resident_megabytes() -> String {
    megabytes(bytes("VmRSS:"))
}

/// `None` anywhere but on Linux.
fn bytes(field: &str) -> Option<f64> {
    let status = fs::read_to_string("/proc/self/status").ok()?;
    let kibibytes = status.lines().find_map(|line| line.strip_prefix(field)?.split_whitespace().next()?.parse().ok());
    kibibytes.map(|kibibytes: f64| kibibytes * 1024.0)
}

fn megabytes(bytes: Option<f64>) -> String {
    bytes.map_or("-".to_owned(), |bytes| table::figure(bytes / 1e6))
}
