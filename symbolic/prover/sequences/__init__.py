"""Sequences: instances of recurrences, the ends of sums and products, and induction."""
