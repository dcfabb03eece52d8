# PyTorch, from conda-forge because PyPI's wheel brings gigabytes of CUDA with it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pytorch=2.9.1=cpu_mkl*
  - torchvision=0.24.1=cpu*
