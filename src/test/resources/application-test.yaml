tidemark:
  runs:
    # Large loads are split, also on a machine with one core.
    parallelism: 2
    upkeep-interval: 2s
    # A busy build machine must not look like a dead instance.
    takeover-after: 60s
  compare:
    # A busy build machine must not use up the time for comparisons.
    credit: 1h
  log:
    # Small enough for a test to fill.
    quota: 2MB
  source:
    # Above the 16 MB at which MySQL splits a row into packets.
    max-row-size: 32MB
logging:
  level:
    root: warn
