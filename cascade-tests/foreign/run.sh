#!/usr/bin/env bash
# Builds and runs the hosts in C and C#: those of the zoo, the dungeon and the manual. Needs Linux, the .NET 8 SDK,
# compilers for C and C++, and valgrind. `run.sh PART...` runs only some of the parts.
set -euo pipefail
cd "$(dirname "$0")/../.."

root=$PWD
export CARGO_TARGET_DIR="${CARGO_TARGET_DIR:-$root/target}"
built="$CARGO_TARGET_DIR/debug"
out="$CARGO_TARGET_DIR/foreign"
export DOTNET_CLI_HOME="$out" DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
export DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE=1 DOTNET_GENERATE_ASPNET_CERTIFICATE=false
# The zoo panics on purpose, and a backtrace is slow under valgrind.
export RUST_BACKTRACE=0
strict=(-Wall -Wextra -Werror -pedantic)

# Makes the current folder a new one with this name.
enter() {
    rm -rf "${out:?}/$1"
    mkdir -p "$out/$1"
    cd "$out/$1"
}

# build_csharp PACKAGE LIBRARY PROJECT, into ./bin. No package comes from NuGet, so its one source is this folder.
build_csharp() {
    install -D "$built/lib$2.so" "$1/Plugins/lib$2.so"
    dotnet build "$3" --configuration Release --output bin --source . --disable-build-servers -warnaserror \
        --verbosity quiet -consoleLoggerParameters:NoSummary -p:UseAppHost=false
}

# run_c PACKAGE LIBRARY SOURCE, under valgrind
run_c() {
    cc -std=c99 "${strict[@]}" -I "$1/C~" "$3" -L "$built" -l"$2" -Wl,-rpath,"$built" -o host
    valgrind --quiet --error-exitcode=1 --leak-check=full --show-leak-kinds=definite --errors-for-leak-kinds=definite ./host
}

part_zoo() {
    cargo build --locked -p zoo
    enter zoo
    "$built/zoo-bindings" package
    c++ -std=c++17 "${strict[@]}" -fsyntax-only -x c++ package/C~/zoo.h
    run_c package zoo "$root/cascade-tests/foreign/c/zoo.c"
    cp -r "$root/cascade-tests/foreign/csharp" .
    build_csharp package zoo csharp
    dotnet bin/ZooTests.dll
}

part_dungeon() {
    cargo build --locked -p dungeon-sim
    enter dungeon
    local example="$root/examples/foreign" tool="$built/dungeon-sim-tool" level="$root/examples/levels/crypt"
    "$tool" bindings package
    cp -r "$example/csharp" .
    build_csharp package dungeon_sim csharp
    "$tool" play "$level.map" "$level.script" >rust.txt
    dotnet bin/Dungeon.dll "$level.map" "$level.script" >csharp.txt
    grep '^tick' csharp.txt | diff rust.txt -
    grep -q 'goblin1 is slain' csharp.txt
    echo "ok: the dungeon in C# and in Rust, to $(tail -n 1 rust.txt)"

    "$tool" play "$level.map" "$example/c/short.script" >rust.txt
    run_c package dungeon_sim "$example/c/main.c" <"$level.map" | diff rust.txt -
    echo "ok: the dungeon in C and in Rust, to $(tail -n 1 rust.txt)"
}

# Follows the manual's page. Each listing there comes after a line that ends with its file's name and a colon.
part_manual() {
    enter arena
    mkdir -p src/bin Host
    awk '/^```/ { if (inside) file = ""; inside = !inside; next }
         inside { if (file) print >file; next }
         /`:$/ { count = split($0, parts, "`"); file = parts[count - 1] }' "$root/docs/csharp.md"
    sed -i "s|git = \"<URL of this repository>\"|path = \"$root/cascade\"|" Cargo.toml
    echo '[workspace]' >>Cargo.toml
    cp "$root/Cargo.lock" .
    cargo build
    cargo run --bin bindings
    build_csharp package arena Host
    dotnet bin/Host.dll | tee csharp.txt | diff - <(echo "#2 has 23 health")
    run_c package arena main.c | diff csharp.txt -

    # The same bindings, with the library of a game in which one field has another type.
    sed -i 's/pub power: u32/pub power: u16/; s/Damage(attack.power)/Damage(attack.power.into())/' src/lib.rs
    cargo build --lib
    cp "$built/libarena.so" bin
    for host in "dotnet bin/Host.dll" ./host; do
        (ulimit -c 0 && $host 2>&1 || true) | grep 'these bindings are for another build of `arena`' >/dev/null
    done
    echo "ok: the manual's hosts, and their refusal of another build"
}

[ $# -gt 0 ] || set -- zoo dungeon manual
for part; do
    cd "$root"
    "part_$part"
done
