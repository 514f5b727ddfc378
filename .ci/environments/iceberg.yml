channels: [conda-forge]
dependencies:
  - python=3.13
  - httpx
  - psycopg
  - pyarrow
  - pyiceberg
  - pytest
  - seaweedfs
