#!/usr/bin/env bash
# Holds the code to the table of layers in docs/architecture.md: each folder includes and calls only what its row lists,
# and those rows come after its own, so there is no cycle. Run it in the checkout's root.
# usage: layers.sh OBJECTS, the folder under which the library's object files lie
set -euo pipefail

objects=$1
layers=$(basename -a src/*/ | paste -sd '|')
table=$(sed -n '/^## Layers/,/^## Glossary/p' docs/architecture.md)
status=0

complain() {
    echo "$*"
    status=1
}

# usage: forbid RULE PATTERN ALLOWED FOLDER...
forbid() {
    if grep -rnE "^#include $2" "${@:4}" | grep -vE "$3"; then complain "The includes above break this rule: $1"; fi
}

# usage: symbols LAYER TYPES, where TYPES are letters of nm
symbols() {
    find "$objects" -name '*.o' \( -name "unity_$1_*" -o -path "$objects/$1/*" \) -exec nm -P {} + |
        awk -v types="^[$2]$" '$2 ~ types && $1 ~ /clcoll/ { print $1 }' | sort -u
}

[[ -n $(symbols exec T) ]] || complain "$objects has no object files of the library"
declare -A defined
for layer in ${layers//|/ }; do defined[$layer]=$(symbols "$layer" TDBR); done

for folder in src/*/ mpi/ fft/ tools/*/; do
    name=$(basename "$folder")
    row=$(grep -F "| \`${folder%/}\` |" <<<"$table") || { echo "$folder is not in the table of layers" && exit 1; }
    uses=$(cut -d '|' -f 4 <<<"$row" | tr -cs 'a-z' '|')
    forbid "$folder uses only what its row lists" "\"($layers)/" "\"(base$uses$name)/" "$folder"
    [[ $folder == src/* ]] || continue
    needed=$(symbols "$name" U)
    for other in ${layers//|/ }; do
        if [[ $uses == *"|$other|"* ]]; then
            grep -qF "| \`src/$other\` |" <<<"${table#*"$row"}" || complain "$name uses $other, which is not below it"
        elif [[ $other != "$name" ]]; then
            calls=$(comm -12 <(echo "$needed") <(echo "${defined[$other]}") | c++filt)
            [[ -z $calls ]] || complain "$name calls $other, which its row does not list: $calls"
        fi
    done
done

crowded=$(find src include/clcoll/detail -type f -printf '%h\n' | sort | uniq -c | awk '$1 > 30 { print $2 }')
[[ -z $crowded ]] || complain "These folders have over 30 files: $crowded"

forbid "public headers see nothing of src" "[\"<]($layers)/" '^$' include
forbid "the core needs none of the typed templates" '<clcoll/' \
    '<clcoll/(detail/[a-z_/]+|context|device|errors|kernel|options|report|watch)\.hpp' src
forbid "only the runtime and interop use OpenCL or range-v3" '<(CL|boost/compute|range)/' \
    '^(src/runtime|include/clcoll/interop)/' src include mpi
forbid "the core does not need MPI" '<mpi\.h' '^include/clcoll/mpi\.hpp' src include
exit "$status"
