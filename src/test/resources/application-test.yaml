tidemark:
  runs:
    upkeep-interval: 2s
    # A busy build machine must not look like a dead instance.
    takeover-after: 60s
logging:
  level:
    root: warn
