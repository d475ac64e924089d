#!/usr/bin/env bash
source "$(dirname "$0")/common.sh"

expect 0 '*driver*radix sort     ok*error checks   ok*a second*sort*All checks passed.' --check
CLCOLL_DEVICE=abacus expect 1 '*no device matches CLCOLL_DEVICE=abacus*' --check
# A driver that builds nothing.
POCL_EXTRA_BUILD_FLAGS=-Dint=broken CLCOLL_CACHE_DIR='' CLCOLL_DEVICE=cpu expect 1 '*map *FAILED: *build*Some checks FAILED.' --check
