#!/usr/bin/env bash
# Runs the tests against the oldest LLDB and the newest libgit2 that ltui supports, which come from
# conda-forge. Options are passed on to ctest.
set -euo pipefail
cd "$(dirname "$0")/.."

packaging/setup.sh build test
prefix=$PWD/build/other-versions/prefix
if [[ ! -x $prefix/bin/lldb ]]; then
    micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge lldb=19 libgit2=1.9
fi
folder=build/other-versions/ltui
cmake -S . -B "$folder" -G Ninja -DLTUI_WERROR=ON -DLLDB_ROOT="$prefix" -DCMAKE_PREFIX_PATH="$prefix"
cmake --build "$folder" --parallel "$(nproc)"
[[ $("$folder/ltui" --version) == *"LLDB 19."*"libgit2 1.9."* ]]
ctest --test-dir "$folder" --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
