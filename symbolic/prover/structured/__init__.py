"""Sums, "for all", tables, blocks, ⊗, roots and norms. Read `facts`, then `goals`."""
