# The toolchain, for machines without Emscripten 4 on PATH.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - emscripten=4.0.9
  - libprotobuf=3.21.12
  - nodejs=26
  - python=3.12
  - cmake
  - ninja
