# CI fails if builtin:tight has got worse against these opponents than its pinned copy:
#   razz compare .ci/guard.yaml --bot tight --baseline .ci/tight-pinned.ts --margin 0.5 --max-time 2m
seed: guard
format: gauntlet
bots:
  - builtin:tight
  - builtin:loose
  - builtin:raise
  - { name: pinned, path: ./tight-pinned.ts }
