# shellcheck shell=bash
# Sourced in the checkout's top folder: has the build use what setup.sh took from conda-forge.
export CMAKE_GENERATOR=Ninja # a folder that was made for another keeps it
if [[ -f build/conda/.asked ]]; then
    export CMAKE_PREFIX_PATH=$PWD/build/conda
    export PATH=$CMAKE_PREFIX_PATH/bin:$PATH CC=gcc CXX=g++
    # These would bring in the headers and libraries of a cluster's modules, or of another prefix.
    unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CPATH LIBRARY_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH \
        C_INCLUDE_PATH CPLUS_INCLUDE_PATH PYTHONHOME PYTHONPATH
fi
