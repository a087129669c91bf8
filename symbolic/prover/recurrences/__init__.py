"""What holds at every step of a recurrence, by induction on the step.

Read `process`, `matching` and `scaffold` first: they serve any prover of the base and the step.
`arrays` and `runs` try the recurrence in floats, from which `monomials`, `relations` and `bounds`
guess an invariant. `workbench` proves the base and the step in the small pieces of `pieces`, with
the facts that `places` selects. `search` is the worker's job. `unrolling` uses the two
lemmas for a number of steps.
"""
