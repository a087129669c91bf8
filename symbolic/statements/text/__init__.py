"""Typed text as terms. It is trusted. Read `tokens`, `parser`, then `to_terms` and `calls`."""
