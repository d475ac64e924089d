#!/usr/bin/env bash
# Packs the build under test, checks the .deb, and uses its unpacked files.
source "$(dirname "$0")/common.sh"

umask 022
"$(dirname "$cmake")/cpack" --config "$build/CPackConfig.cmake" -C "$configuration" -B "$scratch"
deb=clcoll_${version}_$(dpkg --print-architecture).deb

expect_field() {
    local value
    value=$(dpkg-deb --field "$deb" "$1")
    [[ $value == *"$2"* ]] || fail "$1 should have $2, but is: $value"
}
for package in libboost-dev ocl-icd-opencl-dev opencl-c-headers libopencl1 libstdc++6; do
    expect_field Depends "$package"
done
expect_field Recommends opencl-icd
expect_field Maintainer "The clcoll project"

if dpkg-deb --contents "$deb" | grep -vE '^(drwxr-xr-x|-rw.r-.r-.|lrwxrwxrwx) root/root .* \./usr/'; then
    fail "These have the wrong place, owner or permissions."
fi
dpkg-deb --extract "$deb" root
diff -r "$checkout/include" root/usr/include
use_find_package "$scratch/root/usr"
use_info "$scratch/root/usr"
