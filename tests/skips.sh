#!/usr/bin/env bash
# A suite that cannot run says why and exits as skipped, and one whose tags match nothing fails.
# usage: skips.sh CLCOLL_TESTS CLCOLL_STRESS
set -euo pipefail

# expect STATUS GLOB COMMAND...
expect() {
    local output status=0
    output=$("${@:3}" 2>&1) || status=$?
    # shellcheck disable=SC2053 # The right side is a glob.
    if [[ $status != "$1" || $output != $2 ]]; then
        printf '%s\nshould exit with %s and say %s\nbut exited with %s and said:\n%s\n' "${*:3}" "$1" "$2" "$status" "$output"
        exit 1
    fi
}

# Without the variable, every loader acts as CUDA's does with it.
expect 77 '*Skipped "a failure in a common*": *OPENCL_LAYERS*' env -u OPENCL_LAYERS "$2" '[injection]'
expect 77 '*Skipped "eight threads*": *OPENCL_LAYERS*' env -u OPENCL_LAYERS "$2" '[soak]'
expect 77 '*Skipped "counts pass 2^32": it needs a GPU*' env CLCOLL_DEVICE=cpu "$1" '[algorithm_limits][needs_large_gpu]'
expect 1 '*No test cases matched*' "$1" '[no_such_tag]'
