"""Atoms as terms. Read `names`, `parser` and `formula`. Each other file reads one kind of form."""
