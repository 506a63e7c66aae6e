//! Prints a table a row at a time, so that a slow case shows which it is.

use std::fmt::Display;

pub fn header(title: &str, columns: &[&str]) {
    println!("{title}");
    row("", columns);
}

pub fn row(label: &str, cells: &[impl Display]) {
    println!("  {label:<32}{}", String::from_iter(cells.iter().map(|cell| format!("{cell:>16}"))));
}

/// Three significant digits, or all that come before the point.
pub fn figure(value: f64) -> String {
    let decimals = if value == 0.0 { 0.0 } else { 2.0 - value.abs().log10().floor() };
    format!("{value:.*}", decimals.clamp(0.0, 6.0) as usize)
}
