#!/usr/bin/env bash
source "$(dirname "$0")/common.sh"

expect 0 "clcoll $2" --version
expect 0 'usage: clcoll-info*--clear-cache*' --help
expect 2 "clcoll-info: unknown option '--clear'*--help" --clear
expect 2 '*at most one option*' --clear-cache --help
