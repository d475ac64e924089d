#!/usr/bin/env bash
# Good Matrix Market files are solved. Others end with status 1 and the reason.
set -euo pipefail

grids=$1
here=$(dirname "$0")
folder=$(mktemp -d)
trap 'rm -r "$folder"' EXIT

source "$here/../../expect_failure.sh"

# expect_solved FILE CONDITION: the condition is awk's, on the figures that the program prints.
expect_solved() {
    "$grids" solve "$1" | awk -F ': ' '
        { print; figure[$1] = $2 }
        END {
            entries = figure["entries"]; iterations = figure["iterations"]; error = figure["max |u - 1|"]
            exit !(error != "" && error < 1e-8 && '"$2"')
        }'
}

# matrix KIND LINE...: writes a file, and prints its name.
matrix() {
    printf '%s\n' "%%MatrixMarket matrix $1" "${@:2}" >"$folder/a.mtx"
    echo "$folder/a.mtx"
}

general='coordinate real general'

# The file holds one triangle, of 2,596 entries.
expect_solved "$here/../data/1138_bus.mtx" 'entries == 4054 && iterations > 2500 && iterations < 3200'
# The residual is exactly zero after one step, long before the next test.
expect_solved "$(matrix "$general" '2 2 2' '1 1 1' '2 2 1')" 'entries == 2'
expect_solved "$(matrix "$general" '2 2 2' '1 1 1e-20' '2 2 3e-20')" 'iterations > 0'
expect_solved "$(matrix $'COORDINATE INTEGER SYMMETRIC\r' $'% A comment\r' $'\r' $'2 2 3\r' $'1\t1\t4\r' $' 2 1 -1 \r' \
    $'2 2 3\r' '')" 'entries == 4'
expect_solved "$(matrix "$general" '  % Indented' "%$(printf '%01500d' 0)" '2 2 2' '1 1 1' $'\t% Between' '2 2 1')" \
    'entries == 2'
expect_solved <(printf '\xef\xbb\xbf' && cat "$(matrix "$general" '2 2 2' '1 1 1' '2 2 1')") 'entries == 2'
expect_solved "$(matrix "$general" '2 2 2' "1 1 $(printf '%01500d' 2)" '2 2 1')" 'entries == 2'
expect_solved "$(matrix 'coordinate pattern symmetric' '2 2 2' '1 1' '2 2')" 'entries == 2'
expect_solved "$(matrix 'coordinate real symmetric' '2 2 3' '1 1 4' '1 2 -1' '2 2 3')" 'entries == 4'

refuses() { expect_failure "$1" "$grids" solve "$2"; }

refuses '*missing.mtx*No such file*' "$folder/missing.mtx"
refuses '*Is a directory*' "$folder"
refuses '*does not start with %%MatrixMarket*' /dev/null
refuses '*does not start with %%MatrixMarket*' "$0"
refuses "*line 5 mirrors line 4*one triangle*'general'" \
    "$(matrix 'coordinate real symmetric' '2 2 4' '1 1 4' '2 1 -1' '1 2 -1' '2 2 3')"
refuses '*line 4 mirrors line 3*' "$(matrix 'coordinate real skew-symmetric' '2 2 2' '2 1 -1' '1 2 1')"
refuses "*line 3 *diagonal*'1 1 2'" "$(matrix 'coordinate real skew-symmetric' '2 2 1' '1 1 2')"
refuses "*line 2 *square*'2 3 1'" "$(matrix 'coordinate real symmetric' '2 3 1' '1 3 2')"
refuses "*line 3 *pattern*'1 1 5'" "$(matrix 'coordinate pattern general' '1 1 1' '1 1 5')"
refuses "*symmetry*but is 'symetric'" "$(matrix 'coordinate real symetric' '1 1 1' '1 1 5')"
refuses "*line 3 *'1 1.5'" "$(matrix "$general" '1 1 1' '1 1.5')"
refuses "*line 3 *row from 1 to 2*'0 0 1'" "$(matrix "$general" '2 2 2' '0 0 1' '1 1 1')"
refuses "*but is 'coordinate complex'" "$(matrix 'coordinate complex general' '1 1 1' '1 1 1 0')"
refuses "*but is 'array real'" "$(matrix 'array real general' '1 1' '1')"
refuses "*line 4 *'2 2 1,5'" "$(matrix "$general" '2 2 2' '1 1 1' '2 2 1,5')"
refuses "*line 3 *'1 1'" "$(matrix "$general" '2 2 2' '1 1' '2 2')"
refuses "*line 3 *'1 1 nan'" "$(matrix "$general" '1 1 1' '1 1 nan')"
refuses '*no line gives its size*' "$(matrix "$general"$'\r1 1 1\r1 1 1')"
refuses '*line 4 is one entry more*' "$(matrix "$general" '2 2 1' '1 1 1' '2 2 1')"
refuses '*a.mtx*ends after 1 of the 2 entries*' "$(matrix "$general" '2 2 2' '1 1 1')"
refuses '*a.mtx*line 4 *row from 1 to 2*' "$(matrix "$general" '2 2 2' '1 1 1' '3 2 1')"
refuses '*must be square*2 by 3' "$(matrix "$general" '2 3 2' '1 1 1' '2 3 1')"
refuses '*singular*' "$(matrix 'coordinate real symmetric' '2 2 3' '1 1 1' '2 1 -1' '2 2 1')"
# Rows that add up to zero show the values: repeats are added, and a skew mirror image changes its sign.
refuses '*singular*' "$(matrix "$general" '1 1 3' '1 1 2' '1 1 3' '1 1 -5')"
refuses '*singular*' "$(matrix 'coordinate real skew-symmetric' '3 3 3' '2 1 1' '3 1 -1' '3 2 1')"
refuses '*no convergence*positive definite*' "$(matrix "$general" '2 2 2' '1 1 1' '2 2 -1')"
refuses '*no convergence*after 100 iterations*' "$(matrix "$general" '2 2 4' '1 1 1' '1 2 5' '2 1 -5' '2 2 1')"
expect_failure 'usage:*solve MATRIX.mtx*' "$grids" solve
