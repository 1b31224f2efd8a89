#!/usr/bin/env bash
# Installs what this machine lacks for any of: build, example, test. It takes the system's packages
# where apt has them all and root is at hand, and else puts conda-forge's into build/conda.
# --apt or --conda, first, allows only that source. Once build/conda is filled, it is always used.
set -euo pipefail
cd "$(dirname "$0")/.."
source packaging/installers.sh

# VERSION stands for that of LLVM.
# shellcheck disable=SC2034 # read through name references
{
    apt_build=(
        'cmake (>= 3.25)' ninja-build 'g++ (>= 4:12)' pkg-config liblldb-VERSION-dev lldb-VERSION
        'libglib2.0-dev (>= 2.72)' 'libgit2-dev (>= 1.5)' libjansson-dev libncurses-dev libvterm-dev
        'libdw-dev (>= 0.186)' libelf-dev libdebuginfod-dev libcapstone-dev libiberty-dev libisal-dev
    )
    conda_build=(
        'cmake>=3.25' ninja gcc=15 gxx=15 binutils pkg-config lldb=21 python=3.14 glib libgit2
        jansson ncurses libvterm elfutils libcapstone isa-l zlib liblzma-devel
    )
    apt_example=('libboost1.81-dev | libboost-dev (>= 1.81)')
    conda_example=(libboost-headers)
    apt_test=(libcmocka-dev python3-pytest python3-jsonschema clang-VERSION tmux git jq)
    conda_test=(cmocka pytest jsonschema clangxx=21 tmux git jq)
}

prefix=$PWD/build/conda
only=
if [[ ${1:-} =~ ^--(apt|conda)$ ]]; then
    only=${1#--}
    shift
fi

from_apt=()
from_conda=()
for purpose in "${@:-build}"; do
    [[ $purpose =~ ^(build|example|test)$ ]] || die "'$purpose' is none of build, example, test"
    declare -n of_apt=apt_$purpose of_conda=conda_$purpose
    from_apt+=("${of_apt[@]}")
    from_conda+=("${of_conda[@]}")
    unset -n of_apt of_conda
done

install_with_apt() {
    local versions=({22..18}) version
    for version in "${versions[@]}"; do
        if [[ -d /usr/lib/llvm-$version/include/lldb ]]; then
            versions=("$version") # the build takes the newest that is installed
            break
        fi
    done
    for version in "${versions[@]}"; do
        apt_install "${from_apt[@]//VERSION/$version}" && return
    done
    return 1
}

if [[ -f $prefix/.asked ]]; then
    [[ $only != apt ]] ||
        die "this needs the system's packages: remove build/conda and build/CMakeCache.txt first"
    conda_install "$prefix" "${from_conda[@]}"
elif [[ $only == conda ]] || ! install_with_apt; then
    [[ $only != apt ]] || die "this needs root, and packages that apt does not offer here"
    [[ $only == conda ]] || echo "Here apt is missing, too old, or needs a root that is not at hand."
    conda_install "$prefix" "${from_conda[@]}"
    rm -f build/CMakeCache.txt # it names the system's compilers and libraries
fi
