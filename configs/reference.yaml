# yaml-language-server: $schema=../razz.schema.json
# The experiment behind results/reference. `razz reproduce results/reference` plays it again.
seed: reference
hands: 12k
format: round-robin
seats: 3
rules: { preset: casino, stack: [60, 100, 400] }
bots: [builtin:tight, builtin:loose, builtin:random, builtin:call]
