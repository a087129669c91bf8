"""Sums, "for all", tables, blocks, ⊗, roots and norms. Read `facts`, then `goals`.

For means, read `sums` and `means`. For hypotheses that hold for all values, read `identities`.
"""
