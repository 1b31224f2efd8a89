#!/usr/bin/env bash
# Installs what is missing, builds ltui optimised, and runs the benchmarks named, or all.
set -euo pipefail
cd "$(dirname "$0")/../.."

packaging/setup.sh build test bench >&2
export LTUI_BUILD=$PWD/build/bench
cmake -S . -B "$LTUI_BUILD" -G Ninja -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=RelWithDebInfo >&2
cmake --build "$LTUI_BUILD" --target ltui >&2
exec /usr/bin/python3 -B tests/bench/run.py "$@"
