"""What the user wrote, as terms. It is trusted.

Read `vocabulary`, `statement`, then `from_sympy` with its parts `structures` and `binders`.
`text_alone` is the short way that the command line takes where it can.
"""
