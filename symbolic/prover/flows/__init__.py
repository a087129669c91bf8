"""Statements whose hypotheses include a differential equation, by the mean value theorem.

Read `equations`, `intervals`, `growth`, `rates`, `solutions`, `fields`, `opening` and `search`.
"""
