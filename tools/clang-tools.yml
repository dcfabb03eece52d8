# clang-format and clang-tidy.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=21
