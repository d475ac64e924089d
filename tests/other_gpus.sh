#!/usr/bin/env bash
# Compiles the GPU skeletons for hardware that is not present, and fails if one does not build or spills registers.
# The kernels are those of some tests, run on the default device as it poses as a GPU. Give dg2 a driver with Intel's
# sub-groups, and the others one without any, which gives the portable kernels.
# usage: other_gpus.sh CLCOLL_TESTS dg2|gfx90a|gfx1030...    (needs intel-opencl-icd, or clang-15 and rocm-device-libs)
set -euo pipefail
tests=$1
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

cases='sum and extremes*,presence masks,reduce folds in order,running sums equal*,a scan of floats is steady*'
cases+=',argsort is stable*,the radix sort takes*,a sort with a bad comparator*,each line is sorted*,softmax is right*'
cases+=',histogram equals*,reduce_by_key equals*,a join gives each*,reduce_axis keeps*,transposing is right*'
cases+=",a stencil's tiles*,wide stencils agree*,matmul is right around*,parallel_for visits*,sparse products are right*"
cases+=',reductions of every kind*,a scan takes the maps*,only two steps are called*'
cases+=",a GPU's groups keep copies*"
CLCOLL_TEST_PROFILE=gpu_skeletons CLCOLL_SHOW_KERNELS=1 "$tests" "$cases" >/dev/null 2>"$work/all" || true
# A source starts with its name or with the size of its groups, whichever comes first after a kernel.
awk -v folder="$work" '/^(Profile|Skipped) / { next }
    has_kernel && /^(#define GROUP |#pragma OPENCL|\/\/ [a-z_]+$)/ { close(folder "/" n++ ".cl"); has_kernel = 0 }
    /^(KERNEL|kernel) / { has_kernel = 1 } { print > (folder "/" n + 0 ".cl") }' "$work/all"

options='-w -D MAX_GROUPS=2097152 -D SUB_GROUPS_TAKE_A_SIZE=1 -D SUB_GROUPS_ARE_INTELS=1 -D SUB_GROUPS_VOTE=0'
# Prints what is wrong, if anything.
compile() {
    if [[ $1 == dg2 ]]; then
        # It has no doubles.
        grep -q 'cl_khr_fp64 : enable' "$2" ||
            ocloc compile -file "$2" -device dg2 -out_dir "$work/out" -options "-cl-std=CL1.2 ${options#-w}" 2>&1 |
            grep -iE 'error|fail|spill' || true
    else
        # shellcheck disable=SC2086 # Several options.
        clang-15 -x cl -cl-std=CL1.2 -O3 -target amdgcn-amd-amdhsa -mcpu="$1" $options -S -o - "$2" \
            --rocm-device-lib-path="$(dirname "$(dpkg -L rocm-device-libs | grep '/ockl.bc$')")" 2>&1 |
            grep -E 'error|gpr_spill_count: *[1-9]' || true
    fi
}

status=0
sources=("$work"/*.cl)
((${#sources[@]} > 50)) || { echo "the tests gave only ${#sources[@]} kernels" && exit 1; }
for target in "${@:2}"; do
    for source in "${sources[@]}"; do
        faults=$(compile "$target" "$source")
        [[ -n $faults ]] || continue
        cp "$source" "$target-${source##*/}"
        echo "$target-${source##*/}:" "$(head -3 <<<"$faults" | paste -sd ' ')"
        status=1
    done
    echo "$target: ${#sources[@]} kernels"
done
exit "$status"
