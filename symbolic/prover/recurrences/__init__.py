"""What holds at every step of a recurrence, by induction on the step.

Read `process` and `scaffold` first: they serve any prover of the base and the step.
"""
