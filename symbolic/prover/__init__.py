"""The search for proofs and counterexamples. The kernel checks all of it, but for Z3's word.

Read `prove`, `rounds`, `settings`, `attempt`, `goals`, `context` and `certify`. `cache` and
`stored` keep certificates between runs. The rest, each importing only those before it: `base`,
`solvers`, `indices`, `points`, `proof_text`, `scalar`, `atoms`, `inequalities`, `matrix`,
`structured`, `convexity`, `sequences`, `lemmas`, `rates`, `flows`, `transport`, `confirm`,
`refute`, `algebraic`, `recurrences`.
"""
