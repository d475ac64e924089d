# shellcheck shell=bash disable=SC2034 # The scripts that read this one use the variables.
# Puts a copy of the consumer in a scratch folder outside the checkout, and goes there.
set -euo pipefail

cmake=$1 build=$2 configuration=$3 libdir=$4 version=$5
checkout=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$checkout/cmake/install_test/consumer" "$scratch"
cd "$scratch"
unset DESTDIR CMAKE_BUILD_TYPE

fail() {
    echo "$*" >&2
    exit 1
}

# install_and_move BUILD PREFIX [ARGS]: the move shows that nothing installed names its own place.
install_and_move() {
    "$cmake" --install "$1" --prefix "$scratch/before_move" "${@:3}" >/dev/null
    mv before_move "$2"
}

expect_nothing_installed() {
    "$cmake" --install "$1" --prefix "$scratch/unwanted"
    [[ ! -e unwanted ]] || fail "Installing the consumer installed clcoll too."
}

use_find_package() {
    echo "== find_package"
    "$cmake" -S consumer -B found -DCMAKE_PREFIX_PATH="$1" -Dwanted_version="$version"
    grep -qF "clcoll_DIR:PATH=$1/" found/CMakeCache.txt || fail "find_package found another clcoll."
    "$cmake" --build found --target run_consumer
}

use_pkg_config() {
    echo "== pkg-config"
    local flags
    local -x PKG_CONFIG_PATH=$1/$libdir/pkgconfig
    pkg-config --print-errors --exact-version="$version" clcoll
    read -ra flags <<<"$CXXFLAGS $(pkg-config --cflags --libs clcoll)"
    "$CXX" -std=c++20 -Wall -Wextra -Werror consumer/main.cpp "${flags[@]}" -Wl,-rpath,"$1/$libdir" -o by_pkg_config
    ./by_pkg_config
}

use_info() {
    [[ $("$1/bin/clcoll-info" --version) == "clcoll $version" ]] || fail "The installed clcoll-info does not run."
}
