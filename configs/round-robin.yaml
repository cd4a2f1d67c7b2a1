# yaml-language-server: $schema=../razz.schema.json
# Every pair of bots, heads-up, under the rules that card rooms deal.
seed: 42
hands: 100k
format: round-robin
seats: 2
rules: { preset: casino }
bots: [builtin:tight, builtin:loose, builtin:call, builtin:raise, builtin:random]
