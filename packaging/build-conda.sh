#!/usr/bin/env bash
# Builds the conda package into the channel build/packages/channel, and from it the archive
# build/packages/ltui-VERSION-linux-PROCESSOR.tar.gz. It needs no root.
set -euo pipefail
cd "$(dirname "$0")/.."
source packaging/installers.sh
umask 022

work=$PWD/build/packages
conda_install "$work/tools" rattler-build patchelf binutils
export PATH=$work/tools/bin:$PATH
rm -rf "$work/channel" "$work/installed" "$work"/ltui-*.tar.gz
rattler-build build --recipe packaging/conda --channel conda-forge --output-dir "$work/channel"
chmod -R a+rX "$work/channel"

# A cache of its own, since each build of the package has the same name.
export CONDA_PKGS_DIRS=$work/installed-cache
rm -rf "$CONDA_PKGS_DIRS"/ltui-* "$CONDA_PKGS_DIRS/cache"
conda_install "$work/installed" --channel="file://$work/channel" ltui
"$work/installed/bin/python3" -B packaging/archive.py "$work/installed" "$work"
