#!/usr/bin/env bash
# Times the debug build of a generated game against its number of reducers, with cascade already
# built: clean, and again after editing one reducer. A feature has three reducers and a committer.
#
# usage: scripts/build-scaling.sh [REDUCERS]...    (default: 1500 3000 6000)
set -euo pipefail

cd "$(dirname "$0")/.."
root=$PWD
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}/build-scaling
game=$(mktemp -d)
trap 'rm -rf "$game"' EXIT
(($#)) || set -- 1500 3000 6000

cp Cargo.lock "$game"
cd "$game"
cat >Cargo.toml <<TOML
[package]
name = "game"
edition = "2024"

[dependencies]
cascade = { path = "$root/../../cascade" }

[workspace]
TOML

# Each feature reads the output of the one before, so that they are not all islands.
feature() {
    cat <<RUST
use cascade::prelude::*;
#[fact] pub struct Req(pub u32);
#[fact] struct A(u32);
#[fact] struct B(u32);
#[fact] struct C(u32);
#[output(affected_by = C)] pub struct Out(pub u32);
#[reducer(on = Req)] fn a(req: &Req) -> A { A(req.0 ^ $1) }
#[reducer(on = A)] fn b(a: &A, other: &crate::f$(($1 > 0 ? $1 - 1 : 0))::Out) -> B { B(a.0.wrapping_add(other.0)) }
#[reducer(on = B)] fn c(b: &B) -> C { C(b.0.rotate_left(3)) }
#[committer] fn commit(c: &C) -> Out { Out(c.0) }
cascade::register!(a, b, c, commit);
RUST
}

generate() {
    rm -rf src
    mkdir src
    local features=()
    for ((i = 0; i < $1; i++)); do
        feature "$i" >"src/f$i.rs"
        features+=("f$i")
    done
    printf 'mod %s;\n' "${features[@]}" >src/main.rs
    cat >>src/main.rs <<RUST
#[cascade::schema($(printf '%s,' "${features[@]}"))]
struct Game;
fn main() {
    let mut sim = cascade::Simulation::new(Game);
    let entity = sim.spawn(f0::Out(1));
    sim.emit(entity, f0::Req(1));
    assert_eq!(sim.tick().unwrap().calls, 4);
}
RUST
}

timed_build() {
    local TIMEFORMAT="$reducers reducers, $1: %1R s wall, %1U s user, %1S s system"
    time cargo build --quiet
    "$CARGO_TARGET_DIR/debug/game"
}

generate 1
cargo build --quiet
for reducers in "$@"; do
    generate $((reducers / 3))
    cargo clean --quiet -p game
    timed_build "clean debug"
    perl -pi -e 's/rotate_left/rotate_right/' src/f0.rs
    timed_build "debug after one edit"
done
