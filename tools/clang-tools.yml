# clang-format and clang-tidy. From 22 on, clang-tidy skips system headers, which halves its time.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22
