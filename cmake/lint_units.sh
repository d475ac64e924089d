#!/usr/bin/env bash
# Prints the files on which to run clang-tidy, given a unity build's folder: its units, and every tracked .cpp file
# that none of them covers. Run it in the checkout's root.
set -euo pipefail

database=$1/compile_commands.json

# A unity file names its sources by absolute path, one to a line.
sources_of() {
    if [[ $1 == *.cpp ]]; then echo "$1"; else sed -n 's/^#include "\(.*\)"$/\1/p' "$1"; fi
}

units=$(jq -r '.[].file' "$database" | sort -u)
covered=$(while read -r unit; do sources_of "$unit"; done <<<"$units" | xargs -d '\n' realpath --relative-to=. | sort)

# The longest first, so that no core ends up waiting for it.
while read -r unit; do
    echo "$(sources_of "$unit" | xargs -d '\n' cat | wc -c) $unit"
done <<<"$units" | sort -rn | cut -d ' ' -f 2-

git ls-files '*.cpp' | sort | comm -23 - <(echo "$covered")
