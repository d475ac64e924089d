#!/usr/bin/env bash
# Fails on any include that the table of layers in docs/architecture.md does not allow. Run it in the checkout's root.
set -euo pipefail

layers=$(basename -a src/*/ | paste -sd '|')
table=$(sed -n '/^## Layers/,/^## Design/p' docs/architecture.md)
status=0

# usage: forbid RULE PATTERN ALLOWED FOLDER...
forbid() {
    if grep -rnE "^#include $2" "${@:4}" | grep -vE "$3"; then
        echo "The includes above break this rule: $1"
        status=1
    fi
}

for folder in src/*/ mpi/ tools/*/; do
    row=$(grep -F "| \`${folder%/}\` |" <<<"$table") || { echo "$folder is not in the table of layers" && exit 1; }
    uses=$(cut -d '|' -f 4 <<<"$row" | tr -cs 'a-z' '|')
    forbid "$folder uses only what its row lists" "\"($layers)/" "\"(base$uses$(basename "$folder"))/" "$folder"
done
forbid "public headers see nothing of src" "[\"<]($layers)/" '^$' include
forbid "the core needs none of the typed templates" '<clcoll/' \
    '<clcoll/(detail/[a-z_]+|context|device|errors|kernel|options|report|watch)\.hpp' src
forbid "only the runtime and interop use OpenCL or range-v3" '<(CL|boost/compute|range)/' \
    '^(src/runtime|include/clcoll/interop)/' src include mpi
forbid "the core does not need MPI" '<mpi\.h' '^include/clcoll/mpi\.hpp' src include
exit "$status"
