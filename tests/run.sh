#!/usr/bin/env bash
# Installs what is missing, builds ltui, and runs every test. Options are passed on to ctest.
set -euo pipefail
cd "$(dirname "$0")/.."

packaging/setup.sh build test
[[ -f build/CMakeCache.txt ]] || cmake -S . -B build -G Ninja
cmake --build build --parallel "$(nproc)"
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
