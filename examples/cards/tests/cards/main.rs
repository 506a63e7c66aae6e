//! The card battler: its agreement with the baseline, its length, and its terminal.

mod agreement;
