channels: [conda-forge]
dependencies:
  - python=3.12
  # The package, its extras and its build
  - apache-airflow-core=3.1
  - hatchling
  - httpx
  - pip
  - pyarrow
  - pyyaml
  - rich
  # Airflow 3.1 allows SQLAlchemy 2.1, but does not start with it.
  - sqlalchemy=2.0
  # Checks and tests. A new release of a check must not fail an old commit.
  - mypy=1.20
  - psycopg
  - pytest
  - ruff=0.16
  - types-pyyaml
