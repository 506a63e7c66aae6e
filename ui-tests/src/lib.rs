//! Tests of what the compiler says about cascade programs.
//!
//! - `tests/fail` holds one mistake a file, beside the one error that it gives. After a change of
//!   wording, rewrite the errors with `TRYBUILD=overwrite cargo test -p ui-tests`, and read the diff.
//! - `tests/pass` holds programs that must compile, as ordinary tests.
//! - `crates` holds the cases that need a manifest of their own.
