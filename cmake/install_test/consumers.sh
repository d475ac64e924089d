#!/usr/bin/env bash
# Installs the build under test, and uses it through find_package and through pkg-config.
source "$(dirname "$0")/common.sh"

prefix=$scratch/prefix
install_and_move "$build" "$prefix" --config "$configuration"

if grep -rE -- '-W(all|extra|conversion|error)' "$prefix/$libdir/cmake" "$prefix/$libdir/pkgconfig"; then
    fail "The package passes clcoll's warning flags on to its users."
fi
use_find_package "$prefix"
use_pkg_config "$prefix"
use_info "$prefix"
