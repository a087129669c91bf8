"""The search for points: counterexamples that the kernel confirms, and instances of hypotheses.

Read `plain`, then `quantified`, which answers the same questions.
"""
