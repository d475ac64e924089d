#!/usr/bin/env bash
# Builds a shared clcoll through FetchContent, then installs and uses that. No other test compiles the library.
source "$(dirname "$0")/common.sh"

# A repository of the working tree as it is now, committed or not.
# shellcheck disable=SC2046 # A git hook sets these variables, and they name the checkout's own repository.
unset $(git rev-parse --local-env-vars)
export GIT_CONFIG_GLOBAL=/dev/null
git init --quiet --initial-branch=main snapshot
git -C snapshot --work-tree="$checkout" add --all
git -C snapshot -c user.name=test -c user.email= commit --quiet --message=Snapshot

echo "== FetchContent"
"$cmake" -S consumer -B fetched -Dgit_url="file://$scratch/snapshot" -DBUILD_SHARED_LIBS=ON \
    -DCMAKE_INSTALL_LIBDIR="$libdir"
expect_nothing_installed fetched
"$cmake" fetched -DCLCOLL_INSTALL=ON -DCLCOLL_BUILD_TOOLS=ON -Dwants_tools=ON
"$cmake" --build fetched --target all run_consumer

prefix=$scratch/prefix
install_and_move fetched "$prefix"
rm -rf fetched
[[ -f $prefix/$libdir/libclcoll.so.${version%.*} ]] || fail "No shared library was installed."
use_find_package "$prefix"
use_pkg_config "$prefix"
use_info "$prefix"
