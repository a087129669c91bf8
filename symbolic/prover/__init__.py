"""The search for proofs and counterexamples. Nothing here is trusted: the kernel checks it.

Read `prove`, `rounds`, `attempt`, `goals` and `context`. The folders, each importing only those
before it: `base`, `solvers`, `indices`, `points`, `proof_text`, `scalar`, `atoms`, `inequalities`,
`matrix`, `structured`, `convexity`, `sequences`, `lemmas`, `flows`, `transport`, `confirm`,
`refute`.
"""
