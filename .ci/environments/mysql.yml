# The version that the manual names.
channels: [conda-forge]
dependencies:
  - mysql-server=8.4
  - mysql-client=8.4
