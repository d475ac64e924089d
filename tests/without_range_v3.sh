#!/usr/bin/env bash
# Configures the tests as if range-v3 were missing. No file that is then compiled may include it.
# usage: without_range_v3.sh CMAKE CTEST CHECKOUT
set -euo pipefail

build=$(mktemp -d)
trap 'rm -rf "$build"' EXIT
"$1" -S "$3" -B "$build" --log-level=WARNING -DCMAKE_DISABLE_FIND_PACKAGE_range-v3=ON -DCLCOLL_UNITY_BUILD=ON \
    -DCLCOLL_BUILD_{EXAMPLES,BENCH,EXPLORE}=OFF

# The unity files name the sources, and the generated header repeats the sources' includes.
mapfile -t sources < <(grep -rhoP '#include "\K/.*\.cpp' "$build/tests")
((${#sources[@]} > 0))
if grep -E '#include <(range/v3|clcoll/interop/range_v3)' "${sources[@]}" "$3"/tests/support/* "$build"/tests/*.hpp; then
    exit 1
fi
"$2" --test-dir "$build" -R range_v3_cases | grep 'range_v3_cases (Skipped)'
