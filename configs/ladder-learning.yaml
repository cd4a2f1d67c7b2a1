# What adaptive's learning is worth against a bot that folds too much: tight, with no patience for a draw.
name: ladder-learning
seed: ladder
hands: 60k # for each pair
format: gauntlet
seats: 2
bots:
  - { name: folder, path: builtin:tight, params: { enterWith: 5, raiseWith: 5, steal: 0, patience: -3 } }
  - builtin:adaptive
  - { name: learning-off, path: builtin:adaptive, params: { learn: false } }
