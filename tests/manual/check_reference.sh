#!/usr/bin/env bash
# Fails if a public name has no row in docs/reference.md. Operators and constructors are not looked for.
# usage: check_reference.sh CHECKOUT COMPILER CTAGS
set -euo pipefail
export LC_ALL=C

cd "$1"
compiler=$2
ctags=$3
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Macros declare many names, so expand them, leaving out other libraries' headers. Ctags knows no concepts, and may
# overlook a function whose constraint comes last.
cp -r include "$scratch"
find "$scratch" -name '*.hpp' -exec sed -i '/^#include <clcoll/!{/^#include/d}' {} +
(cd include && find clcoll -name '*.hpp' -printf '#include <%p>\n') |
    "$compiler" -std=c++20 -E -P -I "$scratch/include" -x c++ - |
    sed -zE 's/\bconcept (\w+) =/bool \1 =/g; s/\n *requires[^{};]*\n *\{/ {/g' >"$scratch/all.cpp"

# Both lists hold OWNER::NAME, where the owner is the innermost namespace or type.
declared() {
    "$ctags" --quiet --options=NONE --kinds-c++=+p-n -x --_xformat='%N|%{scopeKind}|%s|%{access}' "$scratch/all.cpp" |
        awk -F '|' '
            $3 ~ /^clcoll::detail::([A-Za-z]+Members|Handle)$/ { $3 = "clcoll::CLView" }
            $2 == "function" || $3 !~ /^clcoll/ || $3 ~ /::detail/ { next }
            $4 == "private" || $4 == "protected" { is_hidden[$3 "::" $1] = 1; next }
            $1 !~ /^(operator|~|__anon|clcoll_)/ { name[NR] = $1; scope[NR] = $3 }
            END {
                for (i in name) {
                    owner = scope[i]
                    sub(/.*::/, "", owner)
                    if (!(scope[i] in is_hidden) && name[i] != owner) print owner "::" name[i]
                }
            }'
    {
        grep -rhoP '^#define \KCLCOLL_(?!DETAIL_)\w+' include
        grep -rhoP 'getenv\("\KCLCOLL_\w+' src mpi
        grep -hoP '^option\(\K\w+' CMakeLists.txt
    } | sed 's/^/::/'
}

# A table's first heading names the owners, and each row's first cell their names.
listed() {
    awk -F '|' '
        function names_in(cell, found,    piece, count, i, code) {
            count = split(cell, piece, "`")
            for (i = 2; i < count; i += 2) code = code " " piece[i]
            while (gsub(/\([^()]*\)|<[^<>]*>/, "", code)) {}
            gsub(/[A-Za-z]+::/, "", code)
            return split(code, found, /[^A-Za-z0-9_]+/)
        }
        !/^\|/ { in_table = 0; next }
        !in_table { in_table = 1; names_in($2, owners); owners[0] = ""; next }
        { names_in($2, names); for (o in owners) for (n in names) print owners[o] "::" names[n] }
    ' docs/reference.md
}

declared | sort -u >"$scratch/declared"
listed | sort -u >"$scratch/listed"
for sample in CLView::histogram clcoll::cos clcoll::Element Stats::builds ::CLCOLL_DEVICE; do
    grep -qx "$sample" "$scratch/declared" || { echo "the headers were misread: no $sample" >&2; exit 1; }
done
missing=$(comm -23 "$scratch/declared" "$scratch/listed")
[[ -z $missing ]] || { printf 'docs/reference.md has no row for:\n%s\n' "$missing" >&2; exit 1; }
echo "$(wc -l <"$scratch/declared") names are listed"
