#!/usr/bin/env bash
# Installs what is missing, builds ltui, and opens it on the Asio example, three awaits deep.
# Options are passed on to ltui.
set -euo pipefail
cd "$(dirname "$0")/.."

packaging/setup.sh build example
cmake -S . -B build/try -G Ninja -DBUILD_TESTING=OFF
cmake --build build/try

example=docs/examples/server.cpp
if [[ ! build/try/server -nt $example ]]; then
    echo "Compiling $example"
    clang++-22 -std=c++20 -g -O0 "$PWD/$example" -o build/try/server
fi
line=$(grep --line-number --fixed-strings 'line.resize' $example | cut -d: -f1)
exec build/try/ltui -b "server.cpp:$line" "$@" build/try/server
