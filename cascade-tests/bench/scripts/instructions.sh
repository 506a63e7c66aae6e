#!/usr/bin/env bash
# Counts the instructions of cascade's warm ticks with callgrind, and fails if a case is more than 3%
# over its count in instructions.txt. --bless stores the new counts instead, and keeps those of the
# cases that did not run. --wide adds the `wide` workload, which takes minutes to build.
#
# usage: scripts/instructions.sh [--bless] [--wide] [CASE_PREFIX]...
set -euo pipefail
export LC_ALL=C

cd "$(dirname "$0")/.."
target=${CARGO_TARGET_DIR:-$PWD/target}
profiles=$target/callgrind
stored=instructions.txt
tolerance_percent=3

bless=false features= prefixes=()
for arg; do
    case $arg in
    --bless) bless=true ;;
    --wide) features=wide ;;
    -*) echo "usage: $0 [--bless] [--wide] [CASE_PREFIX]..." >&2 && exit 2 ;;
    *) prefixes+=("$arg") ;;
    esac
done
command -v valgrind >/dev/null || { echo "valgrind is not installed" >&2 && exit 2; }

cargo build --quiet --release -p instructions --features "$features"
program=$target/release/instructions
cases=$("$program" check "${prefixes[@]}")
mkdir -p "$profiles"

# Prints the case, its instructions a tick, and its instructions an input.
count() {
    # callgrind would expand a % in the file's name.
    local file=${1//\//-} played
    file=$profiles/${file//%/pct}.out
    played=$(valgrind --quiet --tool=callgrind --collect-atstart=no --toggle-collect='instructions::play::count' \
        --callgrind-out-file="$file" "$program" play "$1") || return
    awk -v name="$1" -v ticks="${played% *}" -v inputs="${played#* }" '
        $1 == "totals:" { total = $2 }
        END {
            if (!total) { print name ": callgrind counted nothing" > "/dev/stderr"; exit 1 }
            printf "%s %.0f %s\n", name, total / ticks, inputs ? sprintf("%.1f", total / inputs) : "-"
        }' "$file"
}

row() { printf '%-28s%14s%12s%14s%9s%s\n' "$@"; }

row case "a tick" "an input" stored change
counts= failures=0
for name in $cases; do
    counted=$(count "$name")
    read -r _ per_tick per_input <<<"$counted"
    counts+="$name $per_tick"$'\n'
    before=$(awk -v name="$name" '$1 == name { print $2 }' "$stored")
    change=- verdict=
    if [[ $before ]]; then
        change=$(awk -v now="$per_tick" -v before="$before" 'BEGIN { printf "%+.1f%%", 100 * (now / before - 1) }')
        if ((per_tick * 100 > before * (100 + tolerance_percent))); then
            verdict="  over"
            failures=$((failures + 1))
        fi
    fi
    row "$name" "$per_tick" "$per_input" "${before:--}" "$change" "$verdict"
done
echo "Profiles for callgrind_annotate are in $profiles"

if $bless; then
    # The first line of each name wins, and the new counts come first.
    merged=$(awk 'NF && !/^#/ && !seen[$1]++' - "$stored" <<<"$counts" | sort)
    printf '# Instructions a tick, from scripts/instructions.sh --bless: %s, %s\n%s\n' \
        "$(rustc --version | cut -d' ' -f1,2)" "$(uname -m)" "$merged" >"$stored"
elif ((failures)); then
    echo "Cases more than $tolerance_percent% over $stored: $failures" >&2
    exit 1
fi
