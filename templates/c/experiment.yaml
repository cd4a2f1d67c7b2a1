# yaml-language-server: $schema=./node_modules/razz-arena/razz.schema.json
seed: 42 # the same seed deals the same cards
hands: 50k # four times as many halve the error bars
format: gauntlet # the first bot meets each of the others, heads-up
rules: { preset: classic }
bots:
  - { name: mine, command: [build/bot], build: [make] } # the build runs before play
  - builtin:loose
  - builtin:tight
