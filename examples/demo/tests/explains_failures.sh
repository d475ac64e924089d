#!/usr/bin/env bash
# When the demo cannot run, it exits with status 1 and says what to do.
set -euo pipefail

demo=$1
empty_folder=$(mktemp -d)
trap 'rmdir "$empty_folder"' EXIT

expect_failure() {
    local pattern=$1 message status=0
    shift
    message=$("$@" 2>&1 >/dev/null) || status=$?
    # shellcheck disable=SC2053 # The right side is a glob.
    if [[ $status != 1 || $message != $pattern ]]; then
        printf '%s\nshould exit with 1 and say %s\nbut exited with %s and said: %s\n' "$*" "$pattern" "$status" "$message"
        exit 1
    fi
}

expect_failure '*missing.txt: No such file*Name a text file*' "$demo" "$empty_folder/missing.txt"
expect_failure '*Is a directory*Name a text file*' "$demo" "$empty_folder"
expect_failure '*Not a regular file*Name a text file*' "$demo" <(echo piped)
expect_failure 'usage:*' "$demo" one two
expect_failure '*OpenCL*pocl-opencl-icd*' \
    env -u OCL_ICD_FILENAMES -u CLCOLL_DEVICE OCL_ICD_VENDORS="$empty_folder" "$demo" "$0"
