//! Tests of cascade's behaviour, through its public API.
