#!/usr/bin/env bash
# Times `chain/100k/1k` from Rust and from C#, in turns, and checks that both saw the same changes. Needs the .NET 8 SDK.
set -euo pipefail
cd "$(dirname "$0")/.."

target="${CARGO_TARGET_DIR:-$PWD/target}"
cargo build --release -p foreign
mkdir -p "$target/csharp"
cp -r foreign/csharp "$target/csharp"
cd "$target/csharp"
../release/foreign prepare
install -D ../release/libforeign.so package/Plugins/libforeign.so
dotnet build csharp --configuration Release --output bin --source . --disable-build-servers --verbosity quiet

for _ in 1 2 3 4 5; do
    ../release/foreign
    dotnet bin/Chain.dll
done | tee times.txt
[ "$(cut -d ';' -f 2 times.txt | sort -u | wc -l)" = 1 ] || { echo "the checksums differ" >&2 && exit 1; }
