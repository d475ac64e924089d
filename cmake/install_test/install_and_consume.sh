#!/usr/bin/env bash
# Installs a build, moves the prefix, and uses it through find_package and through pkg-config.
set -euo pipefail

cmake=$1 build=$2 configuration=$3 libdir=$4 version=$5
consumer=$(dirname "$0")/consumer
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
prefix=$scratch/moved

DESTDIR='' "$cmake" --install "$build" --config "$configuration" --prefix "$scratch/installed" >/dev/null
mv "$scratch/installed" "$prefix"

if grep -rE -- '-W(all|extra|conversion|error)' "$prefix/$libdir/cmake" "$prefix/$libdir/pkgconfig"; then
    echo "The package passes clcoll's warning flags on to its users." >&2
    exit 1
fi

echo "== find_package"
"$cmake" -S "$consumer" -B "$scratch/build" -DCMAKE_PREFIX_PATH="$prefix" -Dwanted_version="$version"
"$cmake" --build "$scratch/build" --target run_consumer

echo "== pkg-config"
export PKG_CONFIG_PATH=$prefix/$libdir/pkgconfig
pkg-config --print-errors --exact-version="$version" clcoll
read -ra flags <<<"$CXXFLAGS $(pkg-config --cflags --libs clcoll)"
"$CXX" -std=c++20 "$consumer/main.cpp" "${flags[@]}" -Wl,-rpath,"$prefix/$libdir" -o "$scratch/consumer"
"$scratch/consumer"
