# shellcheck shell=bash
# expect_failure GLOB COMMAND...: the command must exit with status 1 and a matching message on standard error.
expect_failure() {
    local pattern=$1 message status=0
    shift
    message=$("$@" 2>&1 >/dev/null) || status=$?
    # shellcheck disable=SC2053 # The right side is a glob.
    if [[ $status != 1 || $message != $pattern ]]; then
        printf '%s\nshould exit with 1 and say %s\nbut exited with %s and said: %s\n' "$*" "$pattern" "$status" "$message"
        exit 1
    fi
}
