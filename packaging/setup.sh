#!/usr/bin/env bash
# Installs what a Debian 12 machine lacks. Takes any of: build, example, test, bench, lint, package.
set -euo pipefail

# shellcheck disable=SC2034 # read through a name reference
{
    build_packages=(
        cmake ninja-build g++ pkg-config liblldb-22-dev lldb-22 libglib2.0-dev libgit2-dev
        libjansson-dev libinih-dev libncurses-dev libvterm-dev libdw-dev libelf-dev libdebuginfod-dev
        libcapstone-dev libiberty-dev libisal-dev
    )
    example_packages=(clang-22 libboost1.81-dev)
    test_packages=(
        libcmocka-dev python3-pytest python3-jsonschema python3-lldb-22 tmux git gdb gdbserver
        g++-12 clang-19 clang-22 llvm-22 libc++-22-dev libc++abi-22-dev libclang-rt-22-dev
        libboost1.81-dev libboost-fiber1.81-dev libasio-dev libjemalloc2 libmimalloc2.0 libtcmalloc-minimal4
        libc6-dbg cargo-web rustc-web ncurses-term
        procps jq groff-base zsh fish ca-certificates binutils dwz qemu-user lld-22 libgtest-dev doctest-dev
        g++-12-aarch64-linux-gnu python3-dev
    )
    bench_packages=(elfutils python3-dbg ceph-osd ceph-osd-dbg)
    lint_packages=(clang-format-22 clang-tidy-22 shellcheck black flake8 mypy rustfmt-web rust-web-clippy)
    package_packages=(dpkg-dev file lintian)
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        sudo "$@"
    fi
}

is_installed() {
    [[ $(dpkg-query --show --showformat '${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

install_missing() {
    local missing=() package
    for package in "$@"; do
        is_installed "$package" || missing+=("$package")
    done
    if ((${#missing[@]} > 0)); then
        echo "Installing ${missing[*]}"
        as_root apt-get -o DPkg::Lock::Timeout=600 update -qq
        as_root env DEBIAN_FRONTEND=noninteractive apt-get -o DPkg::Lock::Timeout=600 \
            install -qq --yes --no-install-recommends "${missing[@]}"
    fi
}

# install_current VARIABLE PREFIX FILE PACKAGE...: for the tests that need what Debian does not have.
install_current() {
    if [[ -n ${!1:-} || -e $2/$3 ]]; then
        return
    fi
    if command -v micromamba >/dev/null; then
        as_root "$(command -v micromamba)" create --yes --quiet --prefix "$2" --channel conda-forge "${@:4}"
    else
        echo "Some tests need $4: install micromamba, or name it in $1." >&2
    fi
}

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
    as_root rm -rf "$1"
    for archive in "$work"/*.deb; do
        as_root dpkg-deb --extract "$archive" "$1"
    done
    echo "$stamp" | as_root tee "$1/packages" >/dev/null
    rm -rf "$work"
}

wanted=()
for purpose in "${@:-build}"; do
    declare -n packages=${purpose}_packages
    if [[ -z ${packages[*]:-} ]]; then
        echo "setup.sh: '$purpose' is none of build, example, test, bench, lint, package" >&2
        exit 2
    fi
    wanted+=("${packages[@]}")
    unset -n packages
done
install_missing "${wanted[@]}"
if [[ " $* " == *" test "* ]]; then
    # Rust's library must be of the compiler's very version.
    unpack_arm64 /opt/ltui-aarch64 libboost-context1.81-dev libboost-fiber1.81-dev \
        "libstd-rust-web-dev=$(dpkg-query --show --showformat '${Version}' rustc-web)"
    install_current LTUI_CURRENT_GXX /opt/ltui-gcc bin/x86_64-conda-linux-gnu-g++ gxx_linux-64
    install_current LTUI_CURRENT_GIT /opt/ltui-git bin/git 'git>=2.54'
    install_current LTUI_LIBRARIES /opt/ltui-libraries include/folly \
        folly=2026.01.19.00 libboost-headers=1.88 asio=1.36
    install_current LTUI_OLD_BOOST /opt/ltui-boost-1.74 include/boost boost-cpp=1.74.0 --no-deps
    for version in 3.11 3.12 3.13; do
        install_current LTUI_PYTHONS "/opt/ltui-python-$version" bin/python3 "python=$version"
    done
    install_current LTUI_PYTHONS /opt/ltui-python-3.14 bin/python3 python=3.14 'python_abi=*=*_cp314' numpy
fi
if [[ " $* " == *" bench "* ]]; then
    install_current LTUI_PY_SPY /opt/ltui-python-spy bin/py-spy py-spy
fi
