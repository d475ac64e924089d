#!/usr/bin/env bash
# Each kind of picture file is filtered. A bad one ends with status 1 and the reason, and writes nothing.
set -euo pipefail

grids=$1
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

source "$(dirname "$0")/../../expect_failure.sh"

"$grids" picture_formats "$folder"
"$grids" denoise "$folder/colour.jpg" "$folder/again.png"
cmp "$folder/again.png" "$folder/colour.jpg.filtered.png"

refuses() {
    expect_failure "$1" "$grids" denoise "$2" "$folder/out.png"
    [[ ! -e $folder/out.png ]]
}

head -c 1000 "$folder/colour.png" >"$folder/cut.png"
head -c 1000 "$folder/colour.jpg" >"$folder/cut.jpg"
refuses '*missing.png*No such file*' "$folder/missing.png"
refuses '*cut.png*damaged*' "$folder/cut.png"
refuses '*cut.jpg*damaged*' "$folder/cut.jpg"
refuses '*no PNG or JPEG*' "$0"
refuses '*no PNG or JPEG*' /dev/null
expect_failure '*cannot write*No such file*' "$grids" denoise "$folder/grey.png" "$folder/missing/out.png"
expect_failure '*cannot write*No space left*' "$grids" denoise "$folder/grey.png" /dev/full
