#!/usr/bin/env bash
# The commonest words are those that tr, sort and uniq find, and a file that cannot be read is explained.
set -euo pipefail
export LC_ALL=C

programs=$1
source "$(dirname "$0")/../../expect_failure.sh"

samples=$(mktemp -d)
trap 'rm -rf "$samples"' EXIT
cd "$samples"

printf '' >empty
printf ' \n\t\n\n ' >only_spaces
printf 'a' >one_letter
printf '  b\ta\vb\fab\r\nA  a\r\n\r\nb, b' >every_space
printf 'naïve 日本語 naive naïve 日本 z \377 \200 a\0b a\0c a\0b a\302\240b\n' >other_bytes
long=$(printf '%070000d' 0)
printf '%s\n' "${long}b" "${long}a" "$long" "${long}b" 0 "b$long" >long_words
seq 30000 | awk '{ print "the", $1 * $1 % 1009, "of", "word" $1 }' >many_ties

status=0
for sample in *; do
    if ! diff -a <("$programs" common_words "$sample") <(
        echo '== common_words'
        tr -s '[:space:]' '\n' <"$sample" | sed '/^$/d' | sort | uniq -c | sort -s -k1,1nr | sed -n 1,10p
        echo ok
    ); then
        echo "$sample: the program (<) differs from uniq (>)"
        status=1
    fi
done

expect_failure '*cannot read missing.txt: No such file*' "$programs" common_words missing.txt
expect_failure '*cannot read*Is a directory*' "$programs" common_words "$samples"
expect_failure 'usage:*common_words*' "$programs" common_words empty extra
chmod 0 one_letter
# Root may read it still.
[[ -r one_letter ]] || expect_failure '*cannot read*Permission denied*' "$programs" common_words one_letter
exit "$status"
