# Build it with `./run package`, which takes the version from CMakeLists.txt and the pins from environment.yml.
package:
  name: kestrel
  version: ${{ kestrel_version }}

source:
  path: ..

build:
  # A channel's users can tell the packages of two commits apart by this.
  number: ${{ commit_count }}
  # The project's own toolchain compiles it, so the package holds the code that the tests ran, and ccache has it ready.
  script:
    content: ./run install "$PREFIX"
    env:
      KESTREL_PREFIX: ${{ env.get("KESTREL_PREFIX") }}
      KESTREL_QCUSTOMPLOT: ${{ env.get("KESTREL_QCUSTOMPLOT") }}
      CCACHE_DIR: ${{ env.get("CCACHE_DIR") }}
  # These replace the toolchain's folder.
  dynamic_linking:
    rpaths: [lib/kestrel/, lib/]

requirements:
  # That of the toolchain, which sets the oldest glibc that will do.
  build:
    - sysroot_linux-64 ${{ glibc_version }}.*
  # The toolchain's shared libraries, each of which adds the versions that it is compatible with to `run`.
  host:
    - qt6-main
    - vtk-base
    - libtorch
    - libopencv
    - libmujoco
    - tbb-devel
    - libhwy
    - openmpi
    - yaml-cpp
    - liblzf
    - pugixml
    - zlib
  run:
    - libgcc >=${{ gcc_version }}
    - libstdcxx >=${{ gcc_version }}
    # LibTorch's own entry does not name the build with MKL.
    - libtorch ${{ libtorch }}
    - fonts-conda-ecosystem

tests:
  - package_contents:
      bin: [kestrel]
      files:
        - lib/libkestrel_mpi.so
        - lib/libkestrel_torch.so
        - lib/libkestrel_video.so
        - lib/kestrel/libQCustomPlotQt6.so.*
        - share/applications/kestrel.desktop
        - share/doc/kestrel/README.md
        - share/licenses/kestrel/QCustomPlot/copyright
  - script:
      - kestrel train khepera-maze --set steps=2

about:
  summary: A desktop workbench for robot learning
  license: GPL-3.0-or-later
  license_file:
    - LICENSE
    - resources/NOTICES
    - resources/QCustomPlot.copyright
