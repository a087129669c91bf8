"""Proved statements that the user supplies: the values to use them at, and their instances."""
