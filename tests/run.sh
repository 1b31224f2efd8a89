#!/usr/bin/env bash
# Installs what is missing, builds ltui, and runs the quick tests; with --all first, every test.
# Other options are passed on to ctest.
set -euo pipefail
cd "$(dirname "$0")/.."

chosen=(--label-regex quick)
if [[ ${1:-} == --all ]]; then
    shift
    chosen=()
    tests/setup.sh
fi
packaging/setup.sh build example test
source packaging/environment.sh
cmake -S . -B build -DBUILD_TESTING=ON
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error "${chosen[@]}" "$@"
