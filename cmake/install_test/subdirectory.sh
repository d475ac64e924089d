#!/usr/bin/env bash
# Configures a consumer that uses add_subdirectory. fetched.sh compiles the same targets.
source "$(dirname "$0")/common.sh"

CXXFLAGS='' "$cmake" -S consumer -B added -Dfolder="$checkout" -DCLCOLL_WERROR=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON

command=$(grep '"command".*/consumer/main.cpp' added/compile_commands.json)
[[ $command == *"-isystem $checkout/include"* ]] || fail "clcoll's headers are not system headers: $command"
for flag in -Wconversion -Wno- -fno- -DCL_ -DBOOST_COMPUTE -DNDEBUG -O3; do
    [[ $command != *" $flag"* ]] || fail "$flag reaches the consumer: $command"
done

grep -q clcollConfig.cmake added/clcoll/cmake_install.cmake || fail "The install rules are missing."
"$cmake" added -DCLCOLL_INSTALL=OFF
expect_nothing_installed added
