# The oldest version that the manual names for log capture.
channels: [conda-forge]
dependencies:
  - postgresql=14
