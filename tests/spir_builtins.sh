#!/usr/bin/env bash
# Fails if a kernel would use a built-in of clang's that SPIR-V cannot express. Run it in the checkout's root.
# usage: spir_builtins.sh C++-COMPILER
set -euo pipefail
compiler=$1

# usage: builtins_with MACRO, which names the target
builtins_with() {
    cat src/codegen/text/{common,lanes,chunk,grid,access_lanes}.cl src/skeletons/*/{store_lanes,compact_chunk,scan_chunk,fold_lanes}.cl |
        "$compiler" -E -dD -undef -nostdinc -w -x c -D__clang__ -DPORTABLE=0 -DWIDTH=8 "-DVALUES(each)=" "-D$1" - |
        grep -oE '__builtin_[a-z0-9_]+' | sort -u | paste -sd ' '
}

on_spir=$(builtins_with __SPIR__)
on_x86=$(builtins_with __x86_64__)
echo "SPIR: $on_spir"
echo "x86-64: $on_x86"
[[ $on_spir == "__builtin_convertvector __builtin_shufflevector" && $on_x86 == *__builtin_prefetch* ]]
