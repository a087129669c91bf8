"""Points for statements with sequences, measures or a "for all".

At small sizes and limits, such a statement is one about finitely many numbers. Read `unrolling`,
`families`, `selection` and `universals` for how it becomes one, `climbing` for how they are
found, and last `search`.
"""
