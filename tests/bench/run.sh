#!/usr/bin/env bash
# Installs what is missing, builds ltui optimised, and runs the benchmarks named, or all.
set -euo pipefail
cd "$(dirname "$0")/../.."

source packaging/installers.sh
{
    tests/setup.sh
    apt_require elfutils python3-dbg ceph-osd ceph-osd-dbg
    conda_install "$PWD/build/test-tools/py-spy" py-spy
} >&2
export LTUI_BUILD=$PWD/build/bench
cmake -S . -B "$LTUI_BUILD" -G Ninja -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=RelWithDebInfo >&2
cmake --build "$LTUI_BUILD" --target ltui >&2
exec /usr/bin/python3 -B tests/bench/run.py "$@"
