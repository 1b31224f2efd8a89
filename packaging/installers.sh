# shellcheck shell=bash
# What the set-up scripts install with: apt, and conda-forge. Each says what it adds before it does.

die() {
    printf '%s: %s\n' "${0##*/}" "$*" >&2
    exit 1
}

# Only one who may well use sudo is asked for a password: elsewhere the attempt is reported.
can_be_root() {
    ((EUID == 0)) || sudo -n true 2>/dev/null ||
        { command -v sudo >/dev/null && [[ " $(id -Gn) " =~ \ (sudo|admin|wheel)\  ]]; }
}

as_root() {
    if ((EUID == 0)); then
        "$@"
    else
        sudo "$@"
    fi
}

apt_satisfy=(apt-get satisfy --yes --no-remove --no-install-recommends -o DPkg::Lock::Timeout=600)

# apt_plan DEPENDENCY...: the packages to add. Fails where one is not offered, or another must go.
apt_plan() {
    LC_ALL=C "${apt_satisfy[@]}" --simulate "$@" 2>/dev/null | awk '$1 == "Inst" { print $2 }' | xargs
}

# apt_install DEPENDENCY...: fails, having installed nothing, where apt cannot serve.
apt_install() {
    local plan
    command -v apt-get >/dev/null || return
    if plan=$(apt_plan "$@") && [[ -z $plan ]]; then
        return
    fi
    can_be_root || return
    if [[ -z ${apt_is_current:-} ]]; then
        echo "Asking apt, as root, which packages it offers"
        as_root true || die "sudo was refused. packaging/setup.sh --conda needs no root."
        as_root apt-get -qq update || true # one broken source need not spoil the others
        apt_is_current=true
    fi
    plan=$(apt_plan "$@") || return
    echo "Installing with apt: $plan" | fmt
    as_root env DEBIAN_FRONTEND=noninteractive "${apt_satisfy[@]}" -qq "$@" >/dev/null </dev/null ||
        die "apt could not install them. packaging/setup.sh --conda does without it."
}

# For what conda-forge cannot stand in for.
apt_require() {
    apt_install "$@" || die "apt cannot install these, or only as root: $*"
}

# A conda that the shell has set up is a function, which scripts know by a variable.
find_conda() {
    local tool
    for tool in micromamba mamba "${MAMBA_EXE:-}" conda "${CONDA_EXE:-}"; do
        type -P "$tool" && return
    done
    die "what is missing comes from conda-forge, which takes micromamba, mamba or conda on PATH." \
        "micromamba is one file and needs no root; Fedora has it as a package. Install it, and" \
        "run this again. Nothing has been changed."
}

# conda_install PREFIX ARGUMENT...: the arguments are specifications, or options for the tool.
conda_install() {
    local prefix=$1 verb=create argument missing=() tool
    for argument in "${@:2}"; do
        grep -qsxF -e "$argument" "$prefix/.asked" || missing+=("$argument")
    done
    ((${#missing[@]} > 0)) || return 0
    tool=$(find_conda) || exit
    [[ $prefix != *[[:space:]]* ]] ||
        die "conda-forge's compilers do not work under a path with a space: move the checkout"
    echo "Installing from conda-forge into $prefix: ${missing[*]}" | fmt
    if [[ -f $prefix/.asked ]]; then
        verb=install
    else
        rm -rf "$prefix" # what an interrupted run has left
    fi
    "$tool" "$verb" --yes --prefix "$prefix" --override-channels --channel conda-forge \
        "${@:2}" </dev/null || die "${tool##*/} could not install them"
    printf '%s\n' "${missing[@]}" >>"$prefix/.asked"
}
