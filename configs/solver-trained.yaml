# solver against the other trained bots. Its leads are small, so they take many hands: see docs/trained-bots.md.
seed: solver-check
hands: 100k
format: gauntlet
bots: [builtin:solver, builtin:cfr, builtin:blueprint]
