# yaml-language-server: $schema=../../razz.schema.json
# A bot in Python against a built-in one. It needs python3 on the PATH, and nothing else.
seed: 42
hands: 50k
bots:
  - { command: [python3, steady.py], params: { enterWith: 8 } }
  - builtin:loose
