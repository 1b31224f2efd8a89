#!/usr/bin/env bash
# Proves each way of getting ltui in a bare Debian 13, from the barest on. It needs root and
# micromamba, and the results of packaging/build-conda.sh. Takes any of: archive, package, conda, apt.
set -euo pipefail
cd "$(dirname "$0")/.."
source packaging/installers.sh

((EUID == 0)) || die "a root of its own needs root"
micromamba=$(type -P micromamba) || die "micromamba is not on root's PATH"
apt_require debootstrap debian-archive-keyring tmux jq gcc
packages=$PWD/build/packages
root=$PWD/build/clean-root
bundle=/etc/ssl/certs/ca-certificates.crt

# inside USER SCRIPT: with no variable of this machine's. The mounts end with the script.
inside() {
    # shellcheck disable=SC2016 # for the inner shell
    unshare --mount --pid --fork --mount-proc="$root/proc" \
        sh -c 'mount --rbind /dev "$0/dev" && chroot "$0" "$@"; exit' "$root" \
        /usr/bin/env -i TERM=xterm-256color /sbin/runuser --login "$1" --whitelist-environment TERM \
        --command "set -e; $2" </dev/null
}

make_root() {
    rm -rf "$root"
    debootstrap --variant=minbase trixie "$root" >/dev/null
    install -D -m 644 $bundle "$root$bundle" # a machine that can clone has one
    inside root 'useradd --create-home --shell /bin/bash guest'
    cp tests/programs/session/orders.c "$root/srv"
    gcc -g -ffile-prefix-map="$root"= "$root/srv/orders.c" -o "$root/srv/orders"
}

# expect_stack FUNCTIONS: of the report on standard input.
expect_stack() {
    local shown
    shown=$(jq -r '[.threads[0].logical[].function | values] | join(" ")')
    [[ $shown == "$1" ]] || die "the stack is '$shown', not '$1'"
}

# expect_debugger LTUI: a launch, LLDB's Python, and the screen.
expect_debugger() {
    local report screen=(tmux -f /dev/null -S "$root/tmux") tries=600
    report=$(inside guest "'$1' --json -b price -x 'script print(6 * 7, file=open(\"answer\", \"w\"))' /srv/orders")
    expect_stack 'price total main' <<<"$report"
    [[ $(inside guest 'cat answer; rm answer') == 42 ]] || die "LLDB's Python did not run"

    "${screen[@]}" new-session -d -x 80 -y 24 unshare --mount --pid --fork --kill-child \
        --mount-proc="$root/proc" sh -c "mount --rbind /dev '$root/dev' &&
        chroot --userspec guest '$root' env -i TERM=tmux-256color '$1' -b price /srv/orders; cat"
    until "${screen[@]}" capture-pane -p | grep -q 'stopped at breakpoint 1'; do
        ((--tries)) || die "the screen shows: $("${screen[@]}" capture-pane -p \; kill-server)"
        sleep 0.1
    done
    "${screen[@]}" kill-server
}

# readme_commands USER: in a fresh copy of what git knows of this checkout.
readme_commands() {
    local home
    home=$(inside "$1" pwd)
    mkdir "$root$home/ltui"
    git ls-files -z --cached --others --exclude-standard | tar -c --null -T - | tar -x -C "$root$home/ltui"
    inside root "chown -R $1 $home/ltui"
    inside "$1" 'cd ltui; packaging/try.sh --json' |
        expect_stack 'read_line read_request serve accept_one main'
    inside "$1" 'cd ltui; tests/run.sh'
}

prove_archive() {
    mkdir "$root/opt/any folder"
    tar -xf "$packages"/ltui-*.tar.gz --strip-components 1 -C "$root/opt/any folder"
    ln -s "/opt/any folder/bin/ltui" "$root/opt/link"
    expect_debugger /opt/link
}

prove_package() {
    cp "$micromamba" "$root/usr/local/bin"
    cp -r "$packages/channel" "$root/srv"
    inside guest 'micromamba create --yes --prefix ~/env -c /srv/channel -c conda-forge ltui' >/dev/null
    expect_debugger /home/guest/env/bin/ltui
}

prove_conda() {
    cp "$micromamba" "$root/usr/local/bin"
    readme_commands guest
}

# With only the oldest LLDB on offer that ltui supports.
prove_apt() {
    rm -f "$root/usr/local/bin/micromamba"
    printf '%s\n' 'Package: liblldb-19-dev liblldb-2?-dev' 'Pin: version *' 'Pin-Priority: -1' \
        >"$root/etc/apt/preferences"
    readme_commands root
    [[ $(inside root 'ltui/build/ltui --version') == *'LLDB 18.'* ]] || die "that was not LLDB 18"
}

(($# > 0)) || set -- archive package conda apt
for way in "$@"; do
    [[ $(type -t "prove_$way") ]] || die "'$way' is none of archive, package, conda, apt"
done
make_root
for way in archive package conda apt; do
    if [[ " $* " == *" $way "* ]]; then
        echo "== In a bare Debian 13: $way"
        "prove_$way"
    fi
done
rm -rf "$root"
