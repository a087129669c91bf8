"""Each family's operators, beside its axioms. Start with `reals` and `matrices`."""
