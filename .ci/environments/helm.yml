channels: [conda-forge]
dependencies:
  - kubernetes-helm
