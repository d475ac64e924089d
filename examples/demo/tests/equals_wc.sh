#!/usr/bin/env bash
# The demo's counts equal wc's on ASCII text.
set -euo pipefail
export LC_ALL=C

demo=$1
samples=$(mktemp -d)
trap 'rm -rf "$samples"' EXIT
cd "$samples"

printf '' >empty
printf 'a' >one_letter
printf ' \n\t\n\n ' >only_spaces
printf 'one two\nthree' >no_final_newline
printf 'one two\r\n\r\nthree\r\n' >crlf
printf '  a\tb\vc\fd\re  f\n' >every_space
printf '\033[1mbold\033[0m b\ba\0d \177x\n' >controls_within_words
# A prime length, so that the text ends inside a vector and inside a tile.
seq -f '%g green bottles,  hanging on the wall' 100000 >long
truncate --size=3000017 long

# Versions of wc may differ on whether a control character alone is a word.
if (($(printf '\001' | wc -w) == 0)); then
    printf '\001 a \001\002\177 b\n\032' >controls_alone
    printf '%b' "$(printf '\\0%o ' {0..127})" >every_character
fi

status=0
for sample in *; do
    read -r lines words bytes < <(wc <"$sample")
    expected="$lines lines, $words words, $bytes bytes"
    output=$("$demo" --count-only "$sample")
    if ! grep -qFx "  $expected" <<<"$output"; then
        printf '%s: wc counts %s, but the demo says:\n%s\n' "$sample" "$expected" "$output"
        status=1
    fi
done
exit "$status"
