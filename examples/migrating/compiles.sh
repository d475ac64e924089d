#!/usr/bin/env bash
# Compiles the C++ blocks of a page, and the code in each table column that is last and headed "clcoll".
# usage: compiles.sh PAGE COMPILER [FLAGS]
set -euo pipefail

page=$1
shift

snippets=$(awk '
    function locate(line) { printf "#line %d \"%s\"\n", line, FILENAME }
    /^```cpp/ { in_block = 1; print "{"; locate(NR + 1); next }
    /^```/ && in_block { in_block = 0; print "}" }
    in_block { print; next }
    !/^\|/ { in_table = 0 }
    in_table {
        cells = split($0, cell, "|")
        pieces = split(cell[cells - 1], piece, "`")
        for (i = 2; i < pieces; i += 2) { locate(NR); print "{ " piece[i] "; }" }
    }
    /\| clcoll \|$/ { in_table = 1 }
' "$page")
[[ -n $snippets ]] || { echo "no code found in $page" >&2; exit 1; }

"$@" -std=c++20 -fsyntax-only -w -x c++ - <<END
#include <clcoll/clcoll.hpp>
#include <climits>
#include <iostream>
using namespace clcoll;
void snippets(std::vector<int> v, std::vector<int> w, CLArray<int> a, CLArray<int> b, CLArray<int> keys,
              CLArray<int> indices, int n, std::uint64_t seed, const char* source, std::vector<int> row,
              std::vector<int> col, std::vector<int> val) {
    const auto f = [](auto x) { return x + 1; };
    const auto test = [](auto x) { return x > 0; };
    const auto op = [](auto x, auto y) { return x + y; };
$snippets
}
END
