# solver against the built-in bots that were not trained: see docs/trained-bots.md.
seed: solver-check
hands: 6k
format: gauntlet
bots:
  - builtin:solver
  - builtin:adaptive
  - builtin:equity
  - builtin:tight
  - builtin:loose
  - builtin:call
  - builtin:random
  - builtin:raise
