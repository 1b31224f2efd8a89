#!/usr/bin/env bash
# Installs what the whole suite needs: Debian 12's packages, and into build/test-tools what it lacks.
set -euo pipefail
cd "$(dirname "$0")/.."
source packaging/installers.sh

apt_require liblldb-22-dev lldb-22 python3-lldb-22 gdb gdbserver clang-19 clang-22 llvm-22 lld-22 \
    libc++-22-dev libc++abi-22-dev libclang-rt-22-dev libboost1.81-dev libboost-fiber1.81-dev \
    libasio-dev libjemalloc2 libmimalloc2.0 libtcmalloc-minimal4 libc6-dbg cargo-web rustc-web \
    ncurses-term procps groff-base zsh fish ca-certificates binutils dwz qemu-user libgtest-dev \
    doctest-dev g++-12-aarch64-linux-gnu python3-dev
packaging/setup.sh --apt build example test

# unpack_arm64 PREFIX PACKAGE...: with lists of its own, so that the system stays of one architecture.
unpack_arm64() {
    local stamp="${*:2}" work archive
    if [[ $(cat "$1/packages" 2>/dev/null) == "$stamp" ]]; then
        return
    fi
    echo "Unpacking ${*:2} for arm64 into $1"
    work=$(mktemp -d)
    mkdir -p "$work/lists/partial"
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "Dir::State::Lists=$work/lists" -o Dir::State::status=/dev/null -o "Dir::Cache=$work"
        -o "APT::Sandbox::User=$(id -un)")
    "${apt[@]}" update
    (cd "$work" && "${apt[@]}" download "${@:2}")
    rm -rf "$1"
    mkdir -p "$1"
    for archive in "$work"/*.deb; do
        dpkg-deb --extract "$archive" "$1"
    done
    echo "$stamp" >"$1/packages"
    rm -rf "$work"
}

tools=$PWD/build/test-tools
# Rust's library must be of the compiler's very version.
unpack_arm64 "$tools/aarch64" libboost-context1.81-dev libboost-fiber1.81-dev \
    "libstd-rust-web-dev=$(dpkg-query --show --showformat '${Version}' rustc-web)"
conda_install "$tools/gcc" gxx_linux-64
conda_install "$tools/git" 'git>=2.54'
conda_install "$tools/libraries" folly=2026.01.19.00 libboost-headers=1.88 asio=1.36
conda_install "$tools/boost-1.74" boost-cpp=1.74.0 --no-deps
for version in 3.11 3.12 3.13; do
    conda_install "$tools/python-$version" "python=$version"
done
conda_install "$tools/python-3.14" python=3.14 'python_abi=*=*_cp314' numpy
