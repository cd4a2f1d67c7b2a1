# equity against the two rule players at one six-handed table, with no bot that plays every hand.
name: ladder-six-skilled
seed: ladder
hands: 120k
bots: [builtin:equity, builtin:equity, builtin:tight, builtin:tight, builtin:loose, builtin:loose]
