#!/usr/bin/env bash
# Draws random functions, compiles them at several levels, and holds the device's results against the processor's.
# usage: fuzz_functions.sh WRITER RUNNER COMPILER SEED COUNT [SECONDS]
# With SECONDS it goes on with the next seeds for that long. RUNNER loads the functions from a shared library.
set -euo pipefail

here=$(dirname "$(realpath "$0")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
seed=$4
while :; do
    "$1" "$seed" "$5" "$work/functions.cpp"
    for level in -O0 -O2 "-O3 -march=native"; do
        echo "seed $seed, $level"
        # shellcheck disable=SC2086
        "$3" -std=c++20 $level -w -fPIC -shared -I"$here" "$work/functions.cpp" -o "$work/functions.so"
        "$2" "$work/functions.so"
    done
    ((++seed, SECONDS < ${6:-0})) || break
done
