#!/usr/bin/env bash
# When a program cannot run, it exits with status 1 and says why.
set -euo pipefail

programs=$1
empty_folder=$(mktemp -d)
trap 'rmdir "$empty_folder"' EXIT

source "$(dirname "$0")/../../expect_failure.sh"

expect_failure '*cannot write*missing/a.png*No such file*' "$programs" mandelbrot "$empty_folder/missing/a.png"
expect_failure '*cannot write*Is a directory*' "$programs" mandelbrot "$empty_folder"
expect_failure 'usage:*k_means*' "$programs" no_such_program
expect_failure 'usage:*' "$programs" matrix extra
