#!/usr/bin/env bash
# Builds build/deb/ltui_VERSION_ARCH.deb and checks it with lintian.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

source packaging/installers.sh
packaging/setup.sh --apt build
apt_require dpkg-dev file lintian
work=$PWD/build/deb
root=$work/debian/ltui
cmake -S . -B "$work/build" -G Ninja -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_INSTALL_PREFIX=/usr -DCMAKE_SKIP_INSTALL_RPATH=ON \
    -DLTUI_ZSH_DIR=share/zsh/vendor-completions \
    -DCMAKE_C_FLAGS="$(dpkg-buildflags --get CFLAGS) $(dpkg-buildflags --get CPPFLAGS)" \
    -DCMAKE_CXX_FLAGS="$(dpkg-buildflags --get CXXFLAGS) $(dpkg-buildflags --get CPPFLAGS)" \
    -DCMAKE_EXE_LINKER_FLAGS="$(dpkg-buildflags --get LDFLAGS) -Wl,-z,now" \
    -DCMAKE_MODULE_LINKER_FLAGS="$(dpkg-buildflags --get LDFLAGS)"
cmake --build "$work/build"
rm -rf "$work/debian"
DESTDIR=$root cmake --install "$work/build" --strip

version=$("$work/build/ltui" --version | awk '$1 == "ltui" { print $2 }')
lldb_major=$("$work/build/ltui" --version | awk -F '[ .]' '$1 == "LLDB" { print $2 }')
maintainer=${DEB_MAINTAINER:-$(git log -1 --format='%cn <%ce>')}
fill() {
    local text
    text=$(<"packaging/debian/$1")
    text=${text//@VERSION@/$version}
    text=${text//@LLDB_MAJOR@/$lldb_major}
    text=${text//@MAINTAINER@/"$maintainer"}
    printf '%s\n' "${text//@DATE@/$(date --rfc-email)}" >"$work/debian/$1"
}
fill control
fill changelog

documents=$root/usr/share/doc/ltui
install -m 644 packaging/debian/copyright "$work/debian/changelog" "$documents"
gzip -9 --no-name "$documents/changelog" "$root/usr/share/man/man1/ltui.1"

cd "$work"
mkdir "$root/DEBIAN"
(cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
dpkg-shlibdeps "$root/usr/bin/ltui" "$root"/usr/lib/*/ltui/*.so
dpkg-gencontrol -P"$root"
dpkg-deb --root-owner-group --build "$root" .
lintian --fail-on error "ltui_${version}_$(dpkg --print-architecture).deb"
