"""Closed forms of integrals and sums. Read `evaluate`, `search`, then `normalisers`."""
