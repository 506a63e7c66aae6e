//! Tests of what the compiler says about cascade programs.
