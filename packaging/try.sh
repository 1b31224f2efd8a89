#!/usr/bin/env bash
# Installs what is missing, builds ltui, and opens it on the Asio example, three awaits deep.
# Options are passed on to ltui.
set -euo pipefail
cd "$(dirname "$0")/.."

example=docs/examples/server.cpp
{
    packaging/setup.sh build example
    source packaging/environment.sh
    settings=()
    [[ -f build/CMakeCache.txt ]] || settings=(-DBUILD_TESTING=OFF)
    cmake -S . -B build "${settings[@]}"
    cmake --build build --parallel "$(nproc)" --target ltui
    if [[ ! build/server -nt $example ]]; then
        echo "Compiling $example"
        g++ -std=c++20 -g -pthread "$PWD/$example" -o build/server
    fi
} >&2
line=$(grep --line-number --fixed-strings 'line.resize' $example | cut -d: -f1)
exec build/ltui -b "server.cpp:$line" "$@" build/server
