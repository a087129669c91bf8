"""What the user wrote, as terms. It is trusted.

Read `vocabulary`, `statement`, then `from_sympy` with its parts `structures` and `binders`.
"""
