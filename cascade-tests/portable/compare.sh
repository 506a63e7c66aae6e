#!/usr/bin/env bash
# Plays one game in debug, in release with LTO, and in wasm32 under Node, and compares the transcripts.
#
# Needs Node, the `wasm32-unknown-unknown` target, and `wasm-bindgen` in the version of Cargo.lock.
# WASM_RUSTC names another compiler for that target, if the default one lacks it.
set -euo pipefail
cd "$(dirname "$0")/../.."

target="${CARGO_TARGET_DIR:-$PWD/target}"
out="$target/portable"
mkdir -p "$out"

cargo run --locked -p portable >"$out/debug.txt"
cargo run --locked -p portable --profile lto >"$out/lto.txt"

# Another compiler would overwrite the build scripts and macros of the first, hence another directory.
RUSTC="${WASM_RUSTC:-rustc}" cargo rustc --locked -p portable --lib --crate-type cdylib \
    --target wasm32-unknown-unknown --target-dir "$out"
wasm-bindgen --target nodejs --out-dir "$out/node" "$out/wasm32-unknown-unknown/debug/portable.wasm"
node --print 'require(process.argv[1]).transcript()' "$(cd "$out/node" && pwd)/portable.js" >"$out/wasm.txt"

diff "$out/debug.txt" "$out/lto.txt"
diff "$out/debug.txt" "$out/wasm.txt"
echo "debug, release with LTO and wasm32 agree: $(tail -n 1 "$out/debug.txt")"
