# yaml-language-server: $schema=../razz.schema.json
# Four-handed tournaments with rising stakes, which pay two places.
seed: 42
format: freezeout
tournaments: 500
payouts: [65, 35]
bots: [builtin:tight, builtin:loose, builtin:call, builtin:random]
