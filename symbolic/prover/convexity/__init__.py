"""Convex and Lipschitz functions: showing that one is, and what follows if it is.

`class_goals` does the first. For the second, read `estimates`, then `hypotheses` for the facts,
`forms` and `multipliers` for the program, and `combination` for the proof. `../rates.py` builds
on these.
"""
