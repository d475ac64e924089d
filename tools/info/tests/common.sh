# shellcheck shell=bash
set -euo pipefail

info=$1
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export CLCOLL_CACHE_DIR=$scratch/cache
unset CLCOLL_DEVICE

# expect STATUS GLOB [ARGS]: clcoll-info must exit with STATUS and print what matches GLOB.
expect() {
    local output status=0
    output=$("$info" "${@:3}" 2>&1) || status=$?
    # shellcheck disable=SC2053 # The right side is a glob.
    if [[ $status != "$1" || $output != $2 ]]; then
        printf 'should exit with %s and say %s\nbut exited with %s and said:\n%s\n' "$1" "$2" "$status" "$output"
        exit 1
    fi
}
