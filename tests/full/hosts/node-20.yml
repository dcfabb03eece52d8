# The oldest Node that the package supports. The toolchain has the newest.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - nodejs=20
