"""Everything exact. Each folder imports only those before it.

`worker`, `kernel`, `notation`, `statements`, `verdicts`, `prover`, `formulas`, `learning`,
`transfer`.
"""
