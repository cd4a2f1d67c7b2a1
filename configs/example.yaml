# yaml-language-server: $schema=../razz.schema.json
# A million six-handed hands between built-in bots. `npm start` plays this.
seed: 42
hands: 1M
bots:
  - builtin:tight
  - builtin:loose
  - { name: nit, path: "builtin:tight", params: { enterWith: 6, raiseWith: 6 } }
  - builtin:call
  - builtin:raise
  - builtin:random
