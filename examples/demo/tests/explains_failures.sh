#!/usr/bin/env bash
# When the demo cannot run, it exits with status 1 and says what to do.
set -euo pipefail

demo=$1
empty_folder=$(mktemp -d)
trap 'rmdir "$empty_folder"' EXIT

source "$(dirname "$0")/../../expect_failure.sh"

expect_failure '*missing.txt: No such file*Name a text file*' "$demo" "$empty_folder/missing.txt"
expect_failure '*Is a directory*Name a text file*' "$demo" "$empty_folder"
expect_failure '*Not a regular file*Name a text file*' "$demo" <(echo piped)
expect_failure 'usage:*' "$demo" one two
expect_failure '*OpenCL*pocl-opencl-icd*' \
    env -u OCL_ICD_FILENAMES -u CLCOLL_DEVICE OCL_ICD_VENDORS="$empty_folder" "$demo" "$0"
