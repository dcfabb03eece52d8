# A Vulkan driver that runs on the CPU. Debian 12's is too old for Dawn.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - mesa-lavapipe=26.2
  - libvulkan-loader
