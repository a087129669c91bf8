"""Convex and Lipschitz functions: showing that one is, and what follows if it is."""
