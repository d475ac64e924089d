#!/usr/bin/env bash
# Installs the build under test, and uses it through find_package and through pkg-config.
source "$(dirname "$0")/common.sh"

prefix=$scratch/prefix
install_and_move "$build" "$prefix" --config "$configuration"

if grep -rE -- '-W(all|extra|conversion|error)' "$prefix/$libdir/cmake" "$prefix/$libdir/pkgconfig"; then
    fail "The package passes clcoll's warning flags on to its users."
fi
use_find_package "$prefix"
if [[ -f $prefix/$libdir/cmake/clcoll/clcoll_mpi_targets.cmake ]]; then
    echo "== clcoll::mpi"
    if grep -q '^MPI_' found/CMakeCache.txt; then fail "The package looked for MPI without being asked to."; fi
    "$cmake" found -Dcomponents=mpi
    "$cmake" --build found --target run_ranks
fi
if [[ -f $prefix/$libdir/cmake/clcoll/clcoll_fft_targets.cmake ]]; then
    echo "== clcoll::fft"
    "$cmake" found -Dcomponents=fft
    "$cmake" --build found --target run_spectrum
fi
use_pkg_config "$prefix"
use_info "$prefix"
