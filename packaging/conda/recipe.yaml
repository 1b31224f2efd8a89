# For rattler-build; packaging/build-conda.sh runs it.
context:
  version: "0.1.0"

package:
  name: ltui
  version: ${{ version }}

source:
  path: ../..

build:
  number: 0
  skip: not linux
  python:
    skip_pyc_compilation: ["**"] # the tutorial's
  script:
    - cmake -S . -B build -G Ninja $CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF
      -DLLDB_ROOT=$PREFIX
    - cmake --build build --parallel $CPU_COUNT
    - cmake --install build --strip

requirements:
  build:
    - ${{ compiler('c') }} # which brings libiberty
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=3.25
    - ninja
    - pkg-config
  host:
    - lldb 21.*
    - python 3.14.* *_cp314
    - elfutils
    - glib
    - isa-l
    - jansson
    - libcapstone
    - libgit2
    - liblzma-devel
    - libvterm
    - ncurses
    - zlib
  run:
    - ${{ pin_compatible('lldb', upper_bound='x.x') }}
    - python

tests:
  - script:
      - ltui --version | grep -x "ltui $PKG_VERSION"
      - ltui --batch true | grep 'Program exited with 0'

about:
  summary: Terminal debugger that shows the logical stack beside the native one
