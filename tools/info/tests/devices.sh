#!/usr/bin/env bash
source "$(dirname "$0")/common.sh"

expect 0 '*Devices:*compute units*memory*Default device: \[*Cache: *'
CLCOLL_DEVICE=abacus expect 1 '*compute units*no device matches CLCOLL_DEVICE=abacus*unset CLCOLL_DEVICE*Cache: *'

# PoCL shows one device for each driver named.
POCL_DEVICES='basic pthread' CLCOLL_DEVICE=cpu expect 0 '*Default device: *CLCOLL_DEVICE=cpu matches*before \[*\] *: *'

unset OCL_ICD_FILENAMES
OCL_ICD_VENDORS=$scratch expect 1 '*Devices: none*Default device: none*pocl-opencl-icd*Cache: *'
