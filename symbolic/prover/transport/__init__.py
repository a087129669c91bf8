"""Covariance, part by part: how each subterm of a rule changes with the chart, and why.

Read `plan`, `kinds` (which laws a part may have), `schemas` (steps that multiply nothing out),
`entries`, `laws`, `domains` and `derive`. The cost follows the number of distinct subterms.
"""
